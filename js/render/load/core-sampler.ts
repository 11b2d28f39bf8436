import { add } from '../../math/matrix.js';
import { centresOf } from '../../splat/layouts.js';
import type { Part, PartsHeader } from '../../splat/parts.js';
import type { Bounds, Vec3 } from '../../splat/types.js';
import type { SceneBounds } from '../types.js';

const SAMPLES = 2048;
/** The share of centres at each end of an axis that may be outliers. */
const TAIL = 0.05;

/** Finds where most of a scene is from a fixed number of its centres, as its parts go by in any order. */
export class CoreSampler {
  readonly #header: PartsHeader;
  readonly #samples: Vec3[] = [];

  constructor(header: PartsHeader) {
    this.#header = header;
  }

  add({ first, count, transformA }: Part): void {
    const { format, origin } = this.#header;
    const centreAt = centresOf(format, transformA);
    const stride = Math.max(1, this.#header.count / SAMPLES);
    for (let n = Math.max(0, Math.floor(first / stride) - 1); ; n++) {
      // The jitter keeps the samples from falling in step with a scene that was made on a grid.
      const index = Math.floor(n * stride + ((n * 0.618034) % 1) * (stride - 1)) - first;
      if (index >= count) return;
      if (index >= 0) this.#samples.push(add(origin, centreAt(index)));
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
