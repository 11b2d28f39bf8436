// What a worker that leads an edit or a writer, and the caller's thread, both know.
import type { InputHost, RemoteInput } from '../../../runtime/remote-input.js';
import type { Moved } from '../../../runtime/tasks.js';
import type { Caller, Planes } from '../../edit/request.js';
import type { Chore } from '../sog/chores.js';

export type LeadHost = Pick<Caller, 'onProgress' | 'onWarning' | 'onCounts'> & {
  openFile(source: number): Promise<{ file: number; input: RemoteInput; canReopen: boolean }>;
  /** Calls a function of one open file's own host. */
  useFile(file: number, name: keyof InputHost, args: unknown[]): unknown;
  readArrays(source: number, first: number, count: number): Promise<Moved<Planes>>;
  prepareHelpers(): void;
  help(chore: Chore): Promise<Moved<object>>;
};
