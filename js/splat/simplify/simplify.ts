import { buffersOf } from '../../runtime/buffers.js';
import type { SplatArrays } from '../raster/table.js';
import type { Work } from '../raster/work.js';
import type { Gaussians } from '../types.js';
import { MERGE_WORDS, shareMerges } from './budget.js';
import { mannerOf } from './options.js';
import { joinSplats, outlineOf, pickSplats } from './rows.js';
import type { Cell, Manner } from './tasks.js';
import type { SimplifyOptions } from './types.js';

/** Larger cells have fewer seams, and smaller ones keep more cores busy. It must not depend on the machine. */
const CELL_SPLATS = 131_072;

/** For each quality: the parts of its time that each step takes, and the splats that are worth starting workers for. */
const QUALITIES = {
  fast: { cut: 0.05, plan: 0.8, merge: 0.15, leastForWorkers: CELL_SPLATS },
  best: { cut: 0.005, plan: 0.07, merge: 0.925, leastForWorkers: 5_000 },
};

/** Where the visible splats are too few already, some of the others make up the count. */
function withInvisible(scene: Gaussians, cells: Cell[], count: number, visible: number): SplatArrays {
  const isVisible = new Uint8Array(scene.count);
  for (const { members } of cells) for (const index of members) isVisible[index] = 1;
  const kept = new Uint32Array(count);
  for (let index = 0, at = 0, spare = count - visible; at < count; index++) {
    if (isVisible[index] || spare-- > 0) kept[at++] = index;
  }
  return pickSplats(scene, kept);
}

async function reduce(scene: Gaussians, count: number, manner: Manner, work: Work, whole: number): Promise<Gaussians> {
  if (scene.count <= count) return scene;
  const shares = QUALITIES[manner.refits ? 'best' : 'fast'];
  const cutting = { outline: outlineOf(scene), mostSplats: CELL_SPLATS };
  const cells = await work.run('cut', { args: cutting, share: whole * shares.cut });
  const visible = cells.reduce((sum, { members }) => sum + members.length, 0);
  if (visible <= count) return { ...scene, ...withInvisible(scene, cells, count, visible) };

  /** A plan is made from base colours alone. */
  const orderFor = ({ members, unit }: Cell, share: number, shDegree: number) => {
    const splats = pickSplats({ ...scene, shDegree }, members);
    const args = { splats, unit, antialiased: scene.antialiased };
    return { args, share: (whole * share * members.length) / visible, transfer: buffersOf(splats) };
  };
  const plans = await work.runEach('plan', cells, (cell) => orderFor(cell, shares.plan, 0));
  const mergeCounts = shareMerges(
    plans.map(({ merges }) => merges),
    visible - count,
  );
  const parts = await work.runEach('merge', cells, (cell, i) => {
    const order = orderFor(cell, shares.merge, scene.shDegree);
    const merges = plans[i].merges.slice(0, MERGE_WORDS * mergeCounts[i]);
    return { ...order, args: { ...order.args, merges, exposure: plans[i].exposure, ...manner } };
  });
  // Each cell keeps a splat, which is too many for a count of very few. A second pass has fewer cells.
  return reduce(
    {
      ...scene,
      ...joinSplats(
        parts.map(({ splats }) => splats),
        scene.shDegree,
      ),
    },
    count,
    manner,
    work,
    0,
  );
}

export const leastForWorkers = ({ quality = 'fast' }: SimplifyOptions): number => QUALITIES[quality].leastForWorkers;

/** A scene of fewer splats that looks like `scene`, or that itself if it is small enough. This is `share` of the work. */
export function simplify(scene: Gaussians, options: SimplifyOptions, work: Work, share: number): Promise<Gaussians> {
  const { ratio = 1, count = Math.max(1, Math.round(scene.count * ratio)) } = options;
  return reduce(scene, count, mannerOf(options), work, share);
}
