// We take only the module from zstddec. Its own functions share one heap that grows with the data and is never released,
// do not notice errors, and cannot stop at a size.
import wasm from 'zstddec/zstd_decoder.wasm';
import { compile } from '../runtime/compile.js';
import { AssetError, allocate } from '../runtime/errors.js';

interface Zstd {
  memory: WebAssembly.Memory;
  malloc(bytes: number): number;
  free(address: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Negative for an error, and zero at the end of a frame. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

/** The most that a block holds, packed or not. */
const WINDOW_BYTES = 128 << 10;
/** A heap never shrinks, and a frame's history can take up to 128 MiB of it. */
const RETIRE_BYTES = 24 << 20;

let instance: Promise<Zstd> | undefined;

async function start(): Promise<Zstd> {
  try {
    const imports = { env: { emscripten_notify_memory_growth() {} } };
    return (await WebAssembly.instantiate(await compile(wasm), imports)).exports as unknown as Zstd;
  } catch (error) {
    instance = undefined;
    throw error;
  }
}

/** `scratch` has two windows, then the input's and the output's (address, size, position). */
function pump(zstd: Zstd, context: number, scratch: number, packed: Uint8Array, out: Uint8Array): boolean {
  const [from, to, cursors] = [scratch, scratch + WINDOW_BYTES, scratch + 2 * WINDOW_BYTES];
  const words = (): Uint32Array => new Uint32Array(zstd.memory.buffer, cursors, 6);
  let written = 0;
  let state = 1;
  for (let read = 0; read < packed.length; read += WINDOW_BYTES) {
    const chunk = packed.subarray(read, read + WINDOW_BYTES);
    new Uint8Array(zstd.memory.buffer).set(chunk, from);
    words().set([from, chunk.length, 0]);
    // zstd leaves a frame's last byte unread until all of its output has been taken.
    while (words()[2] < chunk.length) {
      words().set([to, WINDOW_BYTES, 0], 3);
      state = zstd.ZSTD_decompressStream(context, cursors + 12, cursors);
      const made = words()[5];
      if (state < 0 || written + made > out.length) return false;
      out.set(new Uint8Array(zstd.memory.buffer, to, made), written);
      written += made;
    }
  }
  return state === 0 && written === out.length;
}

/** Decodes zstd frames, stepping over skippable ones. Fails, as soon as that shows, unless they give `size` bytes. */
export async function decode(packed: Uint8Array, size: number): Promise<Uint8Array> {
  instance ??= start();
  const zstd = await instance;
  const out = allocate(Uint8Array, size);
  const context = zstd.ZSTD_createDCtx();
  const scratch = zstd.malloc(2 * WINDOW_BYTES + 24);
  const isWhole = pump(zstd, context, scratch, packed, out);
  zstd.free(scratch);
  zstd.ZSTD_freeDCtx(context);
  if (zstd.memory.buffer.byteLength > RETIRE_BYTES) instance = undefined;
  if (isWhole) return out;
  throw new AssetError('decode-failed', '', `It is not zstd of the ${size} bytes that the header declares.`);
}
