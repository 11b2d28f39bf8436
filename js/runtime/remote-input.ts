// Lets a worker read a source that was opened on the caller's thread. All I/O stays there, so every kind of source,
// the caller's `fetch` and `resolve`, and the callbacks work as they do without a worker.
import type { Channel, Opened } from './channel.js';
import { LoadContext } from './context.js';
import type { Problem } from './errors.js';
import { Input } from './input.js';
import type { Limits, LoadOptions, Progress } from './options.js';
import { Moved, type TaskScope } from './tasks.js';

interface RemoteFile extends Pick<Channel, 'name' | 'length' | 'roughLength'> {
  id: number;
}

/** Goes to the worker among a task's arguments. */
export interface RemoteInput {
  file: RemoteFile;
  limits: Limits;
  strict: boolean;
}

/** Stays with the caller, as (part of) the task's host. */
export type InputHost = {
  nextChunk(file: number): Promise<Moved<Uint8Array> | null>;
  openCompanion(uri: string): Promise<RemoteFile>;
  closeFile(file: number): void;
  onProgress(progress: Progress): void;
  onWarning(warning: Problem): void;
};

/** On the caller's thread. Call `close` when the task has ended. */
export function shareInput(
  opened: Opened,
  { limits, strict }: LoadContext,
  options: LoadOptions,
): { input: RemoteInput; host: InputHost; close(): void } {
  const channels: (Channel | undefined)[] = [];
  let closed = false;
  const register = (channel: Channel): RemoteFile => {
    if (closed) channel.close();
    const { name, length, roughLength } = channel;
    return { id: channels.push(channel) - 1, name, length, roughLength };
  };
  const host: InputHost = {
    async nextChunk(file) {
      const copy = (await channels[file]?.next())?.slice();
      return copy ? new Moved(copy, [copy.buffer]) : null;
    },
    async openCompanion(uri) {
      if (!opened.openCompanion) throw new TypeError('This source has no companions.');
      return register(await opened.openCompanion(uri, options.signal));
    },
    closeFile(file) {
      channels[file]?.close();
      channels[file] = undefined;
    },
    onProgress: (progress) => options.onProgress?.(progress),
    onWarning: (warning) => options.onWarning?.(warning),
  };
  const close = (): void => {
    closed = true;
    for (const channel of channels.splice(0)) channel?.close();
  };
  return { input: { file: register(opened.channel), limits, strict }, host, close };
}

/** In the worker. */
export function receiveInput({ file, limits, strict }: RemoteInput, scope: TaskScope<InputHost>): Input {
  // A callback that throws fails the task on the caller's side.
  const ignore = (): void => {};
  const toChannel = ({ id, ...facts }: RemoteFile): Channel => {
    let ahead: Promise<Uint8Array | null> | undefined;
    const request = (): Promise<Uint8Array | null> => scope.call('nextChunk', [id]);
    return {
      ...facts,
      async next() {
        const chunk = await (ahead ?? request());
        // The next chunk travels while this one is decoded.
        ahead = chunk ? request() : undefined;
        ahead?.catch(ignore);
        return chunk;
      },
      close: () => void scope.call('closeFile', [id]).catch(ignore),
    };
  };
  const context = new LoadContext({
    limits,
    strict,
    signal: scope.signal,
    onProgress: (progress) => void scope.call('onProgress', [progress]).catch(ignore),
    onWarning: (warning) => void scope.call('onWarning', [warning]).catch(ignore),
  });
  const openCompanion = async (uri: string): Promise<Channel> => toChannel(await scope.call('openCompanion', [uri]));
  return new Input({ channel: toChannel(file), openCompanion }, context);
}
