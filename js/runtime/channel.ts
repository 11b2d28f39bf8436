import { AssetError, describe, expectArgument, quote } from './errors.js';
import type { LoadOptions } from './options.js';

/** One file's bytes as they arrive. */
export interface Channel {
  /** The file's name, without folders. */
  name?: string | undefined;
  /** Its exact length. */
  length?: number | undefined;
  /** A length that is good enough for progress, though not for checking sizes. */
  roughLength?: number | undefined;
  /** For a response with status 206: its Content-Range, or `''` if CORS hides that. */
  range?: string | undefined;
  /** The whole file, where it is in memory already. */
  bytes?: Uint8Array;
  /** Whether the reader owns each chunk's buffer, and so may keep it or transfer it to another thread. */
  givesChunksAway?: boolean;
  /** In a worker: lets the reader keep the last chunk, which would otherwise be freed. */
  detachChunk?(): void;
  /** The next chunk, or `null` at the end. Unless it is given away, a later call may overwrite it. */
  next(): Promise<Uint8Array | null>;
  close(): void;
}

/** Opens a file that an asset refers to. `uri` is relative to the asset's main file. */
export type CompanionOpener = (uri: string, signal: AbortSignal | undefined) => Promise<Channel>;

/** An asset's main file, and a function that opens its other files. */
export interface Opened {
  channel: Channel;
  openCompanion?: CompanionOpener | undefined;
}

export function asBytes(data: ArrayBufferLike | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

export function readFailure(what: string, cause: unknown, reason = describe(cause), status?: number): AssetError {
  if (cause instanceof AssetError) return cause;
  return new AssetError('read-failed', '', `Could not read ${what}: ${reason}`, { cause, status });
}

/** Small enough for smooth progress and a prompt abort, large enough to cost nothing. */
const SLICE_BYTES = 4 << 20;

export function bytesChannel(bytes: Uint8Array): Channel {
  let offset = 0;
  return {
    bytes,
    length: bytes.length,
    async next() {
      if (offset >= bytes.length) return null;
      offset += SLICE_BYTES;
      return bytes.subarray(offset - SLICE_BYTES, offset);
    },
    close() {},
  };
}

function pulledChannel(
  pull: () => Promise<{ done?: boolean; value?: unknown }>,
  stop: () => Promise<unknown>,
): Channel {
  return {
    async next() {
      const { done, value } = await pull().catch((cause) => {
        throw readFailure('the stream', cause);
      });
      if (done) return null;
      expectArgument(ArrayBuffer.isView(value) || value instanceof ArrayBuffer, 'A stream must yield bytes.');
      return asBytes(value);
    },
    // An error from a source that is being abandoned is of no use to the caller.
    close: () => void stop().catch(() => {}),
  };
}

export function streamChannel(stream: ReadableStream<Uint8Array>): Channel {
  const reader = stream.getReader();
  return pulledChannel(
    () => reader.read(),
    () => reader.cancel(),
  );
}

export function iterableChannel(iterable: AsyncIterable<Uint8Array>): Channel {
  const iterator = iterable[Symbol.asyncIterator]();
  return pulledChannel(
    async () => iterator.next(),
    async () => iterator.return?.(),
  );
}

/** A URL without the credentials, signatures or data that it may carry, to name it in a problem. */
export const publicUrl = (url: string): string => url.replace(/^data:.*|[?#].*/s, '').replace(/\/\/[^/]*@/, '//');

export function responseChannel(response: Response, url: string = response.url): Channel {
  if (!response.ok) {
    response.body?.cancel().catch(() => {});
    const reason = `the server answered with status ${response.status}.`;
    throw readFailure(url ? quote(publicUrl(url)) : 'the response', reason, reason, response.status);
  }
  expectArgument(!response.bodyUsed, 'The Response has been read already.');
  const channel = response.body ? streamChannel(response.body) : bytesChannel(new Uint8Array());
  channel.name = publicUrl(url).replace(/.*\//s, '');
  // A Response that a script constructed may have a body made of that script's own arrays.
  channel.givesChunksAway = response.type === 'basic' || response.type === 'cors';
  if (response.status === 206) channel.range = response.headers.get('content-range') ?? '';
  // Content-Length counts encoded bytes, and another origin may hide its Content-Encoding from us.
  if (!response.headers.has('content-encoding')) {
    channel.roughLength = Number(response.headers.get('content-length')) || undefined;
    if (response.type === 'basic') channel.length = channel.roughLength;
  }
  return channel;
}

/** Requests `url`. The result's `url` is where redirects led, which companions are relative to. */
export async function fetchChannel(
  url: string,
  { fetch: request = fetch, signal }: Pick<LoadOptions, 'fetch'> & { signal?: AbortSignal | undefined },
): Promise<{ channel: Channel; url: string }> {
  let response: Response;
  try {
    response = await request(url, { signal: signal ?? new AbortController().signal });
  } catch (cause) {
    signal?.throwIfAborted();
    throw readFailure(quote(publicUrl(url)), cause);
  }
  return { channel: responseChannel(response, url), url: response.url || url };
}
