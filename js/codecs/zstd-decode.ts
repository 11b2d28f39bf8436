import { compile, type WasmFile } from '../runtime/compile.js';
import { AssetError, allocate } from '../runtime/errors.js';
import { type Library, startLibrary } from './c-library.js';

/** scripts/lib/zstd.js compiles it. */
const wasm: WasmFile = {
  file: 'zstd_decoder.wasm',
  url: () => new URL('../wasm/zstd_decoder.wasm', import.meta.url),
};

/** As zstd.h declares them. */
interface Zstd extends Library {
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Negative for an error, zero at the end of a frame, and otherwise how many bytes it wants next. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

/** Room for a block and the header of the next. zstd copies more slowly to an address that is not aligned. */
const CHUNK_BYTES = (128 << 10) + 16;
/** A heap never shrinks, and the history of a large frame can take up to 128 MiB of it. */
const RETIRE_BYTES = 24 << 20;

/** From zstd_errors.h, negated as the library returns them. */
const [WINDOW_TOO_LARGE, CORRUPT, NO_MEMORY] = [-16, -20, -64];
/** The length of a frame's header up to and including the Window_Descriptor. */
const FRAME_START_BYTES = 6;
const SINGLE_SEGMENT = 0x20;

let instance: Promise<Zstd> | undefined;

export function prepare(): Promise<WebAssembly.Module> {
  return compile(wasm);
}

async function start(): Promise<Zstd> {
  try {
    return await startLibrary<Zstd>(wasm);
  } catch (error) {
    instance = undefined;
    throw error;
  }
}

/**
 * Returns the first bytes of a frame, rewritten to request no larger a window than `size` bytes need, because zstd
 * allocates whatever a frame requests. Returns `undefined` if the frame declares more content than `size`.
 */
function frameStart(frame: Uint8Array, size: number): Uint8Array | undefined {
  const start = Uint8Array.from(frame.subarray(0, FRAME_START_BYTES));
  const [magic, , , , flags] = start;
  // A skippable frame has no history.
  if (magic !== 0x28) return start;
  if (!(flags & SINGLE_SEGMENT)) {
    // A window under 128 KiB would also bound the size of a block.
    start[5] = Math.min(start[5], (Math.max(17, Math.ceil(Math.log2(size))) - 10) << 3);
    return start;
  }
  // The history is the content, whose size follows the dictionary's id.
  const content = frame.subarray(5 + ((1 << (flags & 3)) >> 1)).subarray(0, 1 << (flags >> 6));
  return content.reduceRight((sum, byte) => 256 * sum + byte, 0) <= size ? start : undefined;
}

/** `scratch` has the input's and the output's (address, size, position), then a chunk for each. Zero for success. */
function pump(zstd: Zstd, context: number, scratch: number, packed: Uint8Array, out: Uint8Array): number {
  const [from, to] = [scratch + 24, scratch + 24 + CHUNK_BYTES];
  const cursors = (): Uint32Array => new Uint32Array(zstd.memory.buffer, scratch, 6);
  let written = 0;
  let wanted = 0;
  // zstd leaves a frame's last byte unread until all of its output has been taken.
  for (let read = 0; read < packed.length; read += cursors()[2]) {
    const rest = packed.subarray(read);
    const chunk = wanted > 0 ? rest.subarray(0, Math.min(wanted, CHUNK_BYTES)) : frameStart(rest, out.length);
    if (!chunk) return CORRUPT;
    new Uint8Array(zstd.memory.buffer).set(chunk, from);
    cursors().set([from, chunk.length, 0, to, CHUNK_BYTES, 0]);
    wanted = zstd.ZSTD_decompressStream(context, scratch + 12, scratch);
    if (wanted < 0) return wanted;
    const made = cursors()[5];
    if (written + made > out.length) return CORRUPT;
    out.set(new Uint8Array(zstd.memory.buffer, to, made), written);
    written += made;
  }
  return wanted === 0 && written === out.length ? 0 : CORRUPT;
}

/** Decodes zstd frames, ignoring skippable ones. Fails as early as possible unless they decode to `size` bytes. */
export async function decode(packed: Uint8Array, size: number): Promise<Uint8Array> {
  instance ??= start();
  const zstd = await instance;
  const out = allocate(Uint8Array, size);
  const context = zstd.ZSTD_createDCtx();
  const scratch = zstd.malloc(24 + 2 * CHUNK_BYTES);
  const outcome = context && scratch ? pump(zstd, context, scratch, packed, out) : NO_MEMORY;
  zstd.free(scratch);
  zstd.ZSTD_freeDCtx(context);
  if (zstd.memory.buffer.byteLength > RETIRE_BYTES) instance = undefined;
  if (outcome === 0) return out;
  if (outcome === NO_MEMORY) throw new AssetError('out-of-memory', '', "There is no memory for zstd's history.");
  if (outcome === WINDOW_TOO_LARGE) {
    throw new AssetError('unsupported-feature', '', 'Its zstd window is over 128 MiB. Compress it with a smaller one.');
  }
  throw new AssetError('decode-failed', '', `It is not zstd of the ${size} bytes that the header declares.`);
}
