import type { Progress, Source } from '../runtime/options.js';
import type { ArrayOptions } from '../splat/arrays.js';
import type { Bounds, ConvertOptions, GaussiansInput, ReadOptions, SplatFileType, Vec3 } from '../splat/types.js';

/** A splat file, or Gaussians in memory. */
export type SceneSource = Source | GaussiansInput;

export interface Sphere {
  center: Readonly<Vec3>;
  radius: number;
}

/** A box, whose sides may be infinite, or a sphere. Its surface is part of it. */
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

/** The parts of one edit are made in the order listed here. */
export interface Edit {
  /** Keeps these splats, in the scene's order. They are counted from 0, as they reach this edit. */
  keep?: ArrayLike<number>;
  /** Drops these splats, which are counted as for `keep`. */
  drop?: ArrayLike<number>;
  /** Keeps the splats whose centres lie in this region. */
  crop?: EditRegion;
  /** Drops the splats whose centres lie in this region. */
  erase?: EditRegion;
  filter?: ColumnFilter | readonly ColumnFilter[];
  /** Drops invalid and fully transparent splats, and those less opaque than this number. `true` stands for 1/255. */
  dropInvisible?: boolean | number;
  /** Stands the scene upright, levels its ground and puts that at y = 0, and centres its subject above the origin. */
  straighten?: boolean | StraightenOptions;
  /** A uniform scale about the origin; positive. */
  scale?: number;
  /** A quaternion x, y, z, w, of any length but zero. SH turns with the scene. */
  rotate?: Readonly<[x: number, y: number, z: number, w: number]>;
  translate?: Readonly<Vec3>;
  /** Drops splats that hang in the air, alone or in small clumps. A warning says how many. */
  dropFloaters?: boolean | DropFloatersOptions;
  /** Replaces the splats with fewer that look like them. */
  simplify?: SimplifyOptions;
  /**
   * States regions and moves as the scene is drawn, with Y up, which is the space of a placement's `clipBox`.
   * By default they are in the input's own numbers. The edits within an edit inherit this.
   */
  upright?: boolean;
  /** Further edits, made in turn after this one. */
  edits?: readonly Edit[];
}

/** Here `dropFloaters` and `simplify` follow every other edit, those in `edits` too. A change of `axes` is last. */
export interface EditOptions extends Edit, ConvertOptions {}

/** One input of a merge, with edits that are made to it alone, before it joins the others. */
export interface EditedSource<Kind extends SceneSource = SceneSource>
  extends Edit,
    Pick<SourceOptions, 'sourceType' | 'sourceAxes' | 'lod'> {
  source: Kind;
}

export interface WriteProgress extends Progress {
  /** From 0 to 1, for a type that has work left when its input has been read. Absent until that work begins. */
  encoded?: number;
  /** From 0 to 1 over the whole job. It never falls, and is 1 only at the end. */
  fraction: number;
}

/** Options of every edit and writer. */
export interface WorkOptions extends ArrayOptions {
  /** Works off the caller's thread; for a SOG, on all cores. The result is the same. Simplifying a large scene does so by default. */
  worker?: boolean;
  /** Gives a warning in place of the error `visible-loss`, for a result that would not look as its inputs do. */
  allowLoss?: boolean;
  /** Gaussians in memory count with the bytes of their arrays. */
  onProgress?: (progress: WriteProgress) => void;
}

/** How to read the files among a function's sources. */
export interface SourceOptions extends Omit<ReadOptions, 'type' | keyof WorkOptions>, WorkOptions {
  /** Their type, for those that have no magic number. */
  sourceType?: SplatFileType;
}

/** How splats are simplified, to one count or to levels of detail. */
export interface MergeOptions {
  /** `'fast'`, the default, merges splats. `'best'` then refits them to pictures of the original. */
  quality?: 'fast' | 'best' | undefined;
  /**
   * The most opacity that a merged splat gets: from 1, the default, to 1.5625. More closes gaps in thin walls and skies,
   * but only PLY and SOG version 3 hold it, and not every viewer draws it.
   */
  maxOpacity?: number | undefined;
}

/** Give either `ratio` or `count`. */
export interface SimplifyOptions extends MergeOptions {
  /** The part of the splats to keep, above 0 and up to 1. At least one is kept. */
  ratio?: number | undefined;
  /** The number of splats to keep. A scene that has no more than this stays as it is. */
  count?: number | undefined;
}

export interface StraightenOptions {
  /** Scales the scene too, so that its subject is this high above the ground. */
  height?: number | undefined;
}

export interface DropFloatersOptions {
  /** At 2, splats count as floating at half the usual distance from the rest; at 0.5, at twice. Default 1. */
  strength?: number | undefined;
}
