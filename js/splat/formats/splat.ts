// .splat: records of 32 bytes, and no header.
import { AssetError, quote } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import type { DotSplatReader } from '../../wasm/splat_readers.js';
import { readersModule } from '../modules.js';
import type { SliceDecoder, SplatReader } from '../reader.js';
import { refuseMisnamed } from './misnamed.js';
import { traitsFromComments } from './ply-comments.js';
import { columnsOf, type ReadersApi, type ReadersJob, readWindows } from './windows.js';

function openRecords(job: ReadersJob): DotSplatReader {
  const file = job.own(new job.api.DotSplatReader());
  check(file.open());
  return file;
}

/** A .splat does not state its length, so only the HTTP response can show that it is incomplete. */
function refusePart(range: string | undefined): void {
  if (range === undefined) return;
  const [, last, total] = /^bytes 0-(\d+)\/(\d+)$/i.exec(range) ?? [];
  if (Number(last) + 1 === Number(total)) return;
  const part = range ? quote(range) : 'an unknown range';
  const message = `The server sent only a part of the .splat (status 206, ${part}). Ask for it without a Range header or, to read just that part, pass the response's body.`;
  throw new AssetError('truncated', '', message);
}

export const sliceDecoder: SliceDecoder<ReadersApi> = {
  module: readersModule,
  open(job) {
    const file = openRecords(job);
    return (columns, range, sink) => readWindows(job, file, columns, range, sink);
  },
};

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job, { type }) {
    if (!type) await refuseMisnamed(input, 'splat');
    refusePart(input.range);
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
      dispatch: (dispatcher) =>
        dispatcher.dispatch({ params: { type: 'splat' }, count, columns: columnsOf(file, [records]) }),
    };
  },
};
