// Runs the tasks of one call, in workers or on the caller's thread, and adds up their progress.
import { forwardAbort } from '../../runtime/abort.js';
import { importFeature } from '../../runtime/compile.js';
import type { LoadOptions } from '../../runtime/options.js';
import { shareThread } from '../../runtime/turns.js';
import { WorkerPool } from '../../runtime/worker-pool.js';
import type { ProgressHost, Scope } from './scope.js';
import type * as TaskModule from './tasks.js';

type Tasks = typeof TaskModule;
type ArgsOf<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type ResultOf<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

/** What long work on a scene takes from its caller. */
export interface WorkSettings extends Pick<LoadOptions, 'signal'> {
  /** Whether to work off the caller's thread, on all cores. The result is the same either way. */
  worker?: boolean | undefined;
  /** Hears of each further thousandth, from 0 to 1. */
  onDone(done: number): void;
}

/** One run of a task. */
export interface Order<Name extends keyof Tasks> {
  args: ArgsOf<Name>;
  /** Its part of the call's whole work, from 0 to 1. */
  share: number;
  /** Buffers in `args` that the task may have for itself. */
  transfer?: ArrayBuffer[];
}

const PROGRESS_STEPS = 1000;

export const rasterWorkers = /* @__PURE__ */ new WorkerPool<Tasks>('raster');

export class Work {
  readonly #options: WorkSettings;
  readonly #wantsWorkers: () => boolean;
  #done = 0;
  #reported = -1;

  /** `wantsWorkers` decides where the options do not. It is not asked before a task is to run. */
  constructor(options: WorkSettings, wantsWorkers: () => boolean) {
    options.signal?.throwIfAborted();
    this.#options = options;
    this.#wantsWorkers = wantsWorkers;
  }

  get inWorkers(): boolean {
    return this.#options.worker ?? this.#wantsWorkers();
  }

  /** How many tasks run at once. */
  get lanes(): number {
    return this.inWorkers ? rasterWorkers.size : 1;
  }

  /** Gives the function that reports how much is done, from 0 to 1, of a step that is `share` of the whole. */
  meter(share: number): (done: number) => void {
    let counted = 0;
    return (done) => {
      if (done <= counted) return;
      this.#done += share * (done - counted);
      counted = done;
      this.#report(Math.min(PROGRESS_STEPS - 1, Math.floor(this.#done * PROGRESS_STEPS)));
    };
  }

  finish(): void {
    this.#report(PROGRESS_STEPS);
  }

  #report(steps: number): void {
    if (steps !== this.#reported) this.#options.onDone(steps / PROGRESS_STEPS);
    this.#reported = steps;
    this.#options.signal?.throwIfAborted();
  }

  async #start<Name extends keyof Tasks>(name: Name, order: Order<Name>, signal: AbortSignal): Promise<ResultOf<Name>> {
    const { args, share, transfer = [] } = order;
    const host: ProgressHost = { report: this.meter(share) };
    const result = await (this.inWorkers
      ? rasterWorkers.use((worker) => worker.run(name, args as never, { signal, transfer, host: host as never }))
      : runHere(name, args, signal, host));
    host.report(1);
    return result as ResultOf<Name>;
  }

  /** Runs a task for each item, whose order is made only when its turn comes. The first failure stops them all. */
  async runEach<Name extends keyof Tasks, Item, Kept = ResultOf<Name>>(
    name: Name,
    items: readonly Item[],
    orderFor: (item: Item, index: number) => Order<Name>,
    keep: (result: ResultOf<Name>, item: Item) => Kept = (result) => result as Kept,
  ): Promise<Kept[]> {
    const ending = new AbortController();
    const { signal } = this.#options;
    const stopFollowing = forwardAbort(signal, ending);
    const results: Kept[] = [];
    let next = 0;
    const lane = async (): Promise<void> => {
      while (next < items.length) {
        ending.signal.throwIfAborted();
        const index = next++;
        const result = await this.#start(name, orderFor(items[index], index), ending.signal);
        results[index] = keep(result, items[index]);
      }
    };
    try {
      await Promise.all(Array.from({ length: this.lanes }, lane));
      return results;
    } finally {
      stopFollowing();
      ending.abort();
    }
  }

  async run<Name extends keyof Tasks>(name: Name, order: Order<Name>): Promise<ResultOf<Name>> {
    return (await this.runEach(name, [order], () => order))[0];
  }
}

async function runHere(name: keyof Tasks, args: unknown, signal: AbortSignal, host: ProgressHost): Promise<unknown> {
  const tasks = await importFeature(import('./tasks.js'));
  const call = async (_: string, [done]: [number]): Promise<void> => {
    host.report(done);
    await shareThread();
  };
  return tasks[name](args as never, { signal, transfer: [], call: call as Scope['call'] });
}
