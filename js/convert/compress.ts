// The codecs of `Codec` in src/scene/host.hpp.
import { importFeature } from '../runtime/compile.js';
import { concatenate } from '../runtime/input.js';
import { Kind } from '../wasm/scene/host.js';
import type { Bytes } from './caller.js';

/** Empties `pieces` as it goes, so that their memory is freed. */
async function deflate(format: CompressionFormat, pieces: Bytes[], onDone: (done: number) => void): Promise<Bytes[]> {
  const total = pieces.reduce((sum, { length }) => sum + length, 0);
  const { readable, writable } = new CompressionStream(format);
  const writer = writable.getWriter();
  // Node's stream would buffer everything piped to it at once, which would hide its progress.
  const feed = async (): Promise<void> => {
    let taken = 0;
    pieces.reverse();
    for (let piece = pieces.pop(); piece; piece = pieces.pop()) {
      await writer.write(piece);
      taken += piece.length;
      onDone(taken / total);
    }
    await writer.close();
  };
  const feeding = feed().catch((reason) => writer.abort(reason));
  const bytes = new Uint8Array(await new Response(readable).arrayBuffer());
  await feeding;
  // Byte 9 of a gzip stream names the operating system. Writing 255 ("unknown") gives the same bytes everywhere.
  if (format === 'gzip') bytes[9] = 255;
  return [bytes];
}

/** `onDone` reports progress, and may throw to cancel the work. */
export async function compress(
  kind: number,
  setting: number,
  pieces: Bytes[],
  onDone: (done: number) => void,
): Promise<Bytes[]> {
  if (kind === Kind.gzip || kind === Kind.zlib) return deflate(kind === Kind.gzip ? 'gzip' : 'deflate', pieces, onDone);
  if (kind === Kind.zstd) return (await importFeature(import('../codecs/zstd-encode.js'))).compress(pieces, setting);
  const { encode } = await importFeature(import('../codecs/webp-encode.js'));
  return [await encode(concatenate(pieces.splice(0)), setting, kind === Kind.losslessWebp)];
}
