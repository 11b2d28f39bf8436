// .splat: records of 32 bytes, and no header.
import { AssetError } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import type { DotSplatReader } from '../../wasm/splat_readers.js';
import { readersModule } from '../modules.js';
import type { Slicer, SplatReader } from '../reader.js';
import { traitsFromComments } from './ply-comments.js';
import { columnsOf, type ReadersApi, type ReadersJob, readWindows } from './windows.js';

function openRecords(job: ReadersJob): DotSplatReader {
  const file = job.own(new job.api.DotSplatReader());
  check(file.open());
  return file;
}

export const slicer: Slicer<ReadersApi> = {
  module: readersModule,
  open(job) {
    const file = openRecords(job);
    return (columns, range, sink) => readWindows(job, file, columns, range, sink);
  },
};

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job) {
    const file = openRecords(job);
    const recordBytes = file.stride(0);
    const limit = (size: number): void =>
      input.context.limit('splats', Math.floor(size / recordBytes), 'The splat count');
    // Only the length gives the count, so a stream without one has to arrive whole.
    const records = input.length === undefined ? await input.rest(limit) : input;
    const size = records.length ?? 0;
    if (size % recordBytes !== 0) {
      const message = `A .splat is records of ${recordBytes} bytes, but the file has ${size}. It may be cut short, or of another type.`;
      throw new AssetError('truncated', `byte ${size}`, message);
    }
    const count = size / recordBytes;
    return {
      header: { type: 'splat', count, shDegree: 0, ...traitsFromComments([]) },
      batches: (sink) => readWindows(job, file, [records], { offset: 0, count }, sink),
      deal: (dealer) => dealer.deal({ recipe: { type: 'splat' }, count, columns: columnsOf(file, [records]) }),
    };
  },
};
