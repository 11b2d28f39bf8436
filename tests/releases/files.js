// A small file of each type and version that we write.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { loadGltf, writeSplats, writeStreamedSog } from 'splatpack';
import { Builder } from '../node/gltf/builder.js';
import { randomGaussians } from '../support/gaussians.js';
import { seededRandom } from '../support/random.js';

/** The largest SH coefficient of each band, as in captured scenes. */
const SH_SIZES = [0.1, 0.06, 0.04, 0.02];

/** Splats that fill a cube from -`reach` to `reach`. */
export function cloud(count, shDegree, seed, reach = 1) {
  const scene = randomGaussians(count, shDegree, seed);
  const random = seededRandom(seed + 100);
  const between = (low, high) => () => low + (high - low) * random();
  const bandOf = (index) => Math.floor(Math.sqrt(1 + (Math.floor(index / 3) % (shDegree * (shDegree + 2)))));
  return {
    ...scene,
    positions: scene.positions.map(between(-reach, reach)),
    scales: scene.scales.map(between(0.03 * reach, 0.2 * reach)),
    colors: scene.colors.map(between(0.1, 0.9)),
    opacities: scene.opacities.map(between(0.2, 0.95)),
    sh: scene.sh?.map((_, index) => SH_SIZES[bandOf(index) - 1] * between(-1, 1)()) ?? null,
  };
}

/** More than one block of 256, and enough to fill a picture. */
const full = cloud(400, 3, 1);
const few = cloud(24, 3, 2);
/** With all that a file can say of itself, and values from every part of their ranges. */
const marked = {
  ...randomGaussians(24, 2, 3),
  axes: 'RFU',
  antialiased: true,
  colorSpace: 'linear',
  metadata: { comments: ['A generated scene'], extras: { seed: 3 } },
};
const decimated = { ...cloud(24, 4, 4), opacities: few.opacities.map((opacity) => 1.5 * opacity) };

/** For each file: its scene, and the options of `writeSplats`. */
const SPLAT_FILES = {
  'full.ply': [full, { type: 'ply' }],
  'marked.ply': [marked, { type: 'ply', axes: 'RFU' }],
  'linear-opacity.ply': [decimated, { type: 'ply', linearOpacity: true }],
  'full.compressed.ply': [full, { type: 'compressed-ply' }],
  'marked.compressed.ply': [marked, { type: 'compressed-ply', axes: 'RFU' }],
  'version-3.spz': [few, { type: 'spz', version: 3 }],
  'version-4.spz': [decimated, { type: 'spz', version: 4 }],
  'marked.spz': [marked, { type: 'spz', axes: 'RFU', shBits: 8, allowLoss: true }],
  'few.splat': [few, { type: 'splat' }],
  'level-0.ksplat': [few, { type: 'ksplat', compressionLevel: 0 }],
  'level-1.ksplat': [few, { type: 'ksplat', compressionLevel: 1 }],
  'level-2.ksplat': [full, { type: 'ksplat', compressionLevel: 2 }],
  'version-2.sog': [full, { type: 'sog', version: 2, paletteSize: 64 }],
  'version-3.sog': [decimated, { type: 'sog', version: 3 }],
  'marked.sog': [marked, { type: 'sog', axes: 'RFU' }],
  'few.glb': [few, { type: 'glb' }],
  'no-sh.glb': [few, { type: 'glb', maxShDegree: 0 }],
  'marked.glb': [marked, { type: 'glb' }],
};

/** The PLY files that planes are made from: one with the most SH, and one with every trait. */
export const PACKED_FILES = ['linear-opacity.ply', 'marked.ply'];
export const DRAWN_FILES = ['full.ply', 'version-2.sog', 'streamed/lod-meta.json'];

/** A mesh whose morph target moves two vertices, and so is smaller when sparse. */
function model() {
  const file = new Builder();
  const POSITION = file.dense('VEC3', few.positions, { bounds: true });
  const moved = file.dense('VEC3', new Float32Array(few.positions.length).fill(0.5, 9, 15), { bounds: true });
  const indices = file.dense('SCALAR', Uint16Array.from(few.opacities.keys()));
  return file.show({ attributes: { POSITION }, indices, targets: [{ POSITION: moved }] }).glb();
}

export function saveFile(path, bytes) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
}

/** Writes them all, and gives the paths within `folder` of those that can be opened. */
export async function writeFiles(folder) {
  const save = (path, bytes) => saveFile(join(folder, path), bytes);
  for (const [name, [scene, options]] of Object.entries(SPLAT_FILES)) save(name, await writeSplats(scene, options));

  const loose = unzipSync(await writeSplats(few, { type: 'sog' }));
  for (const [name, bytes] of Object.entries(loose)) save(`loose/${name}`, bytes);

  const streaming = { environment: cloud(24, 1, 5, 3), leafSplats: 100, fileSplats: 200, paletteSize: 32 };
  for await (const { path, bytes } of writeStreamedSog([full, few], streaming)) save(`streamed/${path}`, bytes);

  const gltf = await loadGltf(model());
  save('dense.glb', await gltf.toGlb());
  save('sparse.glb', await gltf.toGlb({ sparse: true }));

  return {
    splats: [...Object.keys(SPLAT_FILES), 'loose/meta.json', 'streamed/lod-meta.json'],
    models: ['dense.glb', 'sparse.glb'],
  };
}
