// A small valid asset of every type, for tests that then damage it or make it promise too much.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { writeSplats } from 'splatpack';
import { Builder, edgeCase } from '../node/gltf/builder.js';
import { awkwardBytes } from './awkward.js';
import { join8, jsonBytes, parseJson, words } from './bytes.js';
import { dracoGlb } from './draco.js';
import { randomGaussians } from './gaussians.js';
import { vertexElement, writePly } from './ply.js';
import { header } from './spz.js';
import { zip64 } from './zip64.js';

export const SPECIMEN_SPLATS = 9;

const scene = randomGaussians(SPECIMEN_SPLATS, 3);
const write = (type, options) => writeSplats(scene, { type, allowLoss: true, ...options });

function oldSpz(version, extensions = []) {
  const bytes = SPECIMEN_SPLATS * ((version === 1 ? 6 : 9) + 7 + (version < 3 ? 3 : 4) + 45);
  const start = header({ version, count: SPECIMEN_SPLATS, degree: 3, flags: extensions.length > 0 ? 2 : 0 });
  return join8(start, new Uint8Array(scene.sh.buffer, 0, bytes), extensions);
}

const sog = await write('sog');
const sogFiles = unzipSync(sog);
const { 'meta.json': meta, ...images } = sogFiles;

function sogVersion1() {
  const { means, quats, scales, sh0, shN } = parseJson(meta);
  const bounded = ({ files }, length) => ({ files, mins: Array(length).fill(-2), maxs: Array(length).fill(1) });
  const groups = { scales: bounded(scales, 3), sh0: bounded(sh0, 4), shN: { files: shN.files, mins: -1, maxs: 1 } };
  return jsonBytes({ means: { ...means, shape: [SPECIMEN_SPLATS, 3] }, quats, ...groups });
}

function streamedSog() {
  const bound = { min: [-1, -1, -1], max: [1, 1, 1] };
  const leaf = (offset, count) => ({ bound, lods: [0, 1].map((file) => ({ file, offset, count })), errors: [0, 1] });
  const tree = { bound, children: [leaf(0, 4), leaf(4, SPECIMEN_SPLATS - 4)] };
  const file = jsonBytes({ version: 1, lodLevels: 2, filenames: ['meta.json', 'coarse.sog'], tree });
  return { file, companions: { ...sogFiles, 'coarse.sog': sog } };
}

/** Written from docs/site-format.md: four leaves in two branches, of which only the first leaf has splats. */
function site() {
  const table = (pieces) => ({
    bounds: [-1, -1, -1, 1, 1, 1, 0, 0, 0, 0, 0, 0],
    counts: [0, 1].map(() => [SPECIMEN_SPLATS, 0]),
    pieces,
  });
  const empty = { bounds: new Array(12).fill(0), counts: [0, 1].map(() => [0, 0]), pieces: [['', ''], []] };
  const data = { leaves: 4, pieceLeaves: [1, 4], branches: ['a', 'b'], ...table([[], ['d']]) };
  const companions = {
    'scene/branch0-a.json': jsonBytes(table([['c', ''], []])),
    'scene/branch1-b.json': jsonBytes(empty),
    'scene/0-c.bin': sog,
    'scene/1-d.bin': sog,
  };
  return { file: jsonBytes({ splatpack: 1, data }), companions };
}

/** The JSON and the binary chunk of a GLB. */
export function splitGlb(glb) {
  const end = 20 + Buffer.from(glb).readUInt32LE(12);
  return { json: parseJson(glb.subarray(20, end)), bin: glb.subarray(end + 8) };
}

function asGltf(glb) {
  const { json, bin } = splitGlb(glb);
  json.buffers[0].uri = 'data.bin';
  return { file: jsonBytes(json), companions: { 'data.bin': bin } };
}

const glb = await write('glb');
const faces = { name: 'face', count: 1, properties: [{ name: 'i', lengthType: 'uchar', type: 'int', values: [[1]] }] };
const ply = (format) => writePly([faces, vertexElement(scene)], { format });
const mesh = new Builder();
const POSITION = mesh.dense('VEC3', scene.positions, { bounds: true });
mesh.show({ attributes: { POSITION }, indices: mesh.sparse('SCALAR', Uint16Array.of(0, 1, 2, 0, 3, 4)) });

/** Each has a `file`, and perhaps `companions` and the `type` that it needs. */
export const splatSpecimens = {
  'binary PLY': { file: await write('ply') },
  'big-endian PLY': { file: ply('binary_big_endian') },
  'ASCII PLY': { file: ply('ascii') },
  'compressed PLY': { file: await write('compressed-ply') },
  'SPZ 1': { file: gzipSync(oldSpz(1)) },
  'SPZ 2 without gzip': { file: oldSpz(2) },
  'SPZ 3': { file: gzipSync(oldSpz(3)) },
  'SPZ 3 with an extension': { file: gzipSync(oldSpz(3, words(0xadbe0003, 4, 6))) },
  'SPZ 4': { file: await write('spz', { axes: 'RFU' }) },
  '.splat': { file: await write('splat'), type: 'splat' },
  '.ksplat of level 0': { file: await write('ksplat', { compressionLevel: 0 }), type: 'ksplat' },
  '.ksplat of level 1': { file: await write('ksplat', { compressionLevel: 1 }), type: 'ksplat' },
  '.ksplat of level 2': { file: await write('ksplat', { compressionLevel: 2 }), type: 'ksplat' },
  'bundled SOG': { file: sog },
  'bundled SOG 3, deflated': { file: zipSync(unzipSync(await write('sog', { version: 3 }))) },
  'bundled SOG in ZIP64': { file: zip64(sogFiles) },
  'unbundled SOG': { file: meta, companions: images },
  'unbundled SOG 1': { file: sogVersion1(), companions: images },
  'streamed SOG': streamedSog(),
  'published site': site(),
  'zipped streamed SOG': { file: zipSync({ ...streamedSog().companions, 'lod-meta.json': streamedSog().file }) },
  'GLB with splats': { file: glb },
  '.gltf with splats': asGltf(glb),
};

/** For `loadGltf`. */
export const modelSpecimens = {
  GLB: { file: mesh.glb(), isModel: true },
  '.gltf': { ...asGltf(mesh.glb()), isModel: true },
  'GLB with meshopt': { file: readFileSync(edgeCase('meshopt-KHR-sparse.glb')), isModel: true },
  'GLB with Draco': { file: dracoGlb(), isModel: true },
  'GLB with Draco points': { file: awkwardBytes('draco-points.glb'), isModel: true },
};

export const specimens = { ...splatSpecimens, ...modelSpecimens };
