// The steps of simplifying, wherever they run. Those on a cell know nothing of the rest of the scene.
import { buffersOf } from '../../runtime/buffers.js';
import { check, type WasmModule, withWasm } from '../../runtime/wasm.js';
import type { MainModule } from '../../wasm/simplify.js';
import { pause, type Scope } from '../raster/scope.js';
import { fromTable, reserve, type SplatArrays, toTable } from '../raster/table.js';
import { MERGE_WORDS } from './budget.js';
import type { Outline } from './rows.js';

const simplifyModule: WasmModule<MainModule> = {
  file: 'simplify.wasm',
  url: () => new URL('../../wasm/simplify.wasm', import.meta.url),
  glue: () => import('../../wasm/simplify.js'),
};

/** As in src/simplify/cells.hpp. */
export interface Cell {
  /** Its splats' indices in the scene, in order. */
  members: Uint32Array;
  unit: number;
}

export interface CellSplats {
  splats: SplatArrays;
  unit: number;
  antialiased: boolean;
  /** The lengths of runs of the splats that are not to be merged with one another. Default: one run. */
  leafCounts?: readonly number[];
}

/** The way to take a cell down to any count: to remove k splats, make the first k merges. */
export interface Plan {
  merges: Uint32Array;
  /** How well each splat can be seen. */
  exposure: Float32Array;
}

/** How merged splats are made. */
export interface Manner {
  refits: boolean;
  maxOpacity: number;
}

export interface Merged {
  splats: SplatArrays;
  leafCounts: number[];
}

/** Splats that have no opacity, or are invalid, are in no cell. */
export function cut({ outline, mostSplats }: { outline: Outline; mostSplats: number }, scope: Scope): Promise<Cell[]> {
  return withWasm(simplifyModule, (job) => {
    const cutter = job.own(new job.api.Cutter());
    check(cutter.cut(toTable(job, outline), mostSplats));
    return Array.from({ length: cutter.cellCount() }, (_, index) => {
      const first = index > 0 ? cutter.cell(index - 1).end : 0;
      const { end, unit } = cutter.cell(index);
      const members = job.copy(cutter.members() + 4 * first, 4 * (end - first));
      scope.transfer.push(members);
      return { members: new Uint32Array(members), unit };
    });
  });
}

export function plan({ splats, unit, antialiased, leafCounts = [] }: CellSplats, scope: Scope): Promise<Plan> {
  return withWasm(simplifyModule, async (job) => {
    const planner = job.own(new job.api.Planner());
    check(planner.begin(toTable(job, splats), unit, antialiased));
    for (const count of leafCounts) planner.addLeaf(count);
    for (let left = splats.count; left > 1; left = planner.step()) await pause(scope, 1 - left / splats.count);
    const merges = job.copy(planner.merges(), 4 * MERGE_WORDS * (splats.count - 1));
    const exposure = job.copy(planner.exposure(), 4 * splats.count);
    scope.transfer.push(merges, exposure);
    return { merges: new Uint32Array(merges), exposure: new Float32Array(exposure) };
  });
}

/** Makes all of `merges`, which are the start of a plan's. */
export function merge(args: CellSplats & Plan & Manner, scope: Scope): Promise<Merged> {
  return withWasm(simplifyModule, async (job) => {
    const table = toTable(job, args.splats);
    const [exposure, merges] = [args.exposure, args.merges].map((array) => {
      const address = reserve(job, array.byteLength);
      job.write(address, array);
      return address;
    });
    const merger = job.own(new job.api.Merger());
    check(merger.merge(table, exposure, merges, args.merges.length / MERGE_WORDS, args.unit, args.maxOpacity));
    if (args.refits && args.merges.length > 0) {
      check(merger.beginRefit(table, args.antialiased, args.maxOpacity));
      for (let step = 0; step < merger.stepCount(); step++) {
        await pause(scope, step / merger.stepCount());
        check(merger.step());
      }
    }
    const result = job.own(new job.api.SplatTable());
    check(merger.copyResult(result));
    const splats = fromTable(job, result);
    scope.transfer.push(...buffersOf(splats));
    let [end, mergedEnd] = [0, 0];
    const leafCounts = (args.leafCounts ?? []).map((count) => {
      const start = mergedEnd;
      end += count;
      mergedEnd = merger.countBefore(end);
      return mergedEnd - start;
    });
    return { splats, leafCounts };
  });
}

/** The indices of the splats that are not floaters, in order. */
export function sift(
  { outline, strength }: { outline: Outline; strength: number },
  scope: Scope,
): Promise<Uint32Array> {
  return withWasm(simplifyModule, async (job) => {
    const floaters = job.own(new job.api.Floaters());
    check(floaters.begin(toTable(job, outline), strength));
    for (let left = outline.count; left > 0; left = floaters.step()) await pause(scope, 1 - left / outline.count);
    check(floaters.finish());
    const kept = job.copy(floaters.kept(), 4 * floaters.keptCount());
    scope.transfer.push(kept);
    return new Uint32Array(kept);
  });
}

/** The ball that holds the detailed part of a scene. */
export function findSubject(outline: Outline): Promise<{ centre: number[]; radius: number }> {
  return withWasm(simplifyModule, (job) => {
    const { problem, centre, radius } = job.api.subjectOf(toTable(job, outline));
    check(problem);
    return { centre, radius };
  });
}
