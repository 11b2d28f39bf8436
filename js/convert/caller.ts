// What a job needs from the thread that started it. With `worker: true`, the job runs on another thread.
import type { Opened } from '../runtime/channel.js';
import type { Problem } from '../runtime/errors.js';
import type { WriteProgress } from './edit-types.js';
import type { ModuleName } from './request.js';

export type Bytes = Uint8Array<ArrayBuffer>;

export interface OpenedFile extends Opened {
  /** Whether the file can be opened again for a second pass. */
  canReopen: boolean;
}

/** One run of a C++ task. `name` has the form "module.task". */
export interface TaskRequest {
  name: string;
  /** The task owns these buffers, and may transfer or free them. */
  blobs: Bytes[];
}

export interface Workers {
  /** How many tasks can run at once. */
  count: number;
  /** Starts workers before their tasks are ready. */
  prepare(module: ModuleName, count: number): void;
  run(task: TaskRequest, signal: AbortSignal, onDone: (done: number) => void): Promise<Bytes[]>;
}

export interface Caller {
  signal: AbortSignal;
  openFile(input: number): Promise<OpenedFile>;
  /** Reads a range of in-memory Gaussians, in the order of `FLOAT_PLANES`. Do not modify the arrays. */
  readArrays(input: number, first: number, count: number): Float32Array[] | Promise<Float32Array[]>;
  /** Writes a whole file, or appends to the main file if `path` is empty. Resolves when the consumer wants more. */
  write(path: string, pieces: Bytes[]): Promise<void>;
  onProgress(progress: WriteProgress): void;
  onWarning(warning: Problem): void;
  workers: Workers | undefined;
}
