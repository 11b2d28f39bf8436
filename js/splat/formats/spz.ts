// SPZ: six arrays, one after another in a gzip stream, or from version 4 on each in a zstd stream of its own.
import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { SNIFF_BYTES, sniff } from '../../runtime/sniff.js';
import { check } from '../../runtime/wasm.js';
import type { SpzHeader, SpzReader } from '../../wasm/splat_readers.js';
import { viewOf } from '../containers/data-view.js';
import { inflating, MAX_DEFLATE_RATIO } from '../containers/inflate.js';
import { decodePiece, prefetchCodec } from '../containers/pieces.js';
import { readersModule } from '../modules.js';
import type { DecodeParams, OpenScene, ReaderOptions, SliceDecoder, SplatReader } from '../reader.js';
import type { Axes } from '../types.js';
import { ANTIALIASED, AXES_EXTENSION, HAS_EXTENSIONS, NAMED_AXES } from './spz-header.js';
import { checkEnd } from './trailing-data.js';
import { columnsOf, type ReadersApi, type ReadersJob, readWindows } from './windows.js';

const [OLD_HEADER_BYTES, HEADER_BYTES, STREAM_ENTRY_BYTES] = [16, 32, 16];
const ARRAY_NAMES = ['positions', 'opacities', 'colours', 'scales', 'rotations', 'SH'];

/** Far more than any writer produces. Without a limit, a malicious run of zeros would read as endless empty records. */
const MAX_EXTENSIONS = 1024;
/** The most that a gzip stream may hold past its declared end. */
const MAX_SURPLUS_BYTES = 1 << 16;
/** The size of a splat in the tight layout, which is the smallest. */
const MIN_RESULT_BYTES = 20;

interface SpzParams extends DecodeParams {
  header: Uint8Array;
}

interface Body {
  axes: Axes | undefined;
  /**
   * One for each of the reader's windows, unless it is not wanted. Called only once the size of the result has been
   * checked: a few bytes can decode to gigabytes.
   */
  arrays(): Promise<(Uint8Array | Input)[]>;
}

/** Reads extension records up to byte `end`, or the end of the data. Only the one that names the axes matters. */
async function readExtensions(data: Input, end = Number.POSITIVE_INFINITY): Promise<Axes | undefined> {
  let axes: Axes | undefined;
  for (let records = 0; data.offset < end && (await data.peek(1)).length > 0; records++) {
    const path = `byte ${data.offset}`;
    const fault = (what: string): AssetError => new AssetError('invalid-data', path, `An SPZ extension ${what}.`);
    if (records === MAX_EXTENSIONS) throw fault(`follows ${records} others, which is too many`);
    const head = viewOf(await data.take(8, 'an extension'));
    const length = head.getUint32(4, true);
    if (data.offset + length > end) throw fault('runs into the table of streams');
    if (head.getUint32(0, true) !== AXES_EXTENSION) {
      await data.skip(length, 'an extension');
      continue;
    }
    if (length !== 4) throw fault(`for the axes has ${length} bytes in place of 4`);
    const code = viewOf(await data.take(4, 'an extension')).getUint32(0, true);
    if (code > NAMED_AXES.length)
      throw fault(`names the coordinate system ${code}, but they end at ${NAMED_AXES.length}`);
    axes = NAMED_AXES[code - 1];
  }
  return axes;
}

/** Reads a file older than version 4. The last array is read as it arrives, unless extensions follow it. */
async function readArrays(data: Input, file: SpzReader, { count, flags }: SpzHeader): Promise<Body> {
  await data.skip(OLD_HEADER_BYTES, 'the header');
  const hasExtensions = (flags & HAS_EXTENSIONS) !== 0;
  const take = async (): ReturnType<Body['arrays']> => {
    const arrays: (Uint8Array | Input)[] = [];
    for (let i = 0; i < file.windowCount(); i++) {
      const isStreamed = i === file.windowCount() - 1 && !hasExtensions;
      arrays.push(isStreamed ? data : await data.take(count * file.stride(i), `the ${ARRAY_NAMES[i]}`));
    }
    return arrays;
  };
  if (!hasExtensions) return { axes: undefined, arrays: take };
  // The axes follow the arrays and are needed first, so the arrays are read now. Check the smallest possible result.
  data.context.limit('outputBytes', count * MIN_RESULT_BYTES, 'The minimum size of the result in bytes');
  const arrays = await take();
  return { axes: await readExtensions(data), arrays: async () => arrays };
}

/** Reads a file of version 4. */
async function readStreams(data: Input, file: SpzReader, header: SpzHeader, options: ReaderOptions): Promise<Body> {
  await data.skip(HEADER_BYTES, 'the header');
  const axes = header.flags & HAS_EXTENSIONS ? await readExtensions(data, header.tableOffset) : undefined;
  await data.skip(header.tableOffset - data.offset, 'the extensions');
  const table = await data.take(header.streamCount * STREAM_ENTRY_BYTES, 'the table of streams');
  check(file.checkStreams(table));
  const sizes = ARRAY_NAMES.slice(0, header.streamCount).map((_, i) =>
    Number(viewOf(table).getBigUint64(i * STREAM_ENTRY_BYTES, true)),
  );
  data.expect(
    sizes.reduce((sum, size) => sum + size, 0),
    'the streams',
  );
  return { axes, arrays: () => decodeStreams(data, file, sizes, options) };
}

/** Each stream is decoded as soon as it has arrived. */
async function decodeStreams(
  data: Input,
  file: SpzReader,
  sizes: number[],
  options: ReaderOptions,
): Promise<Uint8Array[]> {
  const decoding: Promise<Uint8Array>[] = [];
  for (const [i, packedSize] of sizes.entries()) {
    const [what, path] = [`The stream of ${ARRAY_NAMES[i]}`, `byte ${data.offset}`];
    const bytes = await data.take(packedSize, 'the streams');
    if (ARRAY_NAMES[i] === 'SH' && options.maxShDegree === 0) continue;
    const size = file.header().count * file.stride(i);
    decoding.push(decodePiece({ codec: 'zstd', bytes, size, what, path }, options, data.context.signal));
    // It may fail while a later stream is still on its way.
    decoding[i].catch(() => {});
  }
  return Promise.all(decoding);
}

/** Reading to the end also verifies the gzip checksum. */
async function checkInflatedEnd(data: Input, input: Input): Promise<void> {
  const surplus = (await data.peek(MAX_SURPLUS_BYTES + 1)).length;
  if (surplus === 0) return;
  const path = `byte ${data.offset}`;
  const message = `The gzip stream goes on past the ${data.offset} bytes that its SPZ header declares.`;
  if (surplus > MAX_SURPLUS_BYTES) throw new AssetError('invalid-data', path, message);
  input.context.warn({ code: 'trailing-data', path, message });
}

/** Reads the header into `file`, and returns the input that it came from: `input` itself, or its inflated content. */
export async function startSpz(input: Input, job: ReadersJob, file: SpzReader): Promise<Input> {
  const isGzip = sniff(await input.peek(SNIFF_BYTES)) === 'gzip';
  const data = isGzip ? inflating(input, 'gzip', 'The file') : input;
  if (isGzip) job.own({ delete: () => data.close() });
  const head = await data.peek(HEADER_BYTES);
  if (isGzip && (head.length === 0 || sniff(head) !== 'spz')) {
    throw new AssetError('unknown-type', '', 'The file is gzip, but holds no SPZ. Decompress it first.');
  }
  check(file.open(head));
  return data;
}

export async function openSpz(
  input: Input,
  job: ReadersJob,
  file: SpzReader,
  options: ReaderOptions,
): Promise<OpenScene> {
  const data = await startSpz(input, job, file);
  const params: SpzParams = { type: 'spz', header: (await data.peek(HEADER_BYTES)).slice() };
  const header = file.header();
  const { version, count, shDegree } = header;
  input.context.limit('splats', count, 'The splat count');

  let size = OLD_HEADER_BYTES;
  for (let i = 0; version < 4 && i < file.windowCount(); i++) size += count * file.stride(i);
  data.expect(size, `the ${count} splats that the header declares`);
  if (input.length !== undefined && size > input.length * MAX_DEFLATE_RATIO) {
    const message = `The header declares ${count} splats, which ${input.length} bytes of gzip cannot hold. The file may be cut short.`;
    throw new AssetError('truncated', `byte ${input.length}`, message);
  }

  const body = await (version < 4 ? readArrays(data, file, header) : readStreams(data, file, header, options));
  const antialiased = (header.flags & ANTIALIASED) !== 0;
  const axes = body.axes ?? 'RUB';
  const finish = () => (data === input ? checkEnd(input) : checkInflatedEnd(data, input));
  return {
    header: { type: 'spz', count, shDegree, axes, antialiased, colorSpace: 'srgb', metadata: { comments: [] } },
    facts: { version, hasAxesRecord: Boolean(body.axes) },
    async *batches(sink) {
      yield* readWindows(job, file, await body.arrays(), { offset: 0, count }, sink);
      await finish();
    },
    async dispatch(dispatcher) {
      await dispatcher.dispatch({ params, count, columns: columnsOf(file, await body.arrays()) });
      await finish();
    },
  };
}

export const sliceDecoder: SliceDecoder<ReadersApi, SpzParams> = {
  module: readersModule,
  open(job, { header }) {
    const file = job.own(new job.api.SpzReader());
    check(file.open(header));
    return (columns, range, sink) => readWindows(job, file, columns, range, sink);
  },
};

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  prefetch: (signature) => (signature === 'gzip' ? undefined : prefetchCodec('zstd')),
  open: (input, job, options) => openSpz(input, job, job.own(new job.api.SpzReader()), options),
};
