// The benchmarks' scenes. Each is written once into build/bench, and then kept.
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { zipSync } from 'fflate';
import { convertSplats, editGaussians, readGaussians } from 'splatpack';
import { dataPath } from '../support/data.js';
import { splatTransform } from '../support/splat-transform.js';
import { generatedPly } from './generated.js';
import { benchPath } from './measure.js';

/** PLAYBOT stands on a square two units wide, so these tile the ground. */
const SIX_PLACES = [-2, 0, 2].flatMap((x) => [-1, 1].map((z) => [x, 0, z]));

/**
 * The path of the benchmark scene, PLAYBOT level 0 (500,000 splats at SH degree 2), as splat-transform writes it to a
 * file with this ending, such as 'compressed.ply'. `options` go to splat-transform.
 */
export function scenePath(ending, ...options) {
  const path = benchPath(`playbot.${ending}`);
  if (!existsSync(path)) {
    const source = ending === 'ply' ? dataPath('splats/playbot/0_0/meta.json') : scenePath('ply');
    splatTransform(...options, source, benchPath(`unfinished.${ending}`));
    renameSync(benchPath(`unfinished.${ending}`), path);
  }
  return path;
}

/** The scene comes as a SOG's files already, and writing it again would take splat-transform hours without a GPU. */
export function sogPath() {
  const path = benchPath('playbot.sog');
  if (!existsSync(path)) {
    const folder = dataPath('splats/playbot/0_0');
    const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`)]));
    writeFileSync(path, zipSync(files, { level: 0 }));
  }
  return path;
}

/** The path of `name.type`, which our own writer makes from what `makeSources` gives. */
async function writtenPath(name, type, makeSources) {
  const path = benchPath(`${name}.${type}`);
  if (!existsSync(path)) {
    console.log(`Writing ${path}, which later runs use again`);
    await writeFile(`${path}.unfinished`, convertSplats(await makeSources(), { type }));
    renameSync(`${path}.unfinished`, path);
  }
  return path;
}

/** Three million splats: six copies of the scene side by side, each turned a sixth of a circle further. */
export function sixCopiesPath(type) {
  return writtenPath('six-playbots', type, async () => {
    const scene = await readGaussians(sogPath());
    const copies = [];
    for (const [index, translate] of SIX_PLACES.entries()) {
      const halfAngle = (index * Math.PI) / SIX_PLACES.length;
      copies.push(await editGaussians(scene, { rotate: [0, Math.sin(halfAngle), 0, Math.cos(halfAngle)], translate }));
    }
    return copies;
  });
}

/** Three million generated splats at SH degree 3. */
export const degreeThreePath = (type) => writtenPath('degree-3', type, () => generatedPly(3_000_000));

/** The scene's coarsest level: a few thousand splats, which take the same code to load and next to no memory. */
export const tinyPath = (type) => writtenPath('tiny-playbot', type, () => dataPath('splats/playbot/6_0/meta.json'));
