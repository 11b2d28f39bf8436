// Shares a scene that is seen only in runs among the leaves of a tree, which is cut from a sample of it.
import { allocateArrays, type SplatArrays } from '../raster/table.js';
import { type Outline, outlineOf } from '../simplify/rows.js';

/** Up to twice as many are kept. */
const LEAST_SAMPLES = 1 << 16;
/** Leaves then differ in size by about a tenth. */
const SAMPLES_FOR_LEAF = 128;
const LOTS = 2 ** 32;

/** A number that looks random, and differs for each splat. It picks the sample, and parts splats at one point. */
function lotOf(index: number): number {
  const mixed = Math.imul(index ^ (index >>> 15), 0x85ebca6b);
  const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (again ^ (again >>> 16)) >>> 0;
}

interface Sample {
  index: number;
  centre: number[];
  scales: number[];
}

/** Takes an even sample of a scene whose count is not known until its end. */
export class Sampler {
  count = 0;
  samples: Sample[] = [];
  #mostLot = LOTS;

  add({ count, positions, scales }: SplatArrays): void {
    const triple = (values: Float32Array, i: number): number[] => [values[3 * i], values[3 * i + 1], values[3 * i + 2]];
    for (let i = 0; i < count; i++) {
      const index = this.count + i;
      if (lotOf(index) >= this.#mostLot) continue;
      if (this.samples.push({ index, centre: triple(positions, i), scales: triple(scales, i) }) < 2 * LEAST_SAMPLES)
        continue;
      this.#mostLot /= 2;
      this.samples = this.samples.filter((sample) => lotOf(sample.index) < this.#mostLot);
    }
    this.count += count;
  }

  get outline(): Outline {
    const splats = allocateArrays(this.samples.length, 0);
    for (const [i, { centre, scales }] of this.samples.entries()) {
      splats.positions.set(centre, 3 * i);
      splats.scales.set(scales, 3 * i);
    }
    splats.opacities.fill(1);
    return outlineOf(splats);
  }
}

export interface Ball {
  centre: readonly number[];
  radius: number;
}

export const isOutside = ({ centre, radius }: Ball, x: number, y: number, z: number): boolean =>
  (x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2 > radius ** 2;

function longestAxis(samples: readonly Sample[]): number {
  const [low, high] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
  for (const { centre } of samples) {
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], centre[axis]);
      high[axis] = Math.max(high[axis], centre[axis]);
    }
  }
  const sides = high.map((end, axis) => end - low[axis]);
  return Math.max(0, sides.indexOf(Math.max(...sides)));
}

/** A complete k-d tree within a ball. Node n has the children 2n and 2n + 1, and the root is 1. */
export class Partition {
  /** One more bin follows the leaves, for what lies outside the ball. */
  readonly leafCount: number;
  readonly #ball: Ball;
  /** For each node, the first place of its second child: along an axis, and among splats that are level, by lot. */
  readonly #axes: Uint8Array;
  readonly #places: Float32Array;
  readonly #lots: Uint32Array;

  /** `samples` are those within the ball. */
  constructor(samples: readonly Sample[], depth: number, ball: Ball) {
    this.leafCount = 2 ** depth;
    this.#ball = ball;
    this.#axes = new Uint8Array(this.leafCount);
    this.#places = new Float32Array(this.leafCount);
    this.#lots = new Uint32Array(this.leafCount);
    const stride = Math.max(1, Math.floor(samples.length / (SAMPLES_FOR_LEAF * this.leafCount)));
    this.#cut(
      1,
      samples.filter(({ index }) => lotOf(index) % stride === 0),
    );
  }

  #cut(node: number, samples: Sample[]): void {
    if (node >= this.leafCount || samples.length === 0) return;
    const axis = longestAxis(samples);
    samples.sort((a, b) => a.centre[axis] - b.centre[axis] || lotOf(~a.index) - lotOf(~b.index));
    const half = samples.length >> 1;
    this.#axes[node] = axis;
    this.#places[node] = samples[half].centre[axis];
    this.#lots[node] = lotOf(~samples[half].index);
    this.#cut(2 * node, samples.slice(0, half));
    this.#cut(2 * node + 1, samples.slice(half));
  }

  #binOf(positions: Float32Array, at: number, index: number): number {
    if (isOutside(this.#ball, positions[at], positions[at + 1], positions[at + 2])) return this.leafCount;
    let node = 1;
    while (node < this.leafCount) {
      const beyond = positions[at + this.#axes[node]] - this.#places[node] || lotOf(~index) - this.#lots[node];
      node = 2 * node + Number(beyond >= 0);
    }
    return node - this.leafCount;
  }

  /** For the scene's splats from `first` on: their order bin by bin, and how many each bin has. */
  sort({ count, positions }: SplatArrays, first: number): { order: Uint32Array; counts: number[] } {
    const bins = new Uint32Array(count).map((_, i) => this.#binOf(positions, 3 * i, first + i));
    const counts = Array(this.leafCount + 1).fill(0);
    for (const bin of bins) counts[bin]++;
    const next = [0];
    for (const inBin of counts) next.push(next[next.length - 1] + inBin);
    const order = new Uint32Array(count);
    for (let i = 0; i < count; i++) order[next[bins[i]]++] = i;
    return { order, counts };
  }
}
