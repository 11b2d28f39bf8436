// Nothing that runs inside a worker may import this file: it names the worker's chunks, which are built from that code.
import { compile } from './compile.js';
import { AssetError, describe } from './errors.js';
import { Link } from './link.js';
import { platform, type WorkerPort } from './platform.js';
import { type FromWorker, type Host, Moved, type TaskArea, type TaskScope, type ToWorker } from './tasks.js';
import { untilAborted } from './waiting.js';
import { spawnWebWorker } from './web-worker.js';

type ArgsOf<Task> = Task extends (args: infer Args, scope: never) => unknown ? Args : never;
type ResultOf<Task> = Task extends (...args: never[]) => infer Result ? Awaited<Result> : never;
type HostOf<Task> = Task extends (args: never, scope: TaskScope<infer H>) => unknown ? H : never;

export interface RunOptions<H> {
  signal?: AbortSignal | undefined;
  /** Buffers in the arguments that move to the worker. */
  transfer?: Transferable[];
  host?: H;
  /** Overrides the area that the worker was made for. */
  area?: TaskArea;
}

/** A worker, as the tasks of one area use it. */
export type AreaWorker<Tasks> = Pick<TaskWorker<Tasks>, 'run' | 'whileIdle'>;

function workerFailure(cause: unknown): AssetError {
  return new AssetError('worker-failed', '', `A splatpack worker stopped: ${describe(cause)}`, { cause });
}

/**
 * A worker that runs the tasks of one area. `Tasks` is the type of that area's module of tasks, each a function
 * `(args, scope: TaskScope) => result`. The module's state lasts as long as the worker.
 */
export class TaskWorker<Tasks> {
  /**
   * False once the worker has died, been terminated, or failed to fetch a script, which it would never request again.
   */
  isUsable = true;
  readonly #area: TaskArea;
  readonly #port: WorkerPort;
  readonly #link: Link<ToWorker, FromWorker>;
  readonly #runs = new Map<number, { host: Host | undefined; fail(reason: unknown): void }>();
  #nextRun = 0;
  /** The runs that should keep a process alive. */
  #busyRuns = 0;

  constructor(area: TaskArea) {
    this.#area = area;
    try {
      this.#port = platform.spawnWorker?.() ?? spawnWebWorker();
    } catch (cause) {
      throw workerFailure(cause);
    }
    this.#link = new Link(this.#port, (request, transfer) => this.#respond(request, transfer));
    this.#port.onFailure((cause) => this.terminate(workerFailure(cause)));
    this.#port.keepAlive?.(false);
  }

  async #respond(request: FromWorker, transfer: Transferable[]): Promise<unknown> {
    if ('compile' in request) {
      return compile({ file: request.compile, url: () => this.#port.locate?.(request.compile) ?? request.url });
    }
    const run = this.#runs.get(request.run);
    if (!run) throw new Error('The task has ended.');
    try {
      const result = await run.host?.[request.name]?.(...(request.args as never[]));
      if (!(result instanceof Moved)) return result;
      transfer.push(...result.buffers);
      return result.value;
    } catch (thrown) {
      // An error from the caller's own callback would lose its identity on the way to the worker and back.
      if (!(thrown instanceof AssetError)) run.fail(thrown);
      throw thrown;
    }
  }

  async run<Name extends keyof Tasks & string>(
    name: Name,
    args: ArgsOf<Tasks[Name]>,
    { signal, transfer, host, area = this.#area }: RunOptions<HostOf<Tasks[Name]>> = {},
  ): Promise<ResultOf<Tasks[Name]>> {
    signal?.throwIfAborted();
    const run = this.#nextRun++;
    this.#countBusy(1);
    const result = new Promise((resolve, fail) => {
      this.#runs.set(run, { host, fail });
      this.#link.ask({ run, area, name, args }, transfer).then(resolve, fail);
    });
    try {
      return (await untilAborted(result, signal)) as ResultOf<Tasks[Name]>;
    } catch (reason) {
      if (Object(reason).code === 'module-unavailable') this.isUsable = false;
      this.#link.ask({ abort: run }).catch(() => {});
      throw reason;
    } finally {
      this.#runs.delete(run);
      this.#countBusy(-1);
    }
  }

  #countBusy(change: number): void {
    this.#busyRuns += change;
    this.#port.keepAlive?.(this.#busyRuns > 0);
  }

  /** For a run that waits on its caller: until `waiting` settles, it does not keep a process alive. */
  whileIdle<T>(waiting: Promise<T>): Promise<T> {
    this.#countBusy(-1);
    return waiting.finally(() => this.#countBusy(1));
  }

  inArea<Others>(area: TaskArea): AreaWorker<Others> {
    const worker = this as unknown as TaskWorker<Others>;
    return {
      run: (name, args, options) => worker.run(name, args, { ...options, area }),
      whileIdle: (waiting) => worker.whileIdle(waiting),
    };
  }

  /** Stops the worker, and rejects the tasks that it was running. */
  terminate(reason: Error = workerFailure('it was terminated.')): void {
    this.isUsable = false;
    this.#link.break(reason);
    this.#port.terminate();
  }
}
