// Decodes the parts of a file that are independent of the rest: SOG's images and SPZ's streams.
import { discard } from '../../runtime/buffers.js';
import { importFeature } from '../../runtime/compile.js';
import { AssetError } from '../../runtime/errors.js';
import { yieldIfDue } from '../../runtime/waiting.js';
import type { Piece, ReaderOptions } from '../reader.js';
import { verifyChecksum } from './crc32.js';
import type { OpenImage } from './webp-decode.js';

export type { OpenImage };

/** A piece that decodes to less than this is quicker to decode here than to send to another worker. */
const LARGE_BYTES = 256 << 10;

interface PieceDecoder {
  prepare(): Promise<unknown>;
  decode(bytes: Uint8Array, size: number): Promise<Uint8Array>;
}

function importCodec(name: Piece['codec']): Promise<PieceDecoder> {
  return importFeature<PieceDecoder>(
    name === 'zstd' ? import('../../codecs/zstd-decode.js') : import('./webp-decode.js'),
  );
}

/** Fetches and compiles a codec ahead of its first piece. */
export async function prefetchCodec(name: Piece['codec']): Promise<void> {
  await (await importCodec(name)).prepare();
}

function failIn({ what, path }: Piece, error: unknown): never {
  if (!(error instanceof AssetError)) throw error;
  throw new AssetError(error.code, path, `${what} could not be decoded. ${error.message}`, error);
}

export async function decodeHere(piece: Piece, signal?: AbortSignal): Promise<Uint8Array> {
  const { decode } = await importCodec(piece.codec);
  await yieldIfDue();
  signal?.throwIfAborted();
  if (piece.stored) verifyChecksum(piece.stored, piece.what, piece.path);
  return decode(piece.bytes, piece.size).catch((error) => failIn(piece, error));
}

/** Opens an image that will be read one band at a time. It takes ownership of the piece's bytes. */
export async function openImage(piece: Piece): Promise<OpenImage> {
  const { open } = await importFeature(import('./webp-decode.js'));
  if (piece.stored) verifyChecksum(piece.stored, piece.what, piece.path);
  const image = await open(piece.bytes, piece.size).catch((error) => failIn(piece, error));
  /** Bands are requested ahead, so more requests may arrive after one has failed. */
  let failure: { error: unknown } | undefined;
  return {
    read(length) {
      try {
        if (!failure) return image.read(length);
      } catch (error) {
        failure = { error };
      }
      return failIn(piece, failure.error);
    },
    close() {
      image.close();
      discard(piece.bytes);
    },
  };
}

/** Decodes to exactly `piece.size` bytes, in a new buffer. In a worker, large pieces go to other workers. */
export function decodePiece(piece: Piece, { delegate }: ReaderOptions, signal?: AbortSignal): Promise<Uint8Array> {
  return delegate && piece.size >= LARGE_BYTES ? delegate(piece) : decodeHere(piece, signal);
}
