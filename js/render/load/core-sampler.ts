import { coreOf, sampledAmong } from '../../math/core.js';
import { add } from '../../math/matrix.js';
import { centresOf } from '../../splat/layouts.js';
import type { Part, PartsHeader } from '../../splat/parts.js';
import type { Bounds, Vec3 } from '../../splat/types.js';
import type { SceneBounds } from '../base/types.js';

/** Finds a scene's core from a fixed number of its centres, while its parts arrive in any order. */
export class CoreSampler {
  readonly #header: PartsHeader;
  readonly #samples: Vec3[] = [];

  constructor(header: PartsHeader) {
    this.#header = header;
  }

  add({ first, count, transformA }: Part): void {
    const { format, origin } = this.#header;
    const centreAt = centresOf(format, transformA);
    for (const index of sampledAmong(first, count, this.#header.count))
      this.#samples.push(add(origin, centreAt(index)));
  }

  finish(bounds: Bounds): SceneBounds {
    return { min: [...bounds.min], max: [...bounds.max], core: coreOf(this.#samples, bounds) };
  }
}
