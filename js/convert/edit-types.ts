import type { Progress, Source } from '../runtime/options.js';
import type { ArrayOptions } from '../splat/arrays.js';
import type { Bounds, ConvertOptions, GaussiansInput, ReadOptions, SplatFileType, Vec3 } from '../splat/types.js';

/** A splat file, or Gaussians in memory. */
export type SceneSource = Source | GaussiansInput;

export interface Sphere {
  center: Readonly<Vec3>;
  radius: number;
}

/** A box, whose sides may be infinite, or a sphere. Points on the surface count as inside. */
export type EditRegion = Readonly<Bounds> | Readonly<Sphere>;

/** Keeps the splats whose value in a column lies from `min` to `max`, both included. */
export interface ColumnFilter {
  /**
   * `x`, `y`, `z`, `size` (the largest scale), `opacity` (0 to 1), `red`, `green` or `blue` (base colour); or the name
   * of any other property of a PLY, such as `scale_0` or `segment_id`.
   */
  column: string;
  min?: number;
  max?: number;
  /** Drops those splats instead. */
  invert?: boolean;
}

/** The parts of one edit are applied in the order listed here. */
export interface Edit {
  /** Keeps the splats with these indices, in the scene's order. Indices start at 0, and refer to this edit's input. */
  keep?: ArrayLike<number>;
  /** Drops the splats with these indices, which are counted as for `keep`. */
  drop?: ArrayLike<number>;
  /** Keeps the splats whose centres lie in this region. */
  crop?: EditRegion;
  /** Drops the splats whose centres lie in this region. */
  erase?: EditRegion;
  filter?: ColumnFilter | readonly ColumnFilter[];
  /** Drops invalid and fully transparent splats, and those whose opacity is below this number. `true` means 1/255. */
  dropInvisible?: boolean | number;
  /** Stands the scene upright, levels its ground and puts that at y = 0, and centres its subject above the origin. */
  straighten?: boolean | StraightenOptions;
  /** A uniform scale about the origin. It must be positive. */
  scale?: number;
  /** A quaternion x, y, z, w, of any non-zero length. The spherical harmonics rotate with the scene. */
  rotate?: Readonly<[x: number, y: number, z: number, w: number]>;
  translate?: Readonly<Vec3>;
  /** Drops splats that hang in the air, alone or in small clumps. A warning reports how many were dropped. */
  dropFloaters?: boolean | DropFloatersOptions;
  /** Replaces the splats with fewer that look like them. */
  simplify?: SimplifyOptions;
  /**
   * If true, regions and transforms are given in the space in which the scene is drawn, with Y up, like a placement's
   * `clipBox`. By default they are in the input's own coordinates. Nested edits inherit this setting.
   */
  upright?: boolean;
  /** More edits, which are applied in order after this one. */
  edits?: readonly Edit[];
}

/** Here `dropFloaters` and `simplify` run after all other edits, including `edits`. `axes` is applied last. */
export interface EditOptions extends Edit, ConvertOptions {}

/** One input of a merge, with edits that apply only to it, before the merge. */
export interface EditedSource<Kind extends SceneSource = SceneSource>
  extends Edit,
    Pick<SourceOptions, 'sourceType' | 'sourceAxes' | 'lod'> {
  source: Kind;
}

export interface WriteProgress extends Progress {
  /** The progress of encoding from 0 to 1, for types that encode after reading. Absent until encoding begins. */
  encoded?: number;
  /** The progress of the whole job from 0 to 1. It never decreases, and reaches 1 only at the end. */
  fraction: number;
}

/** Options of every edit and writer. */
export interface WorkOptions extends ArrayOptions {
  /**
   * Runs the work off the caller's thread, and for a SOG on all cores. The result is the same. This is the default when
   * a large scene is simplified.
   */
  worker?: boolean;
  /** If the result would look different from its inputs, gives a warning instead of the error `visible-loss`. */
  allowLoss?: boolean;
  /** For Gaussians in memory, progress counts the bytes of their arrays. */
  onProgress?: (progress: WriteProgress) => void;
}

/** How to read the files among a function's sources. */
export interface SourceOptions extends Omit<ReadOptions, 'type' | keyof WorkOptions>, WorkOptions {
  /** The type of the input files, for types that have no magic number. */
  sourceType?: SplatFileType;
}

/** How splats are simplified, to one count or to levels of detail. */
export interface MergeOptions {
  /** `'fast'`, the default, merges splats. `'best'` then refits them to pictures of the original. */
  quality?: 'fast' | 'best' | undefined;
  /**
   * The maximum opacity of a merged splat, from 1 (the default) to 1.5625. A higher value closes gaps in thin walls and
   * skies, but only PLY and SOG version 3 can store it, and not every viewer draws it.
   */
  maxOpacity?: number | undefined;
}

/** Give either `ratio` or `count`. */
export interface SimplifyOptions extends MergeOptions {
  /** The fraction of the splats to keep, above 0 and up to 1. At least one splat is kept. */
  ratio?: number | undefined;
  /** The number of splats to keep. A scene with this many or fewer is unchanged. */
  count?: number | undefined;
}

export interface StraightenOptions {
  /** Also scales the scene, so that its subject has this height above the ground. */
  height?: number | undefined;
}

export interface DropFloatersOptions {
  /** At 2, a splat counts as a floater at half the default distance from the rest. At 0.5, at twice. Default 1. */
  strength?: number | undefined;
}
