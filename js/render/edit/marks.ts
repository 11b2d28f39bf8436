// What an edit reads beside the splats, in one plane: the regions, and then two bits of state for each splat.

import { affineRows, determinant, invert, type Matrix, type Point } from '../../math/matrix.js';
import type { Range } from '../../math/range.js';
import type { Region } from '../base/edit-types.js';
import { MAX_REGIONS, SHAPES } from '../base/settings.js';
import type { Plane, PlaneStore } from '../gpu/planes.js';
import { RecordType, Words } from '../gpu/record.js';
import type { States } from './states.js';

export const REGION = /* @__PURE__ */ new RecordType('SpRegion', {
  /** Three rows, from a centre in the work buffer to the space in which the region is a unit shape. */
  toShape: 'mat3x4',
  factor: 'vec4',
  /** An index into `SHAPES`. */
  shape: 'uint',
  invert: 'uint',
  softness: 'float',
});

export const STATES_AT = MAX_REGIONS * REGION.texels;
export const STATES_A_TEXEL = 64;

/** A volume that has been scaled to zero contains nothing. This matrix has the same effect, by placing it far away. */
const NOWHERE: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1e15, 1];

/** Returns the transform from the space of `localBounds` to the space in which a volume is a unit shape. */
export function toShapeOf(region: Required<Region>): Matrix {
  const matrix = region.matrix as Matrix;
  return determinant(matrix) === 0 ? NOWHERE : invert(matrix);
}

export class Marks {
  readonly plane: Plane;
  readonly states: States | null;
  readonly #store: PlaneStore;

  constructor(store: PlaneStore, states: States | null) {
    this.#store = store;
    this.states = states;
    this.plane = store.create(STATES_AT + (states?.words.length ?? 0) / 4, 4);
    if (states?.count) store.write(this.plane, STATES_AT, states.words);
  }

  /** `origin` is what centres are relative to, in the scene's own space. */
  writeRegions(regions: readonly Required<Region>[], upright: Matrix, origin: Point): void {
    const words = new Words(regions.length * REGION.words);
    for (const [i, region] of regions.entries()) {
      REGION.write(words, i, {
        toShape: affineRows(toShapeOf(region), upright, origin),
        factor: [...region.tint, region.opacity],
        shape: SHAPES.indexOf(region.shape),
        invert: +region.invert,
        softness: region.softness,
      });
    }
    if (regions.length > 0) this.#store.write(this.plane, 0, words.uints);
  }

  /** `pages` is the result of `States.set`. */
  writeStates(pages: readonly Range[]): void {
    for (const { first, count } of pages) {
      const words = (this.states as States).words.subarray(first / 16, (first + count) / 16);
      this.#store.write(this.plane, STATES_AT + first / STATES_A_TEXEL, words);
    }
  }

  free(): void {
    this.#store.destroy(this.plane);
  }
}
