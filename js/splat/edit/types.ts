import type { Source } from '../../runtime/options.js';
import type { Bounds, ConvertOptions, GaussiansInput, ReadOptions, SplatFileType, Vec3 } from '../types.js';

/** A splat file, or Gaussians in memory. */
export type SceneSource = Source | GaussiansInput;

/** Edits are stated in the input's own numbers, and made in the order listed here. A change of `axes` comes last. */
export interface EditOptions extends ConvertOptions {
  /** Keeps the splats whose centres lie in this box, its faces included. A side may be infinite. */
  crop?: Readonly<Bounds>;
  /** Drops invalid and fully transparent splats, and those less opaque than this number. `true` stands for 1/255. */
  dropInvisible?: boolean | number;
  /** A uniform scale about the origin; positive. */
  scale?: number;
  /** A quaternion x, y, z, w, of any length but zero. SH turns with the scene. */
  rotate?: Readonly<[x: number, y: number, z: number, w: number]>;
  translate?: Readonly<Vec3>;
}

/** How to read the files among a function's sources. */
export interface SourceOptions extends Omit<ReadOptions, 'type' | 'worker'> {
  /** Their type, for those that have no magic number. */
  sourceType?: SplatFileType;
}
