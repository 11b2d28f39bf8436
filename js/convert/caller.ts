// What a job needs of the thread that started it. With `worker: true` the two are on different threads.
import type { Opened } from '../runtime/channel.js';
import type { Problem } from '../runtime/errors.js';
import type { WriteProgress } from './edit-types.js';
import type { ModuleName } from './request.js';

export type Bytes = Uint8Array<ArrayBuffer>;

export interface OpenedFile extends Opened {
  /** Whether a second pass over it is possible. */
  canReopen: boolean;
}

/** One run of a C++ task. Its name is its module's, a dot, and its own. */
export interface TaskRequest {
  name: string;
  /** The task may move or free them. */
  blobs: Bytes[];
}

export interface Workers {
  /** How many tasks can run at once. */
  count: number;
  /** Starts workers ahead of their tasks. */
  prepare(module: ModuleName, count: number): void;
  run(task: TaskRequest, signal: AbortSignal, onDone: (done: number) => void): Promise<Bytes[]>;
}

export interface Caller {
  signal: AbortSignal;
  openFile(input: number): Promise<OpenedFile>;
  /** Some splats of Gaussians in memory, in the order of `FLOAT_PLANES`. The arrays are not to be changed. */
  readArrays(input: number, first: number, count: number): Float32Array[] | Promise<Float32Array[]>;
  /** A whole file, or with an empty path the next bytes of the main one. It settles when more is wanted. */
  write(path: string, pieces: Bytes[]): Promise<void>;
  onProgress(progress: WriteProgress): void;
  onWarning(warning: Problem): void;
  workers: Workers | undefined;
}
