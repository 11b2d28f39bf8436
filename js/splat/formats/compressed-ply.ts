import type { Input } from '../../runtime/input.js';
import { check, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule, PlyFile, SplatSink } from '../../wasm/splat.js';
import type { DecodeParams, OpenScene, SliceDecoder } from '../reader.js';
import { splatModule } from '../splat-module.js';
import { checkEnd } from './trailing-data.js';

/** How many splats one row covers in each of the reader's tables: chunks, vertices and SH. */
const SPLATS_PER_ROW = [256, 1, 1];

const WHAT = 'the rows that the header declares';

/** All that a reader must know before it is given rows. */
export interface PlyHeader {
  header: Uint8Array;
  /** For a point cloud: the logarithm of the size of its splats. */
  pointLogScale?: number;
}

export interface PlyParams extends DecodeParams, PlyHeader {
  isLinear?: boolean;
}

interface Table {
  /** The index of the reader's table, or -1 for an element that holds no splats. */
  table: number;
  rowBytes: number;
  rowSplats: number;
}

export function openPly(job: WasmJob<MainModule>, { header, pointLogScale = 0 }: PlyHeader): PlyFile {
  const file = job.own(new job.api.PlyFile());
  check(file.open(header, pointLogScale));
  return file;
}

const elementsOf = (file: PlyFile): (Table & { size: number })[] =>
  Array.from({ length: file.elementCount() }, (_, i) => {
    const [table, rowBytes] = [file.elementTable(i), file.elementRowBytes(i)];
    return { table, rowBytes, rowSplats: SPLATS_PER_ROW[table], size: rowBytes * file.elementRows(i) };
  });

const bytesBefore = ({ table, rowBytes, rowSplats }: Table, splat: number): number =>
  table < 0 ? 0 : Math.ceil(splat / rowSplats) * rowBytes;

async function* readTables(
  job: WasmJob<MainModule>,
  file: PlyFile,
  tables: (Table & { bytes: Uint8Array | Input })[],
  count: number,
  sink: SplatSink,
): AsyncGenerator<void> {
  for (let first = 0; first < count; first += job.api.batchSplats) {
    const stop = Math.min(count, first + job.api.batchSplats);
    for (const table of tables) {
      const [address, from, to] = [file.tableAddress(table.table), bytesBefore(table, first), bytesBefore(table, stop)];
      if ('subarray' in table.bytes) job.write(address, table.bytes.subarray(from, to));
      else await table.bytes.feed(to - from, WHAT, (bytes, at) => job.write(address + at, bytes));
    }
    yield file.readCompressed(stop - first, sink);
  }
}

export function compressedBody(
  input: Input,
  job: WasmJob<MainModule>,
  file: PlyFile,
  head: PlyHeader,
): Pick<OpenScene, 'batches' | 'dispatch'> {
  const elements = elementsOf(file);
  const end = input.offset + elements.reduce((sum, { size }) => sum + size, 0);
  input.expect(end - input.offset, WHAT);
  const count = file.count();

  /** Decoding a splat needs a row of each table, so the tables before the file's last are buffered outside the heap. */
  async function reachLastTable(): Promise<Parameters<typeof readTables>[2]> {
    const last = elements.findLastIndex(({ table }) => table >= 0);
    const tables = [];
    for (const element of elements.slice(0, last)) {
      const bytes = await input.take(bytesBefore(element, count), WHAT);
      await input.skip(element.size - bytes.length, WHAT);
      if (element.table >= 0) tables.push({ ...element, bytes });
    }
    return [...tables, { ...elements[last], bytes: input }];
  }
  async function finish(): Promise<void> {
    await input.skip(end - input.offset, WHAT);
    await checkEnd(input);
  }
  return {
    async *batches(sink) {
      yield* readTables(job, file, await reachLastTable(), count, sink);
      await finish();
    },
    async dispatch(dispatcher) {
      const params: PlyParams = { type: 'compressed-ply', ...head };
      await dispatcher.dispatch({ params, count, columns: await reachLastTable() });
      await finish();
    },
  };
}

export const sliceDecoder: SliceDecoder<MainModule, PlyParams> = {
  module: splatModule,
  open(job, params) {
    const file = openPly(job, params);
    const tables = elementsOf(file).filter(({ table }) => table >= 0);
    return (columns, { count }, sink) => {
      const filled = tables.map((table, i) => ({ ...table, bytes: columns[i] }));
      return readTables(job, file, filled, count, sink);
    };
  },
};
