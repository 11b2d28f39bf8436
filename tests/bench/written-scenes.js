// The benchmarks' scenes that our own writer makes. Each is written once into build/bench, and then kept.
import { existsSync, renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { convertSplats, editGaussians, readGaussians } from 'splatpack';
import { dataPath } from '../support/data.js';
import { generatedPly } from './generated.js';
import { benchPath } from './measure.js';

/** PLAYBOT stands on a square two units wide, so these tile the ground. */
const SIX_PLACES = [-2, 0, 2].flatMap((x) => [-1, 1].map((z) => [x, 0, z]));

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
    const scene = await readGaussians(dataPath('splats/playbot/0_0/meta.json'));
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
