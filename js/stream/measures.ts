import { vec3 } from '../math/matrix.js';
import type { LodIndex } from '../splat/formats/lod-index.js';
import type { Bounds } from '../splat/types.js';

const SAMPLES = 2048;
/** The share of splats at each end of an axis whose leaves may be outliers. */
const TAIL = 0.05;

/** The box of the leaves, without those that lie further from the bulk than half its longest side. */
export function coreOf({ leafCount, levelCount, leafBounds, counts, bounds }: LodIndex): Bounds {
  const length = Math.min(leafCount, SAMPLES);
  const leaves = Array.from({ length }, (_, i) => Math.floor((i * leafCount) / length)).map((leaf) => ({
    box: leafBounds.subarray(6 * leaf, 6 * leaf + 6),
    splats: Math.max(...counts.subarray(leaf * levelCount, (leaf + 1) * levelCount)),
  }));
  const tail = TAIL * leaves.reduce((sum, { splats }) => sum + splats, 0);
  if (tail === 0) return bounds;
  // Six sides, each measured outwards, with the outermost leaf first.
  const sides = [0, 1, 2, 3, 4, 5].map((side) =>
    leaves.map(({ box, splats }) => ({ at: side < 3 ? -box[side] : box[side], splats })).sort((a, b) => b.at - a.at),
  );
  const bulk = sides.map((ends) => {
    let passed = 0;
    for (const { at, splats } of ends) {
      passed += splats;
      if (passed > tail) return at;
    }
    return 0;
  });
  const margin = Math.max(...vec3((axis) => bulk[axis] + bulk[3 + axis])) / 2;
  const reach = (side: number, whole: number): number =>
    whole <= bulk[side] + margin ? whole : (sides[side].find(({ at }) => at <= bulk[side] + margin)?.at ?? whole);
  return { min: vec3((i) => -reach(i, -bounds.min[i])), max: vec3((i) => reach(3 + i, bounds.max[i])) };
}

/** For each file, the splats that it must have for the index's runs to lie inside it. */
export function leastCounts({ filenames, files, offsets, counts }: LodIndex): Float64Array {
  const least = new Float64Array(filenames.length);
  for (let at = 0; at < files.length; at++) {
    if (files[at] >= 0) least[files[at]] = Math.max(least[files[at]], offsets[at] + counts[at]);
  }
  return least;
}
