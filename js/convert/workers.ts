// Jobs and their tasks in the pool's workers. This is the caller's side, and worker-tasks.ts is the workers'.
import { buffersBehind } from '../runtime/buffers.js';
import { LoadContext } from '../runtime/context.js';
import { type InputHost, shareInput } from '../runtime/remote-input.js';
import { Moved } from '../runtime/tasks.js';
import { onAbort, untilAborted } from '../runtime/waiting.js';
import { workerCount, workerPool } from '../runtime/worker-pool.js';
import type { Caller, Workers } from './caller.js';
import type { JobResult } from './job.js';
import type { JobRequest } from './request.js';
import type * as Tasks from './worker-tasks.js';

/** The pool has one extra worker for the job's coordinator, which mostly waits but must not queue behind a task. */
const poolOf = () => workerPool<typeof Tasks>('convert', workerCount() + 1);

export const poolWorkers = (hasCoordinator: boolean): Workers => ({
  count: workerCount(),
  prepare(module, count) {
    // A failure here is ignored: the first real task starts the module again, and reports the error.
    for (const worker of poolOf().grow(count + Number(hasCoordinator))) worker.run('prepare', module).catch(() => {});
  },
  run: (task, signal, onDone) =>
    poolOf().use((worker) =>
      worker.run('task', task, { signal, transfer: buffersBehind(task.blobs), host: { onDone } }),
    ),
});

/** Runs a job in a worker. All of its I/O stays on this thread, which also starts the workers of its tasks. */
export function runJobInWorker(request: JobRequest, caller: Caller): Promise<JobResult> {
  const { signal, workers } = caller as Caller & { workers: Workers };
  const files: InputHost[] = [];
  return poolOf().use((worker) => {
    const host: Tasks.JobCaller = {
      async openFile(number) {
        const opened = await caller.openFile(number);
        // The worker counts the bytes of all its files together, and enforces the limits.
        const { input, host: inputHost, close } = shareInput(opened, new LoadContext(request), { signal });
        onAbort(signal, close);
        return { file: files.push(inputHost) - 1, input, canReopen: opened.canReopen };
      },
      useFile: (file, name, args) => (files[file][name] as (...given: unknown[]) => unknown)(...args),
      async readArrays(number, first, count) {
        const copies = (await caller.readArrays(number, first, count)).map((array) => array.slice());
        return new Moved(copies, buffersBehind(copies));
      },
      // Output that nobody reads must not keep a process alive.
      write: (path, pieces) => worker.whileIdle(untilAborted(caller.write(path, pieces), signal)),
      onProgress: caller.onProgress,
      onWarning: caller.onWarning,
      prepare: workers.prepare,
      async runTask(task, number) {
        const onDone = (done: number): void => void worker.run('advance', { number, done }).catch(() => {});
        const results = await workers.run(task, signal, onDone);
        return new Moved(results, buffersBehind(results));
      },
    };
    return worker.run('job', { request, workerCount: workers.count }, { signal, host });
  });
}
