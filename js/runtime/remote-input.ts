// Lets a worker read a source that was opened on the caller's thread. All I/O stays there, so every kind of source,
// the caller's `fetch` and `resolve`, and the callbacks work as they do without a worker.
import { buffersBehind, discard } from './buffers.js';
import type { Channel, Opened } from './channel.js';
import { LoadContext } from './context.js';
import { type Problem, plainProblem } from './errors.js';
import { Input } from './input.js';
import type { Limits, LoadOptions, Progress } from './options.js';
import { type Outbox, openOutbox } from './outbox.js';
import { Moved, type TaskScope } from './tasks.js';

interface RemoteFile extends Pick<Channel, 'name' | 'length' | 'roughLength' | 'range'> {
  id: number;
}

/** The part of an input that goes to the worker, among a task's arguments. */
export interface RemoteInput {
  file: RemoteFile;
  limits: Limits;
  strict: boolean;
}

/** The part of an input that stays with the caller, in the task's host. */
export type InputHost = {
  /** Returns an empty list at the end of the file. */
  nextChunks(file: number): Promise<Moved<Uint8Array[]>>;
  openCompanion(uri: string): Promise<RemoteFile>;
  closeFile(file: number): void;
  onProgress(progress: Progress): void;
  onWarning(warning: Problem): void;
};

/** Shares an input with a worker. Call it on the caller's thread, and call `close` when the task has ended. */
export function shareInput(
  opened: Opened,
  { limits, strict, file }: LoadContext,
  options: LoadOptions,
): { input: RemoteInput; host: InputHost; close(): void } {
  const files: ({ channel: Channel; outbox: Outbox } | undefined)[] = [];
  let closed = false;
  const register = (channel: Channel): RemoteFile => {
    if (closed) channel.close();
    const { name, length, roughLength, range } = channel;
    return { id: files.push({ channel, outbox: openOutbox(channel) }) - 1, name, length, roughLength, range };
  };
  const host: InputHost = {
    async nextChunks(file) {
      const chunks = (await files[file]?.outbox.take()) ?? [];
      return new Moved(chunks, buffersBehind(chunks));
    },
    async openCompanion(uri) {
      if (!opened.openCompanion) throw new TypeError('This source has no companions.');
      return register(await opened.openCompanion(uri, options.signal));
    },
    closeFile(file) {
      files[file]?.channel.close();
      files[file] = undefined;
    },
    onProgress: (progress) => options.onProgress?.(progress),
    onWarning: (warning) => options.onWarning?.(plainProblem(warning, file)),
  };
  const close = (): void => {
    closed = true;
    for (const file of files.splice(0)) file?.channel.close();
  };
  return { input: { file: register(opened.channel), limits, strict }, host, close };
}

/** Opens a shared input in the worker. */
export function receiveInput({ file, limits, strict }: RemoteInput, scope: TaskScope<InputHost>): Input {
  // A callback that throws fails the task on the caller's side.
  const ignore = (): void => {};
  /**
   * The chunks that have arrived but have not been read. Progress is reported once for each message, not each chunk.
   */
  let unread = 0;
  const toChannel = ({ id, ...facts }: RemoteFile): Channel => {
    let chunks: Uint8Array[] = [];
    const spent: Uint8Array[] = [];
    let ahead: Promise<Uint8Array[]> | undefined;
    const request = (): Promise<Uint8Array[]> => scope.call('nextChunks', [id]);
    return {
      ...facts,
      detachChunk: () => void spent.pop(),
      async next() {
        if (chunks.length === 0) {
          discard(...spent.splice(0));
          chunks = await (ahead ?? request());
          unread += chunks.length;
          if (chunks.length === 0) return null;
          // The next chunks travel while these are decoded.
          ahead = request();
          ahead.catch(ignore);
        }
        unread--;
        spent.push(...chunks.splice(0, 1));
        return spent[spent.length - 1];
      },
      close() {
        unread -= chunks.splice(0).length;
        scope.call('closeFile', [id]).catch(ignore);
      },
    };
  };
  const context = new LoadContext({
    limits,
    strict,
    signal: scope.signal,
    onProgress(progress) {
      if (unread === 0) scope.call('onProgress', [progress]).catch(ignore);
    },
    onWarning: (warning) => void scope.call('onWarning', [warning]).catch(ignore),
  });
  const openCompanion = async (uri: string): Promise<Channel> => toChannel(await scope.call('openCompanion', [uri]));
  return new Input({ channel: toChannel(file), openCompanion }, context);
}
