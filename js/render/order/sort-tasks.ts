// The sort worker. Each renderer has its own, which keeps the centres of that renderer's splats.
import { discard } from '../../runtime/buffers.js';
import type { TaskScope } from '../../runtime/tasks.js';
import { check, startJob, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule, Sorter } from '../../wasm/sort.js';
import { sortModule } from './sort-module.js';

/** Centres pass through the heap in runs of this many, so that it never holds a whole plane. */
const WINDOW_SPLATS = 1 << 15;

let starting: Promise<[WasmJob<MainModule>, Sorter]> | undefined;
let lastRuns: Uint32Array = new Uint32Array();

/** Every task waits for the same promise, so tasks run in the order they were sent. */
async function withSorter<T>(work: (sorter: Sorter, job: WasmJob<MainModule>) => T): Promise<T> {
  starting ??= startJob(sortModule).then((job) => [job, job.own(new job.api.Sorter())]);
  const [job, sorter] = await starting;
  try {
    return work(sorter, job);
  } catch (error) {
    throw job.explain(error);
  }
}

export function start(): Promise<void> {
  return withSorter(() => {});
}

export function resizeCentres({ id, count }: { id: number; count: number }): Promise<void> {
  return withSorter((sorter) => check(sorter.resizeSource(id, count)));
}

export function setCentres(args: { id: number; first: number; plane: Uint32Array; tight: boolean }): Promise<void> {
  return withSorter((sorter, job) => {
    check(sorter.reserveWindow(WINDOW_SPLATS * 4));
    for (let done = 0; done * 4 < args.plane.length; done += WINDOW_SPLATS) {
      const words = args.plane.subarray(done * 4, (done + WINDOW_SPLATS) * 4);
      job.write(sorter.window(), words);
      check(sorter.setCentres(args.id, args.first + done, words.length / 4, args.tight));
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
  /** The buffer of an earlier order, to be filled again. */
  spare?: ArrayBuffer | undefined;
}

export interface SortResult {
  slots: Uint32Array<ArrayBuffer>;
  milliseconds: number;
}

export function sort(request: SortRequest, scope: Pick<TaskScope, 'transfer'>): Promise<SortResult> {
  return withSorter((sorter, job) => {
    const began = performance.now();
    const { runs = lastRuns, transforms, radial, spare } = request;
    lastRuns = runs;
    check(sorter.reserveWindow(runs.length + transforms.length));
    job.write(sorter.window(), runs);
    job.write(sorter.window() + runs.byteLength, transforms);
    check(sorter.sort(runs.length / 5, transforms.length / 12, radial));
    const count = sorter.count();
    const fits = spare && spare.byteLength >= count * 4;
    if (spare && !fits) discard(new Uint8Array(spare));
    const slots = fits ? new Uint32Array(spare, 0, count) : new Uint32Array(count);
    job.read(sorter.order(), slots);
    scope.transfer.push(slots.buffer);
    return { slots, milliseconds: performance.now() - began };
  });
}
