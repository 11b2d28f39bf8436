import type { Input } from '../../runtime/input.js';
import type { WasmJob } from '../../runtime/wasm.js';
import type { MainModule, PlyFile } from '../../wasm/splat.js';
import type { OpenScene } from '../reader.js';
import { checkEnd } from './trailing-data.js';

/** Splats in a row of each of the reader's tables: chunks, vertices and SH. */
const SPLATS_PER_ROW = [256, 1, 1];

const WHAT = 'the rows that the header declares';

/** A splat needs a row of each table, so all but the file's last are held here, outside the heap. */
export function compressedBatches(input: Input, job: WasmJob<MainModule>, file: PlyFile): OpenScene['batches'] {
  const elements = Array.from({ length: file.elementCount() }, (_, i) => {
    const rowBytes = file.elementRowBytes(i);
    return { table: file.elementTable(i), rowBytes, bytes: rowBytes * file.elementRows(i) };
  });
  const end = input.offset + elements.reduce((sum, { bytes }) => sum + bytes, 0);
  input.expect(end - input.offset, WHAT);
  const count = file.count();
  const last = elements.findLastIndex(({ table }) => table >= 0);

  return async function* (sink) {
    const tables: { address: number; bytesBefore(splat: number): number; held: Uint8Array | undefined }[] = [];
    for (const [i, { table, rowBytes, bytes }] of elements.slice(0, last + 1).entries()) {
      const bytesBefore = (splat: number): number =>
        table < 0 ? 0 : Math.ceil(splat / SPLATS_PER_ROW[table]) * rowBytes;
      const held = i < last ? await input.take(bytesBefore(count), WHAT) : undefined;
      if (held) await input.skip(bytes - held.length, WHAT);
      if (table >= 0) tables.push({ address: file.tableAddress(table), bytesBefore, held });
    }
    for (let first = 0; first < count; first += job.api.batchSplats) {
      const stop = Math.min(count, first + job.api.batchSplats);
      for (const { address, bytesBefore, held } of tables) {
        const [from, to] = [bytesBefore(first), bytesBefore(stop)];
        if (held) job.write(address, held.subarray(from, to));
        else await input.feed(to - from, WHAT, (bytes, at) => job.write(address + at, bytes));
      }
      yield file.readCompressed(stop - first, sink);
    }
    await input.skip(end - input.offset, WHAT);
    await checkEnd(input);
  };
}
