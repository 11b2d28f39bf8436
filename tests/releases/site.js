// A small published site, and what the built package reads of it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readGaussians } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { cloud, saveFile } from './files.js';
import { digest } from './readings.js';

/** The folder of a site that holds the viewer's scripts and WASM. They are build output, so a record leaves them out. */
export const VIEWER_FOLDER = 'splatpack/';

/** Just enough splats for two levels, of which the finer has several files. */
const SCENE = cloud(3200, 1, 6);
const ENVIRONMENT = cloud(24, 1, 7, 3);

/** Every level of detail of a scene, from the finest. */
export async function readLevels(path, levelCount) {
  const levels = [];
  for (let lod = 0; lod < levelCount; lod++) levels.push(digest(await readGaussians(path, { lod })));
  return levels;
}

/** Publishes into `folder`. Gives the path of the scene within it, its number of splats, and its levels. */
export async function writeSite(folder) {
  const options = { title: 'A cloud', environment: ENVIRONMENT, leafSplats: 400, fileSplats: 1600, paletteSize: 32 };
  for await (const { path, bytes } of publishSplats(SCENE, options))
    if (!path.startsWith(VIEWER_FOLDER)) saveFile(join(folder, path), bytes);
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const [, scene] = /<splat-viewer [^>]*?src="(.*?)"/.exec(read('index.html'));
  const levels = await readLevels(join(folder, scene), JSON.parse(read(scene)).data.counts.length);
  return { scene, count: SCENE.count + ENVIRONMENT.count, levels };
}
