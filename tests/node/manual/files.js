// The files that the manual's examples name.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadGltf, writeSplats, writeStreamedSog } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { generate } from '../../../web-demo/generate/crystal.asset.js';
import { root } from '../../support/data.js';
import { randomGaussians } from '../../support/gaussians.js';
import { HOUSE, writeVoxels } from '../../support/voxels.js';

const SPLAT_FILES = {
  ply: ['scene', 'room', 'sky', 'full', 'half', 'quarter'],
  spz: ['scene', 'chair'],
  splat: ['scene'],
  sog: ['scene'],
};

/** A ball of splats at the origin, where the examples' cameras look. */
function ball(count) {
  const scene = randomGaussians(count, 1);
  const [positions, scales] = [scene.positions.map(Math.sin), scene.scales.fill(0.05)];
  // Every type can hold these.
  const [colors, sh] = [scene.colors.map((value) => 0.25 + 0.4 * value), scene.sh.map((value) => value / 4)];
  return { ...scene, positions, scales, colors, sh };
}

/**
 * Makes a scratch folder, whose `files` folder holds the files. It lies inside the project, so that code in it imports
 * the package and the engines by name.
 */
export async function makeScratch() {
  mkdirSync(join(root, 'build'), { recursive: true });
  const scratch = mkdtempSync(join(root, 'build/manual-'));
  const files = join(scratch, 'files');
  const save = (path, bytes) => {
    mkdirSync(dirname(join(files, path)), { recursive: true });
    writeFileSync(join(files, path), bytes);
  };

  for (const [type, names] of Object.entries(SPLAT_FILES)) {
    const bytes = await writeSplats(ball(400), { type });
    for (const name of names) save(`${name}.${type}`, bytes);
  }
  for await (const { path, bytes } of writeStreamedSog([400, 200, 100, 50].map(ball))) {
    save(join('city', path), bytes);
  }
  for await (const { path, bytes } of publishSplats(ball(400)))
    if (path.startsWith('scene')) save(join('shop', path), bytes);
  const { header, binary } = writeVoxels(HOUSE.isSolid, HOUSE.bounds, 0.1);
  save('house.voxel.json', JSON.stringify(header));
  save('house.voxel.bin', binary);
  generate(files);
  save('model.glb', await (await loadGltf(join(files, 'crystal.gltf'))).toGlb({ sparse: true }));
  return { scratch, files };
}
