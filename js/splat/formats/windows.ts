// Copies the arrays of every type but PLY into the heap, through fixed windows.
import type { Input } from '../../runtime/input.js';
import type { WasmJob } from '../../runtime/wasm.js';
import type { MainModule, SplatSink, WindowedReader } from '../../wasm/splat_readers.js';
import type { Column, OpenScene, SplatRun } from '../reader.js';

export type ReadersApi = MainModule;
export type ReadersJob = WasmJob<ReadersApi>;

/**
 * Commits a range of splats, batch by batch. `arrays` has the bytes for each of the reader's windows, or an input that
 * stands at the range's first splat. `prepare` may fill further windows before each batch is read.
 */
export async function* readWindows(
  job: ReadersJob,
  reader: WindowedReader,
  arrays: readonly (Uint8Array | Input)[],
  { offset, count }: SplatRun,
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

/** Describes the same arrays as columns, for a dispatcher. */
export const columnsOf = (reader: WindowedReader, arrays: readonly (Uint8Array | Input)[]): Column[] =>
  arrays.map((bytes, i) => ({ bytes, rowBytes: reader.stride(i) }));

/** Each section costs a message and a reader in each worker, which pays off only for at least this many splats. */
const MIN_MEAN_SECTION = 1 << 15;

/** Returns `dispatch`, or `undefined` if the scene's sections are too small to be worth it. */
export const worthDispatching = (
  count: number,
  sections: number,
  dispatch: OpenScene['dispatch'],
): OpenScene['dispatch'] => (count >= sections * MIN_MEAN_SECTION ? dispatch : undefined);
