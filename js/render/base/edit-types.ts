import type { Splats, Vec3 } from '../../splat/types.js';
import type { Camera } from './camera.js';

/** A float; a vector of 2, 3 or 4 numbers; a matrix of 16; or a `WebGLTexture`, `GPUTexture` or `GPUTextureView`. */
export type UniformValue = number | ArrayLike<number> | object;

/**
 * Shader code that changes each splat, in the space of `localBounds`. Only the language of the back end is needed.
 *
 * @example
 * placement.modifier = {
 *   uniforms: { time: 0 },
 *   glsl: 'SpSplat modifySplat(SpSplat splat, uint index) { splat.center.y += sin(time); return splat; }',
 * };
 * placement.uniforms.time = 1.5;
 */
export interface Modifier {
  /** Each uniform is declared for the shader code under its name, with the type of its value. */
  uniforms?: Readonly<Record<string, UniformValue>>;
  /** Defines `SpSplat modifySplat(SpSplat splat, uint index)`. */
  glsl?: string;
  /** Defines `fn modifySplat(splat: SpSplat, index: u32) -> SpSplat`. */
  wgsl?: string;
}

/** A part of the space of `localBounds`. */
export interface Volume {
  /**
   * The shape before `matrix` is applied: the unit sphere, the box from -1 to 1, or everything behind the plane z = 0.
   */
  shape: 'sphere' | 'box' | 'plane';
  /** Affine and column-major. Default: the identity. */
  matrix?: ArrayLike<number>;
  /** Selects everything outside the shape instead. */
  invert?: boolean;
}

/**
 * Tints, fades or cuts the splats whose centres lie in a volume.
 *
 * @example
 * placement.regions = [{ shape: 'sphere', softness: 0.1, tint: [1, 0.2, 0.2] }];
 */
export interface Region extends Volume {
  /** The width of the band across the surface in which the effect fades, in the units of `localBounds`. Default 0. */
  softness?: number;
  /** Multiplies red, green and blue. */
  tint?: Readonly<Vec3>;
  /** Multiplies opacity. 0 cuts the splats away. */
  opacity?: number;
}

export type SplatState = 'normal' | 'selected' | 'hidden';

export interface Lasso {
  camera: Camera;
  /** The polygon's corners in pixels from the top left of the viewport, as pairs or as a flat list of x and y. */
  polygon: readonly ArrayLike<number>[] | ArrayLike<number>;
}

export type SplatQuery = Volume | Lasso | { state: SplatState };

/** Settings of a placement whose code is fetched when one is first used. */
export interface EditSettings {
  modifier: Readonly<Modifier> | null;
  /** Regions apply after the modifier. There may be at most 64. */
  regions: readonly Readonly<Region>[];
  /** The highlight's red, green and blue, and how far a selected splat's colour is blended towards it. */
  highlight: readonly [red: number, green: number, blue: number, strength: number];
}

/** An index is a splat's position in its file. A streamed scene has no indices, so these methods reject for one. */
export interface Editable {
  /** The values of the modifier's uniforms. Assigning one copies the splats again, and compiles nothing. */
  readonly uniforms: Record<string, UniformValue>;
  /**
   * Returns, in ascending order, the indices of the shown splats whose centres lie in a volume or a polygon, or of all
   * splats in a state.
   */
  select(query: SplatQuery): Promise<Uint32Array>;
  /** Hides, highlights or restores splats. Calls take effect in the order that they were made. */
  setState(indices: ArrayLike<number>, state: SplatState): Promise<void>;
  /** Replaces the splats from index `first` on, in this placement only. `splats` is kept, so do not modify it. */
  update(first: number, splats: Splats): Promise<void>;
}
