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
import type { Range } from '../../math/range.js';
import { uprightMatrix } from '../../splat/axes.js';
import type { Axes } from '../../splat/types.js';
import type { ShownRange } from '../../stream/host.js';
import type { PlacementSettings, SceneBounds } from '../base/types.js';
import type { CopyProgram } from '../gpu/backend.js';
import type { Planes } from '../gpu/planes.js';
import type { Run } from '../gpu/slots.js';
import type { SplatSet } from '../load/splat-set.js';
import type { Storage } from '../load/storage.js';

/**
 * What SH depends on, in an instance's own space: the camera's position, or the direction to an orthographic camera.
 */
export type Look = readonly [x: number, y: number, z: number, isPosition: 0 | 1];

/** A run in the work buffer. Only the world changes it. */
export interface PlacedRun extends Run {
  readonly instance: Instance;
  readonly set: SplatSet<PlacedRun>;
  readonly tint: Point | undefined;
  /** How many of its splats the work buffer has. */
  copied: number;
  /** Where the sorter has its centres, if an edit has moved them. */
  moved?: { sorterId: number; origin: Point } | undefined;
}

/** Some of a run's splats, by their indices in its set. */
export interface RunPart extends Range {
  run: PlacedRun;
}

/** A range of a set, and the splats that replace it, if any. The first splat of `storage` replaces that of index `first`. */
export interface PatchedRange extends Range {
  patch?: { storage: Storage; first: number } | undefined;
}

/** What a placement's edits give the copy pass. */
export interface InstanceEdit {
  /** The program to copy with. What it reads is on the GPU when this returns. */
  program(): CopyProgram;
  /** Splits a range wherever the source of its splats changes. */
  cut(range: Range): PatchedRange[];
  /** Called at the end of each update of the work buffer, with the parts that it has written, if any. */
  copied(parts: readonly RunPart[], planes: Planes): void;
}

function moveBounds(matrix: Matrix, bounds: SceneBounds | null): SceneBounds | null {
  return bounds && { ...transformBox(matrix, bounds), core: transformBox(matrix, bounds.core) };
}

/** A placement as the stages of a frame see it: its runs, and how they are to look. Its splats stay in their own space. */
export class Instance {
  /** The instance's index in a view's table, while it has runs. */
  index = 0;
  readonly shown = new Map<ShownRange, PlacedRun[]>();
  /** Every run that has slots, whether it is shown or waiting to be retired. */
  readonly runs = new Set<PlacedRun>();
  /** The transform from its own space to the world. It is a new array whenever it has changed. */
  toWorld = IDENTITY;
  /** Multiplies red, green, blue and opacity. */
  factor = [1, 1, 1, 1];
  /** The clip box, in its own space. */
  clip: Box | null = null;
  /** A sphere around most of the instance, in its own space. A shader can subtract its centre exactly. */
  centre: Point = ZERO;
  radius = 0;
  /** The point of its own space that the positions in its slots are relative to. */
  origin: Point = ZERO;
  /** The transform from its own space to that of `localBounds`. */
  upright = IDENTITY;
  /** Set by `World.setEdit`. */
  edit: InstanceEdit | null = null;
  /** Which of a pass's effects apply to it: see ../effects/effects.ts. */
  effects = 0;
  #bounds: SceneBounds | null = null;
  #toOwn: Matrix | null = null;

  get toOwn(): Matrix {
    this.#toOwn ??= invert(this.toWorld);
    return this.#toOwn;
  }

  /** False if it is scaled to zero. Such a scene is not drawn, because blur would still leave a dot. */
  get hasSize(): boolean {
    const m = this.toWorld;
    return Boolean(m[0] || m[1] || m[2] || m[4] || m[5] || m[6] || m[8] || m[9] || m[10]);
  }

  /** The bounds of its centres, in its own space. */
  get box(): Box | null {
    return this.#bounds;
  }

  get worldBounds(): SceneBounds | null {
    return moveBounds(this.toWorld, this.#bounds);
  }

  get uprightBounds(): SceneBounds | null {
    return moveBounds(this.upright, this.#bounds);
  }

  /** Sets what is known about the scene. `move` and `setAppearance` must be called afterwards. */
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
  setAppearance({ tint, opacity, clipBox, standby }: PlacementSettings, visible: boolean): void {
    const isEmpty = clipBox?.min.some((low, i) => low > clipBox.max[i]);
    this.factor = [...tint, visible && !standby ? opacity : 0];
    this.clip = isEmpty ? EMPTY_BOX : clipBox && transformBox(invert(this.upright), clipBox);
  }
}
