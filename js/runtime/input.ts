import type { Channel, CompanionOpener, Opened } from './channel.js';
import { LoadContext } from './context.js';
import { AssetError, allocate, quote, rethrowFor } from './errors.js';
import type { LoadOptions, Source } from './options.js';
import { nameOf, openSource } from './source.js';
import { untilAborted, yieldIfDue } from './waiting.js';

/** Joins chunks into one new array. */
export function concatenate(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = allocate<Uint8Array<ArrayBuffer>>(
    Uint8Array,
    chunks.reduce((sum, chunk) => sum + chunk.length, 0),
  );
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

/** Reads one file from front to back, whatever chunks it arrives in, counting progress and limits. */
export class Input {
  readonly context: LoadContext;
  readonly name: string | undefined;
  /** The file's exact length, if known. */
  readonly length: number | undefined;
  /** How many bytes have been consumed. */
  offset = 0;
  readonly #channel: Channel;
  readonly #openCompanion: CompanionOpener | undefined;
  readonly #folder: string;
  readonly #companions = new Set<Input>();
  #pending: Uint8Array = new Uint8Array();
  #ended = false;
  #closed = false;
  #channelClosed = false;
  #parent: Input | undefined;
  #received = 0;

  /** `folder` is where this file lies relative to the asset's main file, with a final slash. */
  constructor({ channel, openCompanion }: Opened, context: LoadContext, folder = '') {
    this.context = context;
    this.name = channel.name;
    this.length = channel.length;
    this.#channel = channel;
    this.#openCompanion = openCompanion;
    this.#folder = folder;
    try {
      context.fileOpened(channel.length ?? channel.roughLength);
    } catch (error) {
      channel.close();
      throw error;
    }
  }

  /** See `Channel.range`. */
  get range(): string | undefined {
    return this.#channel.range;
  }

  /** True once the load has ended. A read that is still running then stops early, which is not the file's fault. */
  get isClosed(): boolean {
    return this.#closed;
  }

  /** Replaces the pending bytes with the next chunk. Returns false at the end of the file. */
  async #pull(): Promise<boolean> {
    if (this.#ended) return false;
    // The channel may free the chunk that held the pending bytes.
    this.#pending = new Uint8Array();
    await yieldIfDue();
    const chunk = await untilAborted(this.#channel.next(), this.context.signal);
    if (!chunk) {
      this.#ended = true;
      this.context.fileEnded(this.length ?? this.#channel.roughLength, this.#received);
      return false;
    }
    this.#pending = chunk;
    this.#received += chunk.length;
    this.context.bytesRead(chunk.length);
    return true;
  }

  /** The next `count` bytes, fewer only at the end, without consuming them. Valid until the next call. */
  async peek(count: number): Promise<Uint8Array> {
    const earlier: Uint8Array[] = [];
    while (!this.#ended && this.#received - this.offset < count) {
      // The channel may overwrite the chunk that these bytes lie in.
      if (this.#pending.length > 0) earlier.push(this.#pending.slice());
      await this.#pull();
    }
    if (earlier.length > 0) this.#pending = concatenate([...earlier, this.#pending]);
    return this.#pending.subarray(0, count);
  }

  /** Consumes what has arrived, up to `max` bytes. Empty only at the end. Valid until the next call. */
  async some(max = Number.POSITIVE_INFINITY): Promise<Uint8Array> {
    while (this.#pending.length === 0 && (await this.#pull()));
    const bytes = this.#pending.subarray(0, max);
    this.#pending = this.#pending.subarray(bytes.length);
    this.offset += bytes.length;
    return bytes;
  }

  #truncated(what: string, needed: number, actual: number): AssetError {
    const file = this.name ? quote(this.name) : 'The file';
    const message = `${file} ends at byte ${actual}, but ${what} should reach byte ${needed}. It may be cut short.`;
    return new AssetError('truncated', `byte ${actual}`, message);
  }

  /** Throws at once if the file's length is known and it lacks `count` more bytes for `what`, such as "the splats". */
  expect(count: number, what: string): void {
    if (this.length !== undefined && this.offset + count > this.length) {
      throw this.#truncated(what, this.offset + count, this.length);
    }
    this.context.limit('inputBytes', this.offset + count, `The size in bytes needed for ${what}`);
  }

  /** Consumes exactly `count` bytes, handing them to `take` piece by piece with each piece's offset among them. */
  async feed(count: number, what: string, take: (bytes: Uint8Array, at: number) => void): Promise<void> {
    this.expect(count, what);
    for (let at = 0; at < count; ) {
      const bytes = await this.some(count - at);
      if (bytes.length === 0) throw this.#truncated(what, this.offset + count - at, this.offset);
      take(bytes, at);
      at += bytes.length;
    }
  }

  skip(count: number, what: string): Promise<void> {
    return this.feed(count, what, () => {});
  }

  /** Consumes exactly `count` bytes. Keep them but do not modify them: they may be a view of the caller's input. */
  async take(count: number, what: string): Promise<Uint8Array> {
    this.expect(count, what);
    const view = this.#channel.bytes?.subarray(this.offset, this.offset + count);
    const bytes = view ?? allocate(Uint8Array, count);
    await this.feed(count, what, (piece, at) => view ?? bytes.set(piece, at));
    return bytes;
  }

  /** Consumes exactly `count` bytes, in buffers that may be transferred. A chunk that ends among them is not copied. */
  async takeAway(count: number, what: string): Promise<Uint8Array[]> {
    const pieces: Uint8Array[] = [];
    await this.feed(count, what, (bytes) => {
      const { detachChunk } = this.#channel;
      if (!detachChunk || this.#pending.length > 0) return void pieces.push(bytes.slice());
      detachChunk();
      this.#pending = new Uint8Array();
      pieces.push(bytes);
    });
    return pieces;
  }

  /** Like `take`, for the rest of the file. `check` sees the size before memory is allocated, and may throw. */
  async rest(check?: (size: number) => void): Promise<Uint8Array> {
    if (this.length !== undefined) {
      check?.(this.length - this.offset);
      return this.take(this.length - this.offset, 'its content').finally(() => this.#closeChannel());
    }
    const start = this.offset;
    const chunks: Uint8Array[] = [];
    for (let bytes = await this.some(); bytes.length > 0; bytes = await this.some()) {
      check?.(this.offset - start);
      chunks.push(bytes.slice());
    }
    this.#closeChannel();
    return concatenate(chunks);
  }

  /** Consumes all that is left, and says how many bytes that was. */
  async drain(): Promise<number> {
    const start = this.offset;
    while ((await this.some()).length > 0);
    return this.offset - start;
  }

  /**
   * Opens the file at `uri`, relative to this one. `path` locates the reference. The file is closed with this input.
   */
  async companion(uri: string, path: string): Promise<Input> {
    const openCompanion = this.#openCompanion;
    const full = /^([a-z][a-z\d+.-]*:|\/)/i.test(uri) ? uri : this.#folder + uri;
    if (!openCompanion) throw new AssetError('companion-unavailable', path, `The asset lacks the file ${quote(full)}.`);
    const opening = openCompanion(full, this.context.signal);
    const channel = await untilAborted(opening, this.context.signal).catch((error) => {
      opening.then((late) => late.close()).catch(() => {});
      throw error instanceof AssetError ? new AssetError(error.code, path, error.message, error) : error;
    });
    const input = new Input({ channel, openCompanion }, this.context, full.slice(0, full.lastIndexOf('/') + 1));
    this.#companions.add(input);
    input.#parent = this;
    // The load may have failed while this file was opening.
    if (this.#closed) input.close();
    return input;
  }

  /** Closes only the file itself. It may still have companions to open, and an asset may have hundreds of those. */
  #closeChannel(): void {
    if (!this.#channelClosed) this.#channel.close();
    this.#channelClosed = true;
  }

  close(): void {
    this.#closeChannel();
    this.#closed = true;
    for (const companion of this.#companions) companion.close();
    if (this.#parent) this.#parent.#companions.delete(this);
  }
}

export async function openInput(source: Source, options: LoadOptions): Promise<Input> {
  const context = new LoadContext(options, nameOf(source));
  return new Input(await openSource(source, options), context);
}

/** Opens a source, calls `read`, and closes the source afterwards. */
export async function withInput<T>(
  source: Source,
  options: LoadOptions,
  read: (input: Input) => Promise<T>,
): Promise<T> {
  let input: Input | undefined;
  try {
    input = await openInput(source, options);
    return await read(input);
  } catch (error) {
    return rethrowFor(nameOf(source), error);
  } finally {
    input?.close();
  }
}
