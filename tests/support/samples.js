// Generated files of every type, so that a clone needs nobody else's files to test a feature. Importing this module
// writes them to build/samples, unless they are there already. A harness serves that folder at /build/samples/.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { writeSplats, writeStreamedSog } from 'splatpack';
import { root } from './data.js';
import { peakedStrip, stars, wavingStrip } from './models.js';
import { cloud, toy } from './toy.js';

const folder = join(root, 'build/samples');

export const samplePath = (path) => join(folder, path);
export const sampleUrl = (path) => `/build/samples/${path}`;
export const sampleBytes = (path) => new Uint8Array(readFileSync(samplePath(path)));
export const sampleJson = (path) => JSON.parse(readFileSync(samplePath(path), 'utf8'));

/** Of every toy.* file, of loose/ and of the finest level of streamed/. All have SH of degree 2. */
export const TOY_SPLATS = 3000;

async function splatFiles() {
  const scene = toy(TOY_SPLATS);
  const files = {
    'toy.v3-aa.spz': await writeSplats({ ...scene, antialiased: true }, { type: 'spz', version: 3 }),
    'toy.v3.sog': await writeSplats(scene, { type: 'sog', version: 3 }),
    'toy.compressed.ply': await writeSplats(scene, { type: 'compressed-ply' }),
    'fine.compressed.ply': await writeSplats(toy(20_000), { type: 'compressed-ply' }),
  };
  for (const type of ['ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'])
    files[`toy.${type}`] = await writeSplats(scene, { type });
  for (const [name, bytes] of Object.entries(unzipSync(files['toy.sog']))) files[`loose/${name}`] = bytes;
  const options = { environment: cloud(64), leafSplats: 400, fileSplats: 1200 };
  for await (const { path, bytes } of writeStreamedSog([scene, toy(1800)], options)) files[`streamed/${path}`] = bytes;
  return files;
}

async function modelFiles() {
  const { dracoGlb } = await import('./draco.js');
  const sparse = peakedStrip({ isSparse: true });
  return {
    'sparse.gltf': sparse.text('sparse.bin'),
    'sparse.bin': sparse.bin,
    'plain.glb': peakedStrip({ isSparse: false }).glb(),
    'waving.glb': wavingStrip().glb(),
    'draco.glb': dracoGlb(),
    ...Object.fromEntries(stars().map((star, i) => [`stars/${i}.glb`, star.glb()])),
  };
}

const fingerprint = ['samples.js', 'toy.js', 'models.js']
  .reduce((hash, file) => hash.update(readFileSync(new URL(file, import.meta.url))), createHash('sha256'))
  .digest('hex');
const areCurrent = () => existsSync(samplePath(fingerprint));

const hadOlderSamples = existsSync(folder);
if (!areCurrent()) {
  const unfinished = mkdtempSync(`${folder}-`);
  for (const [path, bytes] of Object.entries({ ...(await splatFiles()), ...(await modelFiles()), [fingerprint]: '' })) {
    mkdirSync(dirname(join(unfinished, path)), { recursive: true });
    writeFileSync(join(unfinished, path), bytes);
  }
  // Another test's process may have been quicker, and be reading its files already. Only older samples are removed.
  if (hadOlderSamples && !areCurrent()) rmSync(folder, { recursive: true, force: true });
  try {
    renameSync(unfinished, folder);
  } catch (error) {
    rmSync(unfinished, { recursive: true });
    if (!areCurrent()) throw error;
  }
}
