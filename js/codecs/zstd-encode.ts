import type { WasmFile } from '../runtime/compile.js';
import { AssetError } from '../runtime/errors.js';
import { type Library, startLibrary } from './c-library.js';

/** scripts/lib/zstd.js compiles it. */
const wasm: WasmFile = { file: 'zstd.wasm', url: () => new URL('../wasm/zstd.wasm', import.meta.url) };

/** As zstd.h declares them. */
interface Zstd extends Library {
  ZSTD_compressBound(size: number): number;
  ZSTD_compress(target: number, capacity: number, source: number, size: number, level: number): number;
  ZSTD_isError(result: number): number;
}

/** A frame and its result must fit in a heap of 2 GiB. Ten million splats at degree 3 still make one frame. */
const MAX_FRAME_BYTES = 2 ** 29;

const noMemory = (): never => {
  throw new AssetError('out-of-memory', '', 'There is no memory to compress the splats with zstd.');
};

/** Each frame gets an instance of its own, since a heap never shrinks. */
async function compressFrame(pieces: Uint8Array[], size: number, level: number): Promise<Uint8Array<ArrayBuffer>> {
  const zstd = await startLibrary<Zstd>(wasm);
  const capacity = zstd.ZSTD_compressBound(size);
  const source = zstd.malloc(size + capacity) || noMemory();
  const heap = new Uint8Array(zstd.memory.buffer);
  let target = source;
  for (const piece of pieces.splice(0)) {
    heap.set(piece, target);
    target += piece.length;
  }
  const length = zstd.ZSTD_compress(target, capacity, source, size, level);
  return zstd.ZSTD_isError(length) ? noMemory() : new Uint8Array(zstd.memory.buffer, target, length).slice();
}

/** Compresses the bytes of `pieces` into zstd frames. Empties the array, so that their memory is freed. */
export async function compress(pieces: Uint8Array[], level: number): Promise<Uint8Array<ArrayBuffer>[]> {
  const frames: Uint8Array<ArrayBuffer>[] = [];
  while (pieces.length > 0) {
    let [count, size] = [0, 0];
    while (count < pieces.length && size < MAX_FRAME_BYTES) size += pieces[count++].length;
    frames.push(await compressFrame(pieces.splice(0, count), size, level));
  }
  return frames;
}
