import { AssetError } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import type { Scene } from '../edit/scene.js';
import { shValues } from '../planes.js';
import { type Chunk, heldRows, holdScene, packFields, streamRows } from './bytes.js';
import { ALL_TRAITS, expectWhole, type MakeWriter, nonZeroCount, type Writing, warnOfCoarseBytes } from './writer.js';

const name = '.ksplat';
const FILE_HEADER_BYTES = 4096;
const SECTION_HEADER_BYTES = 1024;
const CENTRE_BYTES = 12;

type Fields = Parameters<typeof packFields>[1];

/** The headers of a file of one section. `tableBytes` precede its records. */
function headers(scene: Scene, level: number, tableBytes = 0, shRange = 0, bucketFields: Fields = []): Chunk[] {
  const count = nonZeroCount(scene, name);
  const values = shValues(scene.shDegree);
  const sectionBytes = tableBytes + count * [44 + 4 * values, 24 + 2 * values, 24 + values][level];
  if (sectionBytes >= 2 ** 32) {
    const message = `A section of a .ksplat holds under 4 GiB, and this one needs ${sectionBytes} bytes. Raise compressionLevel.`;
    throw new AssetError('limit-exceeded', '', message);
  }
  return [
    packFields(FILE_HEADER_BYTES, [
      [1, 1, 'Uint8'],
      [4, 1],
      [8, 1],
      [12, count],
      [16, count],
      [20, level, 'Uint16'],
      [36, 0 - shRange, 'Float32'],
      [40, shRange, 'Float32'],
    ]),
    packFields(SECTION_HEADER_BYTES, [
      [0, count],
      [4, count],
      [28, sectionBytes],
      [40, scene.shDegree, 'Uint16'],
      ...bucketFields,
    ]),
  ];
}

async function* writeFloats(writing: Writing): AsyncGenerator<Chunk> {
  const { scene, encoder } = writing;
  if (scene.count === undefined) await scene.survey();
  yield* headers(scene, 0);
  yield* streamRows(writing, () => scene.job.api.ksplatRows(encoder));
}

async function* writeBuckets(writing: Writing, level: number): AsyncGenerator<Chunk> {
  const { scene, encoder } = writing;
  const { job } = scene;
  job.api.holdForKsplat(encoder);
  await holdScene(writing, name);
  const writer = job.own(new job.api.KsplatWriter());
  check(writer.open(encoder, level));
  if (level === 2) {
    const what = 'At level 2, .ksplat holds all SH values';
    warnOfCoarseBytes(scene, 2 * writer.shRange(), what, 'Set compressionLevel to 1.');
  }
  const [full, partial] = [writer.fullBuckets(), writer.partialBuckets()];
  const tableBytes = 4 * partial + CENTRE_BYTES * (full + partial);
  yield* headers(scene, level, tableBytes, writer.shRange(), [
    [8, job.api.ksplatBucketSplats],
    [12, full + partial],
    [16, job.api.ksplatCubeSide, 'Float32'],
    [20, CENTRE_BYTES, 'Uint16'],
    [24, job.api.ksplatOffsetRange],
    [32, full],
    [36, partial],
  ]);
  yield new Uint8Array(job.copy(writer.tablesAddress(), tableBytes));
  yield* heldRows(writing, 1, (first, count) => writer.write(encoder, first, count));
}

export const ksplatWriter: MakeWriter = ({ compressionLevel = 1 }) => {
  expectWhole(compressionLevel, 'compressionLevel', 0, 2);
  return {
    name,
    axes: 'RDF',
    otherAxes: [],
    maxShDegree: 2,
    forgets: ALL_TRAITS,
    driftCure: 'Its steps are the same in any scene. Scale the scene up, or set compressionLevel to 0.',
    write: (writing) => (compressionLevel === 0 ? writeFloats(writing) : writeBuckets(writing, compressionLevel)),
  };
};
