// Parts of a file that decode by themselves: SOG's images and SPZ's streams.
import { importFeature } from '../../runtime/compile.js';
import { AssetError } from '../../runtime/errors.js';
import type { Piece, ReaderOptions } from '../reader.js';

/** A piece that decodes to less than this is done sooner than another worker would answer. */
const WORTH_A_WORKER = 256 << 10;

export async function decodeHere({ codec, bytes, size, what, path }: Piece, signal?: AbortSignal): Promise<Uint8Array> {
  const { decode } = await importFeature(
    codec === 'zstd' ? import('../../codecs/zstd-decode.js') : import('../../codecs/webp-decode.js'),
  );
  signal?.throwIfAborted();
  const decoded = await decode(bytes, size);
  if (decoded) return decoded;
  throw new AssetError('decode-failed', path, `${what} is damaged: it is not ${codec} that decodes to ${size} bytes.`);
}

/** Gives exactly `piece.size` bytes, in a buffer of their own. In a worker, large pieces go to other workers. */
export function decodePiece(piece: Piece, { delegate }: ReaderOptions, signal?: AbortSignal): Promise<Uint8Array> {
  return delegate && piece.size >= WORTH_A_WORKER ? delegate(piece) : decodeHere(piece, signal);
}
