import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import { NOTICEABLE_DISTANCE } from '../edit/drift.js';
import { readBounds } from '../edit/module.js';
import type { Scene } from '../edit/scene.js';
import { ANTIALIASED, AXES_EXTENSION, HAS_EXTENSIONS, NAMED_AXES } from '../formats/spz-header.js';
import { shValues } from '../planes.js';
import { type Chunk, packFields, takeBytes } from './bytes.js';
import { expectBoolean, expectWhole, type MakeWriter, nonZeroCount, type Writing } from './writer.js';

const name = 'SPZ';
const MAGIC = 0x5053474e;
/** A position until the scene's bounds are known, and then in the file. */
const [CENTRE_BYTES, POSITION_BYTES] = [16, 9];
/** The reference writer's 12 saves a tenth of the bytes, in many times the time. */
const ZSTD_LEVEL = 3;

/** The file's arrays, each in pieces. They are held outside the heap until the last splat has been seen. */
async function encodeArrays(
  writing: Writing,
  shBits: number | undefined,
): Promise<{ arrays: Chunk[][]; bits: number }> {
  const { scene, encoder } = writing;
  const { job } = scene;
  const strides = [CENTRE_BYTES, 1, 3, 3, 4, shValues(scene.shDegree)].filter((stride) => stride > 0);
  const arrays = strides.map((): Chunk[] => []);
  for await (const count of scene.batches()) {
    job.api.spzArrays(encoder, shBits ?? 5, shBits ?? 4);
    strides.forEach((stride, i) => {
      arrays[i].push(new Uint8Array(job.copy(job.api.spzArrayAddress(encoder, i), count * stride)));
    });
  }
  nonZeroCount(scene, name);

  const { min, max } = readBounds(job, encoder.boundsAddress());
  const bits = job.api.spzFractionalBits(Math.max(...[...min, ...max].map(Math.abs)));
  arrays[0] = arrays[0].map((centres) => {
    const count = centres.length / CENTRE_BYTES;
    job.write(encoder.bytesAddress(), centres);
    job.api.spzPositions(encoder, count, bits);
    return takeBytes(writing, count * POSITION_BYTES);
  });
  return { arrays, bits };
}

/** A file in the usual axes has no record, since readers older than the extension may refuse one. */
function extensionRecords({ traits: { axes } }: Scene): Chunk {
  const code = NAMED_AXES.indexOf(axes) + 1;
  if (axes === 'RUB' || code === 0) return new Uint8Array();
  return packFields(12, [
    [0, AXES_EXTENSION],
    [4, 4],
    [8, code],
  ]);
}

function header(scene: Scene, version: number, bits: number, streams: number, records: Chunk): Chunk {
  const flags = (scene.traits.antialiased ? ANTIALIASED : 0) | (records.length > 0 ? HAS_EXTENSIONS : 0);
  return packFields(32, [
    [0, MAGIC],
    [4, version],
    [8, scene.count ?? 0],
    [12, scene.shDegree, 'Uint8'],
    [13, bits, 'Uint8'],
    [14, flags, 'Uint8'],
    [15, streams, 'Uint8'],
    [16, 32 + records.length],
  ]).subarray(0, version === 4 ? 32 : 16);
}

const sizeOf = (chunks: Chunk[]): number => chunks.reduce((sum, chunk) => sum + chunk.length, 0);

/** Empties `chunks` as it goes, so that their memory is freed. */
async function* gzip(scene: Scene, chunks: Chunk[]): AsyncGenerator<Chunk> {
  const total = sizeOf(chunks);
  let taken = 0;
  chunks.reverse();
  const { readable, writable } = new CompressionStream('gzip');
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  // Node's stream would take all that is piped to it at once, and so hide its progress.
  const feed = async (): Promise<void> => {
    for (let chunk = chunks.pop(); chunk; chunk = chunks.pop()) {
      await writer.write(chunk);
      taken += chunk.length;
    }
    await writer.close();
  };
  // The reader hears of any failure.
  feed().catch(() => {});
  try {
    for (let read = await reader.read(), at = 0; !read.done; at += read.value.length, read = await reader.read()) {
      const chunk = new Uint8Array(read.value);
      // Byte 9 names the operating system. 255 is "unknown", and the same everywhere.
      if (at <= 9 && at + chunk.length > 9) chunk[9 - at] = 255;
      scene.progress.advance(taken / total);
      taken = 0;
      yield chunk;
      await scene.breathe();
    }
  } finally {
    await reader.cancel();
  }
}

export const spzWriter: MakeWriter = ({ version = 4, shBits, compressionLevel, plyAxes, axes = 'RDF' }) => {
  expectBoolean(plyAxes, 'plyAxes');
  expectArgument(!plyAxes || axes === 'RDF', 'plyAxes writes the axes RDF, and no others.');
  expectWhole(version, 'The version of SPZ', 3, 4);
  expectWhole(shBits, 'shBits', 1, 8);
  expectWhole(compressionLevel, 'compressionLevel', 1, 22);
  expectArgument(version === 4 || compressionLevel === undefined, 'SPZ version 3 has no compressionLevel.');
  return {
    name,
    axes: plyAxes ? 'RDF' : 'RUB',
    otherAxes: NAMED_AXES,
    maxShDegree: 4,
    forgets: ['linear', 'comments', 'extras'],
    driftCure:
      'Its steps grow with the reach of the scene from its origin. Translate or crop the scene, or write SOG or PLY.',
    noticeableDrift: NOTICEABLE_DISTANCE,
    async *write(writing) {
      const { scene } = writing;
      const { arrays, bits } = await encodeArrays(writing, shBits);
      const records = plyAxes ? new Uint8Array() : extensionRecords(scene);
      scene.progress.advance(0);
      if (version === 3) {
        yield* gzip(scene, [header(scene, 3, bits, 0, records), ...arrays.splice(0).flat(), records]);
        return;
      }
      const { compress } = await importFeature(import('../../codecs/zstd-encode.js'));
      const table = new BigUint64Array(2 * arrays.length);
      const streams: Chunk[] = [];
      const total = sizeOf(arrays.flat());
      for (const [i, array] of arrays.entries()) {
        const size = sizeOf(array);
        table[2 * i + 1] = BigInt(size);
        const frames = await compress(array, compressionLevel ?? ZSTD_LEVEL);
        table[2 * i] = BigInt(sizeOf(frames));
        streams.push(...frames);
        scene.progress.advance(size / total);
        await scene.breathe();
      }
      yield* [header(scene, 4, bits, arrays.length, records), records, new Uint8Array(table.buffer), ...streams];
    },
  };
};
