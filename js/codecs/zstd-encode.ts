// The package's own glue keeps one instance for ever, fetches its own file and copies its input twice, so its module is
// driven from here. The path starts at build/js/codecs, where this file is bundled: the package does not export it.
import wasm from '../../../node_modules/@bokuweb/zstd-wasm/dist/web/zstd.wasm';
import { compile } from '../runtime/compile.js';
import { AssetError } from '../runtime/errors.js';

/** A frame and its result must fit in a heap of 2 GiB. Ten million splats at degree 3 still make one frame. */
const MOST_FRAME_BYTES = 2 ** 29;
const PAGE_BYTES = 65536;

/** By the minified names of release 0.0.27, which package.json pins. */
interface Exports {
  f: WebAssembly.Memory;
  /** The static constructors. */
  g(): void;
  /** ZSTD_isError */
  h(result: number): number;
  /** ZSTD_compressBound */
  i(size: number): number;
  /** ZSTD_compress */
  m(target: number, capacity: number, source: number, size: number, level: number): number;
  /** malloc */
  s(size: number): number;
}

const noMemory = (): never => {
  throw new AssetError('out-of-memory', '', 'There is no memory to compress the splats with zstd.');
};

async function compressFrame(pieces: Uint8Array[], size: number, level: number): Promise<Uint8Array<ArrayBuffer>> {
  const growHeap = (wanted: number): number => {
    try {
      return memory.grow(Math.ceil(((wanted >>> 0) - memory.buffer.byteLength) / PAGE_BYTES));
    } catch {
      return noMemory();
    }
  };
  // The other imports serve only an abort.
  const imports = { a: { a: noMemory, b: noMemory, c: noMemory, d: noMemory, e: growHeap } };
  const { exports } = await WebAssembly.instantiate(await compile(wasm), imports);
  const { f: memory, g: start, h: isError, i: boundOf, m: compressInto, s: malloc } = exports as unknown as Exports;
  start();
  const capacity = boundOf(size);
  const source = malloc(size + capacity) || noMemory();
  const heap = new Uint8Array(memory.buffer);
  let target = source;
  for (const piece of pieces.splice(0)) {
    heap.set(piece, target);
    target += piece.length;
  }
  const length = compressInto(target, capacity, source, size, level);
  return isError(length) ? noMemory() : new Uint8Array(memory.buffer, target, length).slice();
}

/** Compresses the bytes of `pieces` into zstd frames. Empties the array, so that their memory is freed. */
export async function compress(pieces: Uint8Array[], level: number): Promise<Uint8Array<ArrayBuffer>[]> {
  const frames: Uint8Array<ArrayBuffer>[] = [];
  while (pieces.length > 0) {
    let [count, size] = [0, 0];
    while (count < pieces.length && size < MOST_FRAME_BYTES) size += pieces[count++].length;
    frames.push(await compressFrame(pieces.splice(0, count), size, level));
  }
  return frames;
}
