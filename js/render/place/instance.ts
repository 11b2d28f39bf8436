import {
  type Box,
  distance,
  EMPTY_BOX,
  IDENTITY,
  invert,
  type Matrix,
  multiply,
  type Point,
  transformBox,
  vec3,
  ZERO,
} from '../../math/matrix.js';
import { uprightMatrix } from '../../splat/axes.js';
import type { Axes } from '../../splat/types.js';
import type { ShownRange } from '../../stream/host.js';
import type { Editor } from '../edit/editor.js';
import type { PlacementSettings, SceneBounds } from '../types.js';
import type { PlacedRun } from './world.js';

function moveBounds(matrix: Matrix, bounds: SceneBounds | null): SceneBounds | null {
  return bounds && { ...transformBox(matrix, bounds), core: transformBox(matrix, bounds.core) };
}

/** A placement as the stages of a frame see it: its runs, and how they are to look. Its splats stay in their own space. */
export class Instance {
  /** Its place in a view's table, while it has runs. */
  index = 0;
  readonly shown = new Map<ShownRange, PlacedRun[]>();
  /** Every run that has slots, whether shown or on its way out. */
  readonly runs = new Set<PlacedRun>();
  /** From its own space to the world. A new array whenever it has changed. */
  toWorld = IDENTITY;
  /** Multiplies red, green, blue and opacity. */
  factor = [1, 1, 1, 1];
  /** In its own space. */
  clip: Box | null = null;
  /** A sphere round most of it, in its own space. A shader can subtract its centre exactly. */
  centre: Point = ZERO;
  radius = 0;
  /** The point of its own space that the positions in its slots are relative to. */
  origin: Point = ZERO;
  /** From its own space to that of `localBounds`. */
  upright = IDENTITY;
  /** While it has edits, this copies its splats. */
  editor: Editor | null = null;
  /** Which of a pass's effects apply to it: see ../effects/effects.ts. */
  effects = 0;
  #bounds: SceneBounds | null = null;
  #toOwn: Matrix | null = null;

  get toOwn(): Matrix {
    this.#toOwn ??= invert(this.toWorld);
    return this.#toOwn;
  }

  /** Scaled to nothing, a scene would still leave a dot of blur. */
  get hasSize(): boolean {
    const m = this.toWorld;
    return Boolean(m[0] || m[1] || m[2] || m[4] || m[5] || m[6] || m[8] || m[9] || m[10]);
  }

  /** Of its centres, in its own space. */
  get box(): Box | null {
    return this.#bounds;
  }

  get worldBounds(): SceneBounds | null {
    return moveBounds(this.toWorld, this.#bounds);
  }

  get uprightBounds(): SceneBounds | null {
    return moveBounds(this.upright, this.#bounds);
  }

  /** Takes what is known of the scene. `move` and `dress` must follow. */
  describe(axes: Axes, bounds: SceneBounds | null): void {
    this.upright = uprightMatrix(axes);
    if (!bounds) return;
    const { min, max } = bounds.core;
    this.#bounds = bounds;
    this.centre = vec3((i) => Math.fround((min[i] + max[i]) / 2));
    this.radius = distance(min, max) / 2;
  }

  move(matrix: ArrayLike<number>): void {
    this.toWorld = multiply(matrix, this.upright);
    this.#toOwn = null;
  }

  /** Until the next order arrives, the slots of a hidden placement are still drawn. They are made transparent. */
  dress({ tint, opacity, clipBox }: PlacementSettings, visible: boolean): void {
    const isEmpty = clipBox?.min.some((least, i) => least > clipBox.max[i]);
    this.factor = [...tint, visible ? opacity : 0];
    this.clip = isEmpty ? EMPTY_BOX : clipBox && transformBox(invert(this.upright), clipBox);
  }
}
