import type { Bounds, Splats, Vec3 } from '../splat/types.js';
import { vec3 } from './matrix.js';
import type { SceneBounds } from './types.js';

const SAMPLES = 2048;
/** The share of centres at each end of an axis that may be outliers. */
const TAIL = 0.05;

function centreOf({ format, transformA, origin }: Splats, index: number): Vec3 {
  const words = transformA.slice(index * 4, index * 4 + 3);
  if (format !== 'tight') return Array.from(new Float32Array(words.buffer)) as Vec3;
  const [low, high] = words;
  const fields = [low << 12, ((low >>> 20) | ((high >>> 20) << 12)) << 13, high << 12];
  return vec3((i) => origin[i] + (fields[i] >> 12) * 2 ** ((high >>> 27) - 29));
}

/** Finds where most of a scene is from a fixed number of its centres, as its parts go by. */
export class ExtentSampler {
  readonly #count: number;
  readonly #samples: Vec3[] = [];

  constructor(count: number) {
    this.#count = count;
  }

  /** Parts come in order. */
  add(first: number, part: Splats): void {
    const stride = Math.max(1, this.#count / SAMPLES);
    for (;;) {
      const n = this.#samples.length;
      // The jitter keeps the samples from falling in step with a scene that was made on a grid.
      const index = Math.floor(n * stride + ((n * 0.618034) % 1) * (stride - 1)) - first;
      if (index >= part.count) return;
      this.#samples.push(centreOf(part, index));
    }
  }

  /** An outlier lies further from the bulk of the centres than half the bulk's longest side. */
  finish({ min, max }: Bounds): SceneBounds {
    const core: Bounds = { min: [...min], max: [...max] };
    const axes = [0, 1, 2].map((i) => Float64Array.from(this.#samples, (sample) => sample[i]).sort());
    const skipped = Math.floor(this.#samples.length * TAIL);
    const bulks = axes.map((values) => [values[skipped], values[values.length - 1 - skipped]]);
    const margin = Math.max(...bulks.map(([low, high]) => high - low)) / 2;
    for (const [i, [low, high]] of bulks.entries()) {
      if (min[i] < low - margin) core.min[i] = axes[i].find((value) => value >= low - margin) ?? low;
      if (max[i] > high + margin) core.max[i] = axes[i].findLast((value) => value <= high + margin) ?? high;
    }
    return { min: [...min], max: [...max], core };
  }
}
