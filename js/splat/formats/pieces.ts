// Parts of a file that decode by themselves: SOG's images and SPZ's streams.
import { importFeature } from '../../runtime/compile.js';
import { AssetError } from '../../runtime/errors.js';
import { shareThread } from '../../runtime/turns.js';
import type { Piece, ReaderOptions } from '../reader.js';

/** A piece that decodes to less than this is done sooner than another worker would answer. */
const LARGE_BYTES = 256 << 10;

interface Codec {
  prepare(): Promise<unknown>;
  decode(bytes: Uint8Array, size: number): Promise<Uint8Array>;
}

function importCodec(name: Piece['codec']): Promise<Codec> {
  return importFeature<Codec>(name === 'zstd' ? import('../../codecs/zstd-decode.js') : import('./webp-decode.js'));
}

/** Fetches and compiles a codec ahead of its first piece. */
export async function prefetchCodec(name: Piece['codec']): Promise<void> {
  await (await importCodec(name)).prepare();
}

export async function decodeHere({ codec, bytes, size, what, path }: Piece, signal?: AbortSignal): Promise<Uint8Array> {
  const { decode } = await importCodec(codec);
  await shareThread();
  signal?.throwIfAborted();
  return decode(bytes, size).catch((error) => {
    if (!(error instanceof AssetError)) throw error;
    throw new AssetError(error.code, path, `${what} could not be decoded. ${error.message}`, { cause: error.cause });
  });
}

/** Gives exactly `piece.size` bytes, in a buffer of their own. In a worker, large pieces go to other workers. */
export function decodePiece(piece: Piece, { delegate }: ReaderOptions, signal?: AbortSignal): Promise<Uint8Array> {
  return delegate && piece.size >= LARGE_BYTES ? delegate(piece) : decodeHere(piece, signal);
}
