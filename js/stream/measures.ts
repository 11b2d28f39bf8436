import { CORE_SAMPLES, coreOf, jitter } from '../math/core.js';
import { add, type Point, vec3 } from '../math/matrix.js';
import { endOf, type Range } from '../math/range.js';
import type { LodIndex } from '../splat/formats/lod-index.js';
import { centresOf } from '../splat/layouts.js';
import type { Parts } from '../splat/parts.js';
import type { Bounds, Vec3 } from '../splat/types.js';
import { IN_BRANCH } from '../wasm/lod/tree.js';

/**
 * Finds a point in the dense part of a scene from its index alone: the median of the leaves' sides. Outliers move the
 * outer sides, but not those between leaves. The result is zero along any axis on which zero is close enough.
 */
export function middleOf({ levelCount, leafBounds, counts }: LodIndex): Vec3 {
  const hasSplats = (leaf: number): boolean =>
    counts.subarray(leaf * levelCount, (leaf + 1) * levelCount).some(Boolean);
  return vec3((axis) => {
    const sides = leafBounds.filter((_, i) => i % 3 === axis && hasSplats(Math.floor(i / 6))).sort();
    const [low, high] = [sides[sides.length / 2 - 1], sides[sides.length / 2]];
    return low > 0 || high < 0 ? Math.fround((low + high) / 2) : 0;
  });
}

/** A splat of a leaf's coarsest level. */
interface Sample {
  leafBox: Float32Array;
  file: number;
  splat: number;
  /** `null` until its file has arrived. */
  centre: Point | null;
}

/** Each leaf gets samples in proportion to its splats at its finest level. */
function chooseSamples({ leafCount, levelCount, leafBounds, files, offsets, counts }: LodIndex): Sample[] {
  const countsOf = (leaf: number): Uint32Array => counts.subarray(leaf * levelCount, (leaf + 1) * levelCount);
  const weights = Float64Array.from({ length: leafCount }, (_, leaf) => Math.max(...countsOf(leaf)));
  const stride = weights.reduce((sum, weight) => sum + weight, 0) / CORE_SAMPLES;
  const samples: Sample[] = [];
  let passed = 0;
  for (const [leaf, weight] of weights.entries()) {
    passed += weight;
    while ((samples.length + 0.5) * stride < passed) {
      const run = leaf * levelCount + countsOf(leaf).findLastIndex((count) => count > 0);
      const splat = offsets[run] + Math.floor(jitter(samples.length) * counts[run]);
      samples.push({ leafBox: leafBounds.slice(6 * leaf, 6 * leaf + 6), file: files[run], splat, centre: null });
    }
  }
  return samples;
}

/**
 * Finds a scene's core from the centres in its coarsest files. The index is not enough, since one outlier makes a leaf
 * huge.
 */
export class CoreFinder {
  /** A new object whenever it has changed. */
  core: Bounds;
  /** Whether any file has contributed to the core. */
  isMeasured = false;
  readonly #bounds: Bounds;
  readonly #middle: Point;
  readonly #samples: Sample[];

  constructor(index: LodIndex, middle: Point) {
    this.#bounds = index.bounds;
    this.#middle = middle;
    this.#samples = chooseSamples(index);
    const corners = this.#samples.map(({ leafBox }, n) => vec3((axis) => leafBox[3 * (n % 2) + axis]));
    this.core = coreOf(corners, index.bounds);
  }

  /** The files that have samples, starting with the one that has the most. */
  get files(): number[] {
    const tally = new Map<number, number>();
    for (const { file } of this.#samples) tally.set(file, (tally.get(file) ?? 0) + 1);
    return [...tally].sort((a, b) => b[1] - a[1]).map(([file]) => file);
  }

  add(file: number, { parts, format, origin }: Parts): void {
    const wanted = this.#samples.filter((sample) => sample.file === file && !sample.centre);
    if (wanted.length === 0) return;
    for (const { first, count, transformA } of parts) {
      const centreAt = centresOf(format, transformA);
      for (const sample of wanted) {
        const index = sample.splat - first;
        if (index >= 0 && index < count) sample.centre = add(origin, centreAt(index));
      }
    }
    const innermost = (box: Float32Array): Point =>
      vec3((i) => Math.max(box[i], Math.min(box[3 + i], this.#middle[i])));
    const centres = this.#samples.map(({ centre, leafBox }) => centre ?? innermost(leafBox));
    this.core = coreOf(centres, this.#bounds);
    this.isMeasured = true;
  }
}

/**
 * For each file, the splats that it must have for the index's runs to lie inside it. Given `leaves` and an earlier
 * result, it updates that result for those leaves only.
 */
export function minCounts(
  { filenames, leafCount, levelCount, files, offsets, counts }: LodIndex,
  leaves: Range = { first: 0, count: leafCount },
  needed: Float64Array = new Float64Array(filenames.length),
): Float64Array {
  for (let at = leaves.first * levelCount; at < endOf(leaves) * levelCount; at++) {
    if (files[at] >= 0 && offsets[at] !== IN_BRANCH)
      needed[files[at]] = Math.max(needed[files[at]], offsets[at] + counts[at]);
  }
  return needed;
}
