import type { Box, Point } from './matrix.js';

type Corner = [x: number, y: number, z: number];

/** This many centres are enough to find a scene's core, which is its box without outliers. */
export const CORE_SAMPLES = 2048;
/** The share of centres at each end of an axis that may be outliers. */
const TAIL = 0.05;

/** A fraction that keeps sample `n` from aliasing with a scene that was made on a grid. */
export const jitter = (n: number): number => (n * 0.618034) % 1;

/**
 * Yields the samples among the `count` splats from `first` on, in a scene of `total`. Indices are relative to `first`.
 */
export function* sampledAmong(first: number, count: number, total: number): Generator<number> {
  const stride = Math.max(1, total / CORE_SAMPLES);
  for (let n = Math.max(0, Math.floor(first / stride) - 1); ; n++) {
    const index = Math.floor(n * stride + jitter(n) * (stride - 1)) - first;
    if (index >= count) return;
    if (index >= 0) yield index;
  }
}

/** Returns a scene's box without outliers: centres further from the bulk than half the bulk's longest side. */
export function coreOf(samples: readonly Point[], { min, max }: Box): { min: Corner; max: Corner } {
  const core: { min: Corner; max: Corner } = { min: [...min], max: [...max] };
  const axes = [0, 1, 2].map((i) => Float64Array.from(samples, (sample) => sample[i]).sort());
  const skipped = Math.floor(samples.length * TAIL);
  const bulks = axes.map((values) => [values[skipped], values[values.length - 1 - skipped]]);
  const margin = Math.max(...bulks.map(([low, high]) => high - low)) / 2;
  for (const [i, [low, high]] of bulks.entries()) {
    if (min[i] < low - margin) core.min[i] = axes[i].find((value) => value >= low - margin) ?? low;
    if (max[i] > high + margin) core.max[i] = axes[i].findLast((value) => value <= high + margin) ?? high;
  }
  return core;
}
