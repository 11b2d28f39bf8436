// The module that reads every type but PLY, and the way that a file's arrays enter it.
import type { Input } from '../../runtime/input.js';
import type { WasmJob, WasmModule } from '../../runtime/wasm.js';
import type { MainModule, SplatSink, WindowedReader } from '../../wasm/splat_readers.js';

export type ReadersApi = MainModule;
export type ReadersJob = WasmJob<ReadersApi>;

export const readersModule: WasmModule<ReadersApi> = {
  file: 'splat_readers.wasm',
  url: () => new URL('../../wasm/splat_readers.wasm', import.meta.url),
  glue: () => import('../../wasm/splat_readers.js'),
};

/** `count` splats from splat `offset` on. */
export interface Run {
  offset: number;
  count: number;
}

/**
 * Commits a run of splats, batch by batch. `arrays` has the bytes for each of the reader's windows; the last may be an
 * input that stands at the run's first splat. `prepare` may fill further windows before each batch is read.
 */
export async function* readWindows(
  job: ReadersJob,
  reader: WindowedReader,
  arrays: readonly (Uint8Array | Input)[],
  { offset, count }: Run,
  sink: SplatSink,
  prepare?: (splats: number) => void,
): AsyncGenerator<void> {
  const windows = arrays.map((array, i) => ({ array, address: reader.windowAddress(i), stride: reader.stride(i) }));
  for (let first = offset; first < offset + count; first += job.api.batchSplats) {
    const splats = Math.min(job.api.batchSplats, offset + count - first);
    for (const { array, address, stride } of windows) {
      if ('subarray' in array) job.write(address, array.subarray(first * stride, (first + splats) * stride));
      else await array.feed(splats * stride, 'the splats', (bytes, at) => job.write(address + at, bytes));
    }
    prepare?.(splats);
    yield reader.read(splats, sink);
  }
}
