import { AssetError } from '../runtime/errors.js';
import { startJob, type WasmJob, type WasmModule } from '../runtime/wasm.js';

/** Data passes through the heap in pieces of this size, which stay in the processor's cache. */
export const WINDOW_BYTES = 128 << 10;

interface KernelApi {
  HEAPU8: Uint8Array;
  reserve(bytes: number): number;
}

/**
 * A module for synchronous kernels, with three windows in its heap. Nothing awaits while a window holds data, so all
 * assets share them, and an asset needs no clean-up.
 */
export class KernelModule<Api extends KernelApi> {
  job!: WasmJob<Api>;
  input = 0;
  output = 0;
  extra = 0;
  readonly #module: WasmModule<Api>;

  constructor(module: WasmModule<Api>) {
    this.#module = module;
  }

  /** Switches to the module's current instance, so that no asset keeps alive a heap that a large file has grown. */
  async open(): Promise<void> {
    const job = await startJob(this.#module);
    if (job.api === this.job?.api) return;
    const address = job.api.reserve(3 * WINDOW_BYTES);
    if (!address) throw new AssetError('out-of-memory', '', 'There is no memory to read accessors.');
    this.job = job;
    this.input = address;
    this.output = address + WINDOW_BYTES;
    this.extra = address + 2 * WINDOW_BYTES;
  }
}

/** Calls `work` for each run of `count` items that fits a window. */
export function forEachWindow(count: number, bytesEach: number, work: (first: number, end: number) => void): void {
  const step = Math.max(1, Math.floor(WINDOW_BYTES / bytesEach));
  for (let first = 0; first < count; first += step) work(first, Math.min(count, first + step));
}
