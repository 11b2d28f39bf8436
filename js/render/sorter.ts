import { TaskWorker } from '../runtime/task-worker.js';
import type { Splats } from '../splat/types.js';
import type * as tasks from './worker-tasks.js';

/** The main thread's end of the sort worker. Nothing here waits for it but `sort`. */
export class Sorter {
  /** Rejects if the worker or its module cannot be loaded. */
  readonly started: Promise<void>;
  readonly #worker = new TaskWorker<typeof tasks>('render');
  readonly #fail: (error: Error) => void;
  readonly #freeIds: number[] = [];
  #nextId = 0;
  #sentRuns: Uint32Array | undefined;
  #spare: ArrayBuffer | undefined;

  constructor(fail: (error: Error) => void) {
    this.#fail = fail;
    this.started = this.#worker.run('start', undefined as never);
    this.started.catch(fail);
  }

  addSource(count: number): number {
    const id = this.#freeIds.pop() ?? this.#nextId++;
    this.#worker.run('resizeSource', { id, count }).catch(this.#fail);
    return id;
  }

  setCentres(id: number, first: number, { transformA, format }: Splats): void {
    const plane = transformA.slice();
    this.#worker
      .run('setCentres', { id, first, plane, tight: format === 'tight' }, { transfer: [plane.buffer] })
      .catch(this.#fail);
  }

  removeSource(id: number): void {
    this.#worker.run('resizeSource', { id, count: 0 }).catch(this.#fail);
    this.#freeIds.push(id);
  }

  /** `runs` is sent only if it is another array than last time. */
  sort(runs: Uint32Array, transforms: Float32Array, radial: boolean): Promise<tasks.SortResult> {
    const request = { runs: runs === this.#sentRuns ? undefined : runs, transforms, radial, spare: this.#spare };
    this.#sentRuns = runs;
    this.#spare = undefined;
    return this.#worker.run('sort', request, { transfer: request.spare ? [request.spare] : [] });
  }

  /** Takes back an order that has been uploaded, so that a moving camera makes no garbage. */
  recycle(entries: Uint32Array<ArrayBuffer>): void {
    this.#spare = entries.buffer;
  }

  dispose(): void {
    this.#worker.terminate();
  }
}
