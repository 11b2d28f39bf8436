// Small files that promise many splats, at the highest SH degree up to 3 that their type has.
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { edited, jsonBytes, parseJson, words } from '../../support/bytes.js';
import { SPECIMEN_SPLATS, specimens, splitGlb } from '../../support/specimens.js';
import { header, spz4, zstdOfZeros } from '../../support/spz.js';
import { flatWebp } from '../../support/vp8l.js';
import { packGlb } from '../gltf/builder.js';

const ply = (name) => (count) => {
  const text = Buffer.from(specimens[name].file).toString('latin1');
  const counted = text
    .replace(new RegExp(`(?<=element (vertex|sh) )${SPECIMEN_SPLATS}`, 'g'), count)
    .replace(/(?<=element chunk )1/, Math.ceil(count / 256));
  return { file: Buffer.from(counted, 'latin1'), isCut: true };
};

const ZEROS = gzipSync(new Uint8Array(1 << 22));
const gzipped = (fields) => (count) => ({
  file: gzipSync(header({ count, degree: 3, ...fields })),
  isCut: true,
  endless: ZEROS,
});

/** Whole and valid, but for a billion splats: no WebP is that large. */
export function sogFiles(count) {
  const { file, companions } = specimens['unbundled SOG'];
  const side = Math.min(16384, Math.ceil(Math.sqrt(count)));
  const images = Object.entries(companions).map(([name, bytes]) => [
    name,
    /centroids/.test(name) ? bytes : flatWebp(side, side),
  ]);
  return { ...Object.fromEntries(images), 'meta.json': jsonBytes({ ...parseJson(file), count }) };
}

export function lodIndex(count) {
  const tree = { bound: { min: [0, 0, 0], max: [1, 1, 1] }, lods: { 0: { file: 0, offset: 0, count } } };
  return jsonBytes({ lodLevels: 1, filenames: ['meta.json'], tree });
}

/** Accessors without a view are zeros. */
function gltfJson(count) {
  const { json } = splitGlb(specimens['GLB with splats'].file);
  const accessors = json.accessors.map(({ type, componentType, min, max }) => ({
    type,
    componentType,
    min,
    max,
    count,
  }));
  return { ...json, accessors, buffers: undefined, bufferViews: undefined };
}

/** Each makes a job for a count. One that `isCut` lacks its splats, which its `endless` stream, or zeros, would give. */
export const promises = {
  'binary PLY': ply('binary PLY'),
  'ASCII PLY': ply('ASCII PLY'),
  'compressed PLY': ply('compressed PLY'),
  'SPZ 1': gzipped({ version: 1 }),
  'SPZ 2 without gzip': (count) => ({ file: header({ version: 2, count, degree: 3 }), isCut: true }),
  'SPZ 3': gzipped({ version: 3 }),
  'SPZ 3 with an extension': gzipped({ version: 3, flags: 2 }),
  'SPZ 4'(count) {
    const arrays = [9, 1, 3, 3, 4, 45].map((stride) => ({ length: stride * count }));
    return { file: spz4({ count, degree: 3 }, arrays, { streams: arrays.map(({ length }) => zstdOfZeros(length)) }) };
  },
  '.ksplat': (count) => ({
    file: edited(specimens['.ksplat of level 0'].file, (_, bytes) => bytes.set(words(count, count), 4096)),
    type: 'ksplat',
    isCut: true,
  }),
  'bundled SOG': (count) => ({ file: zipSync(sogFiles(count)) }),
  'unbundled SOG': (count) => ({ file: sogFiles(count)['meta.json'], companions: sogFiles(count) }),
  'streamed SOG': (count) => ({ file: lodIndex(count), companions: sogFiles(count) }),
  'GLB with splats': (count) => ({ file: packGlb(gltfJson(count)) }),
  '.gltf with splats': (count) => ({ file: jsonBytes(gltfJson(count)) }),
};
