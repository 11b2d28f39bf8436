// The tasks of the 'convert' area. This file runs in workers, and workers.ts is the caller's side.
import { buffersBehind } from '../runtime/buffers.js';
import type { Channel } from '../runtime/channel.js';
import type { Input } from '../runtime/input.js';
import { type InputHost, type RemoteInput, receiveInput } from '../runtime/remote-input.js';
import type { Moved, TaskScope } from '../runtime/tasks.js';
import { withWasm } from '../runtime/wasm.js';
import type { Bytes, Caller, OpenedFile, TaskRequest, Workers } from './caller.js';
import { type JobResult, MODULES, runJob, runTaskHere } from './job.js';
import type { JobRequest, ModuleName } from './request.js';

/** What a job in a worker may ask of the caller's thread. */
export type JobCaller = Pick<Caller, 'write' | 'onProgress' | 'onWarning'> &
  Pick<Workers, 'prepare'> & {
    openFile(input: number): Promise<{ file: number; input: RemoteInput; canReopen: boolean }>;
    /** Calls a function of one open file's own host. */
    useFile(file: number, name: keyof InputHost, args: unknown[]): unknown;
    readArrays(input: number, first: number, count: number): Promise<Moved<Float32Array[]>>;
    /** Not every platform has nested workers, so the caller runs tasks. `advance` reports progress by `number`. */
    runTask(task: TaskRequest, number: number): Promise<Moved<Bytes[]>>;
  };

// A callback that throws fails the task on the caller's side.
const ignore = (): void => {};

const progressListeners = new Map<number, (done: number) => void>();
let nextListener = 0;

export function advance({ number, done }: { number: number; done: number }): void {
  progressListeners.get(number)?.(done);
}

/** Wraps an input as a channel, so that the job can count its bytes in its own context. */
const channelOf = (input: Input): Channel => ({
  name: input.name,
  length: input.length,
  async next() {
    const bytes = await input.some();
    return bytes.length > 0 ? bytes : null;
  },
  close: () => input.close(),
});

async function openFile(number: number, scope: TaskScope<JobCaller>): Promise<OpenedFile> {
  const { file, input: remote, canReopen } = await scope.call('openFile', [number]);
  const call = async (name: keyof InputHost, args: unknown[]) =>
    name === 'onProgress' ? undefined : scope.call('useFile', [file, name, args]);
  const input = receiveInput(remote, { ...scope, call } as TaskScope<InputHost>);
  return {
    // Companions may be opened after the file has been read, so the caller's thread closes it when the job ends.
    channel: { ...remote.file, ...channelOf(input), close: ignore },
    openCompanion: async (uri) => channelOf(await input.companion(uri, '')),
    canReopen,
  };
}

export async function job(
  args: { request: JobRequest; workerCount: number },
  scope: TaskScope<JobCaller>,
): Promise<JobResult> {
  const result = await runJob(args.request, {
    signal: scope.signal,
    openFile: (number) => openFile(number, scope),
    readArrays: (...given) => scope.call('readArrays', given),
    write: (path, pieces) => scope.call('write', [path, pieces], buffersBehind(pieces)),
    onProgress: (progress) => void scope.call('onProgress', [progress]).catch(ignore),
    onWarning: (warning) => void scope.call('onWarning', [warning]).catch(ignore),
    workers: {
      count: args.workerCount,
      prepare: (...given) => void scope.call('prepare', given).catch(ignore),
      run(task, _signal, onDone) {
        const number = nextListener++;
        progressListeners.set(number, onDone);
        return scope
          .call('runTask', [task, number], buffersBehind(task.blobs))
          .finally(() => progressListeners.delete(number));
      },
    },
  });
  scope.transfer.push(...buffersBehind((result.value as { planes?: Float32Array[] }).planes ?? []));
  return result;
}

export async function task(request: TaskRequest, scope: TaskScope<{ onDone(done: number): void }>): Promise<Bytes[]> {
  const results = await runTaskHere(request, scope.signal, (done) => void scope.call('onDone', [done]).catch(ignore));
  scope.transfer.push(...buffersBehind(results));
  return results;
}

/** Fetches and starts a module ahead of its first task. */
export function prepare(module: ModuleName): Promise<void> {
  return withWasm(MODULES[module], () => {});
}
