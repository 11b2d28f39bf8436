// .ksplat: headers, then sections of buckets and records.
import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { check } from '../../runtime/wasm.js';
import type { KsplatReader, KsplatSection } from '../../wasm/splat_readers.js';
import { readersModule } from '../modules.js';
import type { DecodeParams, ReadSlice, SliceDecoder, SplatReader } from '../reader.js';
import { refuseMisnamed } from './misnamed.js';
import { traitsFromComments } from './ply-comments.js';
import { checkEnd } from './trailing-data.js';
import { type ReadersApi, type ReadersJob, readWindows, worthDispatching } from './windows.js';

const FILE_HEADER_BYTES = 4096;
const SECTION_HEADER_BYTES = 1024;
const LENGTH_BYTES = 4;
const WHAT = 'the sections that the headers declare';

const sectionBytes = (section: KsplatSection): number =>
  section.partialBuckets * LENGTH_BYTES +
  section.bucketCount * section.bucketBytes +
  section.capacity * section.recordBytes;

/** Everything about a section except its records. */
interface KsplatParams extends DecodeParams {
  /** The file's header, then each section's. */
  headers: Uint8Array[];
  index: number;
  lengths: Uint8Array;
  centres: Uint8Array;
  path: string;
}

/** Buckets can be as many as splats, so they are held here and enter the heap a batch at a time. */
function startSection(job: ReadersJob, file: KsplatReader, { index, lengths, centres, path }: KsplatParams): ReadSlice {
  check(file.startSection(index));
  const { count, fullBuckets, partialBuckets, bucketBytes } = file.section(index);
  const batchOf = (bytes: Uint8Array, first: number, stride: number): Uint8Array =>
    bytes.subarray(first * stride, (first + job.api.ksplatBucketBatch) * stride);
  let passed = 0;
  const findCentres = (splats: number): void => {
    passed += splats;
    if (file.level() === 0) return;
    for (let assigned = 0; assigned < splats; assigned = file.assignBuckets(assigned, splats)) {
      const bucket = file.bucket();
      if (bucket >= fullBuckets + partialBuckets) {
        throw new AssetError('invalid-data', path, `A section's buckets hold fewer than its ${count} splats.`);
      }
      job.write(file.centresAddress(), batchOf(centres, bucket, bucketBytes));
      job.write(file.lengthsAddress(), batchOf(lengths, Math.max(0, bucket - fullBuckets), LENGTH_BYTES));
    }
  };
  return (columns, range, sink) => {
    // Skip the buckets of the slices that went to other workers.
    while (passed < range.offset) findCentres(Math.min(job.api.batchSplats, range.offset - passed));
    return readWindows(job, file, columns, range, sink, findCentres);
  };
}

/** Yields when the input is at each section's records, which the caller must consume. */
async function* eachSection(input: Input, headers: Uint8Array[], sections: KsplatSection[]) {
  for (const [index, section] of sections.entries()) {
    const path = `byte ${input.offset}`;
    const lengths = await input.take(section.partialBuckets * LENGTH_BYTES, WHAT);
    const centres = await input.take(section.bucketCount * section.bucketBytes, WHAT);
    const params: KsplatParams = { type: 'ksplat', headers, index, lengths, centres, path };
    yield { ...section, params };
    await input.skip((section.capacity - section.count) * section.recordBytes, WHAT);
  }
  await checkEnd(input);
}

export const sliceDecoder: SliceDecoder<ReadersApi, KsplatParams> = {
  module: readersModule,
  open(job, params) {
    const file = job.own(new job.api.KsplatReader());
    check(file.open(params.headers[0]));
    for (const header of params.headers.slice(1)) check(file.addSection(header));
    return startSection(job, file, params);
  },
};

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job, { type }) {
    if (!type) await refuseMisnamed(input, 'ksplat');
    const file = job.own(new job.api.KsplatReader());
    const headers = [await input.take(FILE_HEADER_BYTES, 'the header')];
    check(file.open(headers[0]));
    const sections: KsplatSection[] = [];
    while (sections.length < file.sectionCount()) {
      const header = await input.take(SECTION_HEADER_BYTES, 'the section headers');
      check(file.addSection(header));
      headers.push(header);
      sections.push(file.section(sections.length));
    }
    const count = sections.reduce((sum, section) => sum + section.count, 0);
    const shDegree = sections.reduce((max, section) => Math.max(max, section.shDegree), 0);
    input.context.limit('splats', count, 'The splat count');
    input.expect(
      sections.reduce((sum, section) => sum + sectionBytes(section), 0),
      WHAT,
    );
    return {
      header: { type: 'ksplat', count, shDegree, ...traitsFromComments([]) },
      facts: { version: file.level() },
      async *batches(sink) {
        for await (const { params, count } of eachSection(input, headers, sections)) {
          yield* startSection(job, file, params)([input], { offset: 0, count }, sink);
        }
      },
      dispatch: worthDispatching(count, sections.length, async (dispatcher) => {
        for await (const { params, count, recordBytes } of eachSection(input, headers, sections)) {
          await dispatcher.dispatch({ params, count, columns: [{ bytes: input, rowBytes: recordBytes }] });
        }
      }),
    };
  },
};
