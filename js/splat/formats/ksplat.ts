// .ksplat: headers, then sections of buckets and records.
import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { check } from '../../runtime/wasm.js';
import type { KsplatReader, KsplatSection, SplatSink } from '../../wasm/splat_readers.js';
import type { SplatReader } from '../reader.js';
import { traitsFromComments } from './ply-comments.js';
import { checkEnd } from './trailing-data.js';
import { type ReadersApi, type ReadersJob, readersModule, readWindows } from './windows.js';

const FILE_HEADER_BYTES = 4096;
const SECTION_HEADER_BYTES = 1024;
const LENGTH_BYTES = 4;
const WHAT = 'the sections that the headers declare';

const sectionBytes = (section: KsplatSection): number =>
  section.partialBuckets * LENGTH_BYTES +
  section.bucketCount * section.bucketBytes +
  section.capacity * section.recordBytes;

/** Buckets can be as many as splats, so they are held here and enter the heap a batch at a time. */
async function* readSection(
  input: Input,
  job: ReadersJob,
  file: KsplatReader,
  { count, capacity, bucketCount, fullBuckets, partialBuckets, bucketBytes, recordBytes }: KsplatSection,
  sink: SplatSink,
): AsyncGenerator<void> {
  const path = `byte ${input.offset}`;
  const lengths = await input.take(partialBuckets * LENGTH_BYTES, WHAT);
  const centres = await input.take(bucketCount * bucketBytes, WHAT);
  const batchOf = (bytes: Uint8Array, first: number, stride: number): Uint8Array =>
    bytes.subarray(first * stride, (first + job.api.ksplatBucketBatch) * stride);
  const findCentres = (splats: number): void => {
    for (let assigned = 0; assigned < splats; assigned = file.assignBuckets(assigned, splats)) {
      const bucket = file.bucket();
      if (bucket >= fullBuckets + partialBuckets) {
        throw new AssetError('invalid-data', path, `A section's buckets hold fewer than its ${count} splats.`);
      }
      job.write(file.centresAddress(), batchOf(centres, bucket, bucketBytes));
      job.write(file.lengthsAddress(), batchOf(lengths, Math.max(0, bucket - fullBuckets), LENGTH_BYTES));
    }
  };
  yield* readWindows(job, file, [input], { offset: 0, count }, sink, file.level() > 0 ? findCentres : undefined);
  await input.skip((capacity - count) * recordBytes, WHAT);
}

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job) {
    const file = job.own(new job.api.KsplatReader());
    check(file.open(await input.take(FILE_HEADER_BYTES, 'the header')));
    const sections: KsplatSection[] = [];
    while (sections.length < file.sectionCount()) {
      check(file.addSection(await input.take(SECTION_HEADER_BYTES, 'the section headers')));
      sections.push(file.section(sections.length));
    }
    const count = sections.reduce((sum, section) => sum + section.count, 0);
    const shDegree = sections.reduce((most, section) => Math.max(most, section.shDegree), 0);
    input.context.limit('splats', count, 'The splat count');
    input.expect(
      sections.reduce((sum, section) => sum + sectionBytes(section), 0),
      WHAT,
    );
    return {
      header: { type: 'ksplat', count, shDegree, ...traitsFromComments([]) },
      facts: { version: file.level() },
      async *batches(sink) {
        for (const [index, section] of sections.entries()) {
          check(file.startSection(index));
          yield* readSection(input, job, file, section, sink);
        }
        await checkEnd(input);
      },
    };
  },
};
