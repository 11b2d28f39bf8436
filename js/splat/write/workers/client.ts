// Editing and writing off the caller's thread. One worker leads: it holds the scene, and asks this thread for input and
// for chores to be done, since a worker cannot start workers everywhere. tasks.ts is the workers' side.

import { onAbort } from '../../../runtime/abort.js';
import { buffersOf } from '../../../runtime/buffers.js';
import { LoadContext } from '../../../runtime/context.js';
import { platform } from '../../../runtime/platform.js';
import { type InputHost, shareInput } from '../../../runtime/remote-input.js';
import type { TaskWorker } from '../../../runtime/task-worker.js';
import { Moved } from '../../../runtime/tasks.js';
import { WorkerPool } from '../../../runtime/worker-pool.js';
import type { Caller, Product, Products, Request } from '../../edit/request.js';
import type { Helpers } from '../sog/crew.js';
import type { LeadHost } from './protocol.js';
import type * as Tasks from './tasks.js';

type Worker = TaskWorker<typeof Tasks>;

/** Past this, what the lead does alone takes most of the time. */
const MOST_HELPERS = 16;

class HelperPool extends WorkerPool<typeof Tasks> {
  override get size(): number {
    return Math.min(MOST_HELPERS, globalThis.navigator?.hardwareConcurrency ?? platform.cores?.() ?? super.size);
  }
}

/** Leads have a pool of their own, so that no chore ever holds one up. */
const leadPool = /* @__PURE__ */ new WorkerPool<typeof Tasks>('write');
const helperPool = /* @__PURE__ */ new HelperPool('write');

const ignore = (): void => {};
let nextSession = 0;

export const helpers = (): Helpers => ({
  count: helperPool.size,
  prepare() {
    // What is started ahead of its use is started again if it fails, and reported then.
    for (const worker of helperPool.grow(helperPool.size)) worker.run('prepare', undefined).catch(ignore);
  },
  run: (chore, signal) =>
    helperPool.use((worker) => worker.run('help', chore, { signal, transfer: buffersOf(chore.args) })),
});

/** What a lead may ask of this thread, until `ending` aborts. */
function hostFor({ settings: { limits, strict } }: Request, caller: Caller, ending: AbortSignal): LeadHost {
  const files: InputHost[] = [];
  return {
    async openFile(source) {
      const opened = await caller.openFile(source);
      // The lead counts the bytes, and holds them to the limits, for all its files together.
      const context = new LoadContext({ limits, strict });
      const { input, host, close } = shareInput(opened, context, { signal: ending });
      onAbort(ending, close);
      return { file: files.push(host) - 1, input, canReopen: opened.canReopen };
    },
    useFile: (file, name, args) => (files[file][name] as (...given: unknown[]) => unknown)(...args),
    async readArrays(source, first, count) {
      const copies = (await caller.readArrays(source, first, count)).map((array) => array.slice());
      return new Moved(copies, buffersOf(copies));
    },
    onProgress: caller.onProgress,
    onWarning: caller.onWarning,
    onCounts: caller.onCounts,
    prepareHelpers: () => helpers().prepare(),
    async help(chore) {
      const result = await helpers().run(chore, ending);
      return new Moved(result, buffersOf(result));
    },
  };
}

/** A worker that counts as busy until `release` is called. */
const borrowLead = (): Promise<{ worker: Worker; release(): void }> =>
  new Promise((lend, fail) => {
    leadPool.use((worker) => new Promise<void>((release) => lend({ worker, release }))).catch(fail);
  });

/** Each piece is a task of its own, so a result that nobody reads does not keep a process alive. */
export async function* produceInWorker<Wanted extends Product>(
  request: Request<Wanted>,
  caller: Caller,
): AsyncGenerator<Products[Wanted]> {
  const session = nextSession++;
  const ending = new AbortController();
  const options = { signal: caller.signal, host: hostFor(request, caller, ending.signal) };
  const { worker, release } = await borrowLead();
  let isWhole = false;
  try {
    let piece = await worker.run('begin', { session, request, helperCount: helperPool.size }, options);
    for (; piece; piece = await worker.run('next', session, options)) yield piece as Products[Wanted];
    isWhole = true;
  } finally {
    ending.abort();
    const ended = worker.run('end', session).then(release, release);
    // The caller's next job then finds this worker idle. After an abort, it may be busy for a long time yet.
    if (isWhole) await ended;
  }
}
