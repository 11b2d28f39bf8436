// The sort worker. Each renderer has its own, which keeps the centres of that renderer's splats.
import { discard } from '../../runtime/buffers.js';
import type { TaskScope } from '../../runtime/tasks.js';
import { check, startJob, textAt, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule } from '../../wasm/sort.js';
import { sortModule } from './sort-module.js';

/** Centres pass through the heap in runs of this many, so that it never holds a whole plane. */
const WINDOW_SPLATS = 1 << 15;

/** The module's one sorter. `at` is its address, which each export takes first. */
interface WasmSorter {
  job: WasmJob<MainModule>;
  api: MainModule;
  at: number;
}

let starting: Promise<WasmSorter> | undefined;
let lastRuns: Uint32Array = new Uint32Array();

/** Every task waits for the same promise, so tasks run in the order they were sent. */
async function withSorter<T>(work: (sorter: WasmSorter) => T): Promise<T> {
  starting ??= startJob(sortModule).then((job) => ({ job, api: job.api, at: job.api._createSorter() }));
  const sorter = await starting;
  try {
    return work(sorter);
  } catch (error) {
    throw sorter.job.explain(error);
  }
}

/** Throws the sorter's problem, unless a call has succeeded. */
function expectSuccess({ job, api, at }: WasmSorter, succeeded: number): void {
  if (succeeded) return;
  check({ code: textAt(job, api._problemCode(at)), path: '', message: textAt(job, api._problemMessage(at)) });
}

/** Puts arrays of words into the window, one after another. */
function fillWindow(sorter: WasmSorter, ...arrays: (Uint32Array | Float32Array)[]): void {
  const { job, api, at } = sorter;
  const words = arrays.reduce((sum, { length }) => sum + length, 0);
  expectSuccess(sorter, api._reserveWindow(at, words));
  let address = api._windowAddress(at);
  for (const array of arrays) {
    job.write(address, array);
    address += array.byteLength;
  }
}

export function start(): Promise<void> {
  return withSorter(() => {});
}

export function resizeCentres({ id, count }: { id: number; count: number }): Promise<void> {
  return withSorter((sorter) => expectSuccess(sorter, sorter.api._resizeSource(sorter.at, id, count)));
}

export function setCentres(args: { id: number; first: number; plane: Uint32Array; tight: boolean }): Promise<void> {
  return withSorter((sorter) => {
    const { api, at } = sorter;
    for (let done = 0; done * 4 < args.plane.length; done += WINDOW_SPLATS) {
      const words = args.plane.subarray(done * 4, (done + WINDOW_SPLATS) * 4);
      fillWindow(sorter, words);
      expectSuccess(sorter, api._setCentres(at, args.id, args.first + done, words.length / 4, +args.tight));
    }
    discard(args.plane);
  });
}

export interface SortRequest {
  /** Five words a run, as `SortRun` in src/sort. Absent when they are those of the last request. */
  runs?: Uint32Array | undefined;
  /** Twelve numbers each, as `ViewTransform`. */
  transforms: Float32Array;
  radial: boolean;
  /** The buffer of an earlier order, for reuse. */
  spare?: ArrayBuffer | undefined;
}

export interface SortResult {
  slots: Uint32Array<ArrayBuffer>;
  milliseconds: number;
}

export function sort(request: SortRequest, scope: Pick<TaskScope, 'transfer'>): Promise<SortResult> {
  return withSorter((sorter) => {
    const { job, api, at } = sorter;
    const began = performance.now();
    const { runs = lastRuns, transforms, radial, spare } = request;
    lastRuns = runs;
    fillWindow(sorter, runs, transforms);
    expectSuccess(sorter, api._sortRuns(at, runs.length / 5, transforms.length / 12, +radial));
    const count = api._orderLength(at);
    const fits = spare && spare.byteLength >= count * 4;
    if (spare && !fits) discard(new Uint8Array(spare));
    const slots = fits ? new Uint32Array(spare, 0, count) : new Uint32Array(count);
    job.read(api._orderAddress(at), slots);
    scope.transfer.push(slots.buffer);
    return { slots, milliseconds: performance.now() - began };
  });
}
