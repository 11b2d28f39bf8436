import { discard } from '../../runtime/buffers.js';
import { compile } from '../../runtime/compile.js';
import { TaskWorker } from '../../runtime/task-worker.js';
import { nextTask } from '../../runtime/waiting.js';
import { layoutOf } from '../../splat/layouts.js';
import type { Part } from '../../splat/parts.js';
import type { SplatFormat } from '../../splat/types.js';
import type { CentreStore } from '../load/storage.js';
import { sortModule } from './sort-module.js';
import type * as tasks from './sort-tasks.js';

/** A camera that has not asked for a sort for this long is at rest, and needs no buffer for the next. */
const SPARE_MS = 2000;

/** The main thread's end of the sort worker, which keeps the centres of every storage. Only `sort` is asynchronous. */
export class Sorter implements CentreStore {
  readonly started: Promise<void>;
  readonly #fail: (error: Error) => void;
  readonly #freeIds: number[] = [];
  #running: TaskWorker<typeof tasks> | null = null;
  #disposed = false;
  #nextId = 0;
  #sentRuns: Uint32Array | undefined;
  #spare: Uint32Array<ArrayBuffer> | undefined;
  #spareTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(fail: (error: Error) => void) {
    this.#fail = fail;
    // The caller's first file is needed sooner, so its request and its workers go first.
    this.started = nextTask().then(() => {
      // The worker will request the module too, and report any failure.
      compile(sortModule).catch(() => {});
      return this.#run('start', undefined as never);
    });
    this.started.catch(fail);
  }

  /** Starts the worker if need be. */
  #run: TaskWorker<typeof tasks>['run'] = async (name, args, options) => {
    if (this.#disposed) throw new Error('The sorter has been disposed.');
    this.#running ??= new TaskWorker('render');
    return this.#running.run(name, args, options);
  };

  addCentres(count: number): number {
    const id = this.#freeIds.pop() ?? this.#nextId++;
    this.#run('resizeCentres', { id, count }).catch(this.#fail);
    return id;
  }

  setCentres(
    id: number,
    format: SplatFormat,
    { first, transformA }: Pick<Part, 'first' | 'transformA'>,
    consume: boolean,
  ): void {
    const plane = consume ? transformA : transformA.slice();
    const args = { id, first, plane, tight: layoutOf(format).sharesExponent };
    this.#run('setCentres', args, { transfer: [plane.buffer as ArrayBuffer] }).catch(this.#fail);
  }

  removeCentres(id: number): void {
    this.#run('resizeCentres', { id, count: 0 }).catch(this.#fail);
    this.#freeIds.push(id);
  }

  /** `runs` is sent only if it is a different array from last time. */
  sort(runs: Uint32Array, transforms: Float32Array, radial: boolean): Promise<tasks.SortResult> {
    const spare = this.#spare?.buffer;
    const request = { runs: runs === this.#sentRuns ? undefined : runs, transforms, radial, spare };
    this.#sentRuns = runs;
    this.#spare = undefined;
    return this.#run('sort', request, { transfer: spare ? [spare] : [] });
  }

  /** Takes back an order that has been uploaded, so that a moving camera makes no garbage. */
  recycle(slots: Uint32Array<ArrayBuffer>): void {
    this.#dropSpare();
    this.#spare = slots;
    this.#spareTimer = setTimeout(() => this.#dropSpare(), SPARE_MS);
    // In Node, the wait must not keep the process alive.
    this.#spareTimer.unref?.();
  }

  #dropSpare(): void {
    clearTimeout(this.#spareTimer);
    discard(this.#spare);
    this.#spare = undefined;
  }

  dispose(): void {
    this.#dropSpare();
    this.#disposed = true;
    this.#running?.terminate();
  }
}
