// The tasks of the 'write' area. This file runs in workers; client.ts is the caller's side.
import { buffersOf } from '../../../runtime/buffers.js';
import type { Channel } from '../../../runtime/channel.js';
import type { Input } from '../../../runtime/input.js';
import { type InputHost, receiveInput } from '../../../runtime/remote-input.js';
import type { TaskScope } from '../../../runtime/tasks.js';
import { startWriteJob } from '../../edit/module.js';
import { produce } from '../../edit/produce.js';
import type { Caller, OpenedFile, Request } from '../../edit/request.js';
import { type Chore, doChore } from '../sog/chores.js';
import type { LeadHost } from './protocol.js';

type Scope = TaskScope<LeadHost>;

const ignore = (): void => {};

/** The bytes of an input, for another that counts them in the scene's own context. */
const channelOf = (input: Input): Channel => ({
  name: input.name,
  length: input.length,
  async next() {
    const bytes = await input.some();
    return bytes.length > 0 ? bytes : null;
  },
  close: () => input.close(),
});

/** One request, from its first piece to its end. */
class Session {
  readonly #ending = new AbortController();
  readonly #pieces: AsyncGenerator<object>;
  /** That of the task which is waiting for a piece. Between two, the caller cannot be reached. */
  #scope: Scope | undefined;
  #waiting: (() => void)[] = [];

  constructor(request: Request, helperCount: number) {
    // A callback that throws fails the task on the caller's side.
    const caller: Caller = {
      signal: this.#ending.signal,
      openFile: (source) => this.#openFile(source),
      readArrays: (...args) => this.#call('readArrays', args),
      onProgress: (...args) => void this.#call('onProgress', args).catch(ignore),
      onWarning: (...args) => void this.#call('onWarning', args).catch(ignore),
      onCounts: (...args) => void this.#call('onCounts', args).catch(ignore),
      helpers: {
        count: helperCount,
        prepare: () => void this.#call('prepareHelpers', []).catch(ignore),
        run: (chore) => this.#call('help', [chore], buffersOf(chore.args)),
      },
    };
    this.#pieces = produce(request, caller);
  }

  readonly #call: Scope['call'] = async (name, args, transfer) => {
    while (!this.#scope) {
      this.#ending.signal.throwIfAborted();
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    return this.#scope.call(name, args, transfer);
  };

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }

  async #openFile(source: number): Promise<OpenedFile> {
    const { file, input: remote, canReopen } = await this.#call('openFile', [source]);
    const call = async (name: keyof InputHost, args: unknown[]) =>
      name === 'onProgress' ? undefined : this.#call('useFile', [file, name, args]);
    const scope = { signal: this.#ending.signal, transfer: [], call } as TaskScope<InputHost>;
    const input = receiveInput(remote, scope);
    return {
      // Its companions may be opened after it has been read. The caller's thread closes it with the session.
      channel: { ...remote.file, ...channelOf(input), close: ignore },
      openCompanion: async (uri) => channelOf(await input.companion(uri, '')),
      canReopen,
    };
  }

  /** `undefined` after the last. */
  async next(scope: Scope): Promise<object | undefined> {
    this.#scope = scope;
    this.#wake();
    try {
      const { value } = await this.#pieces.next();
      if (value) scope.transfer.push(...buffersOf(value));
      return value;
    } finally {
      this.#scope = undefined;
    }
  }

  async end(): Promise<void> {
    this.#ending.abort();
    this.#wake();
    await this.#pieces.return(undefined);
  }
}

const sessions = new Map<number, Session>();

export async function next(session: number, scope: Scope): Promise<object | undefined> {
  return sessions.get(session)?.next(scope);
}

/** Gives the first piece. */
export function begin(args: { session: number; request: Request; helperCount: number }, scope: Scope) {
  sessions.set(args.session, new Session(args.request, args.helperCount));
  return next(args.session, scope);
}

export async function end(session: number): Promise<void> {
  const ending = sessions.get(session)?.end();
  sessions.delete(session);
  await ending;
}

/** Fetches what a helper's first chore is likely to need. */
export async function prepare(): Promise<void> {
  (await startWriteJob()).end();
}

export async function help(chore: Chore, scope: TaskScope): Promise<object> {
  const result = await doChore(chore, scope.signal);
  scope.transfer.push(...buffersOf(result));
  return result;
}
