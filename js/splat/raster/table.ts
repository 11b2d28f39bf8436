// Moves scenes in and out of C++'s `SplatTable` (bindings/table.hpp).
import { allocate } from '../../runtime/errors.js';
import { check, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule, SplatTable } from '../../wasm/picture.js';
import { FLOAT_PLANES, shValues } from '../planes.js';
import type { Gaussians } from '../types.js';

type TableJob = WasmJob<Pick<MainModule, 'HEAPU8' | 'SplatTable' | 'Window'>>;
type ArrayName = (typeof FLOAT_PLANES)[number];

/** `Gaussians` without their traits. */
export type SplatArrays = Pick<Gaussians, 'count' | 'shDegree' | ArrayName>;

/** Splats pass through the heap in runs of this many. */
const WINDOW_SPLATS = 4096;

/** Each array of a scene, with its values for one splat, and where a table has the first of those. */
export function arraysOf(shDegree: number): { name: ArrayName; width: number; firstField: number }[] {
  const widths = { positions: 3, rotations: 4, scales: 3, colors: 3, opacities: 1, sh: shValues(shDegree) };
  let fields = 0;
  return FLOAT_PLANES.filter((name) => widths[name] > 0).map((name) => {
    fields += widths[name];
    return { name, width: widths[name], firstField: fields - widths[name] };
  });
}

export function allocateArrays(count: number, shDegree: number): SplatArrays {
  const arrays = arraysOf(shDegree).map(({ name, width }) => [name, allocate(Float32Array, count * width)]);
  return { count, shDegree, sh: null, ...Object.fromEntries(arrays) };
}

/** The address of memory that lasts as long as the job. */
export function reserve(job: TableJob, bytes: number): number {
  const window = job.own(new job.api.Window());
  check(window.allocate(bytes));
  return window.address();
}

/** Calls `move` for each run of each array, with the arguments of `setRows` and `getRows` but the last. */
function inRuns(
  job: TableJob,
  splats: Partial<SplatArrays> & Pick<SplatArrays, 'count' | 'shDegree'>,
  move: (run: Float32Array, firstSplat: number, firstField: number, width: number, address: number) => void,
): void {
  const arrays = arraysOf(splats.shDegree);
  const address = reserve(job, 4 * WINDOW_SPLATS * Math.max(...arrays.map(({ width }) => width)));
  for (let first = 0; first < splats.count; first += WINDOW_SPLATS) {
    for (const { name, width, firstField } of arrays) {
      const run = splats[name]?.subarray(first * width, (first + WINDOW_SPLATS) * width);
      if (run) move(run, first, firstField, width, address);
    }
  }
}

/** A table that lasts as long as the job. Arrays that are absent leave zeros, and so do invalid splats. */
export function toTable(job: TableJob, splats: Parameters<typeof inRuns>[1]): SplatTable {
  const table = job.own(new job.api.SplatTable());
  check(table.allocate(splats.count, splats.shDegree));
  inRuns(job, splats, (run, firstSplat, firstField, width, address) => {
    job.write(address, run);
    table.setRows(firstSplat, firstField, width, address, run.length);
  });
  table.hideInvalid();
  return table;
}

export function fromTable(job: TableJob, table: SplatTable): SplatArrays {
  const splats = allocateArrays(table.count(), table.shDegree());
  inRuns(job, splats, (run, firstSplat, firstField, width, address) => {
    table.getRows(firstSplat, firstField, width, address, run.length);
    job.read(address, run);
  });
  return splats;
}
