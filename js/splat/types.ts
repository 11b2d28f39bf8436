import type { LoadOptions } from '../runtime/options.js';

/** 24 bytes a splat, with exact positions. The default. */
export const GSPLATDATA_COMPACT = 'compact';
/** 20 bytes a splat: compact's attributes, with positions in 64 bits. */
export const GSPLATDATA_TIGHT = 'tight';
/** 32 bytes a splat. The most precise. */
export const GSPLATDATA_LARGE = 'large';

/** A GPU layout; docs/layouts.md gives the bits of each. */
export type SplatFormat = typeof GSPLATDATA_COMPACT | typeof GSPLATDATA_TIGHT | typeof GSPLATDATA_LARGE;

/** The format of the SH plane: `'sh8'` with compact and tight, `'sh16'` with large. */
export type ShEncoding = 'sh8' | 'sh16';

export type SplatFileType = 'ply' | 'compressed-ply' | 'spz' | 'splat' | 'ksplat' | 'sog' | 'glb';

export type Vec3 = [x: number, y: number, z: number];

type Orders<A extends string, B extends string, C extends string> = `${A}${B}${C}` | `${A}${C}${B}`;
type Width = 'R' | 'L';
type Height = 'U' | 'D';
type Depth = 'F' | 'B';

/** Where +X, +Y and +Z point: Right or Left, Up or Down, Forward or Back. three.js is `'RUB'`, glTF `'LUF'`. */
export type Axes = Orders<Width, Height, Depth> | Orders<Height, Width, Depth> | Orders<Depth, Width, Height>;

export interface Bounds {
  min: Vec3;
  max: Vec3;
}

/** Text and JSON that came with a file. Writers keep what their type can hold. */
export interface SplatMetadata {
  comments: string[];
  extras?: unknown;
}

/** What a scene says about itself. Encoding and decoding carry it over. */
export interface SceneTraits {
  axes: Axes;
  /** Whether the scene was trained with antialiasing, so that a renderer must scale opacity with its blur. */
  antialiased: boolean;
  colorSpace: 'srgb' | 'linear';
  metadata: SplatMetadata;
}

/** Splats packed for a GPU, in the file's order. Planes have no padding. */
export interface Splats extends SceneTraits {
  format: SplatFormat;
  count: number;
  /** 0 to 3. */
  shDegree: number;
  /** One word a splat; two in large. */
  color: Uint32Array;
  /** Four words a splat. */
  transformA: Uint32Array;
  /** One word a splat in compact, two in large; `null` in tight. */
  transformB: Uint32Array | null;
  /** What tight's positions are relative to. Zero in the other layouts. */
  origin: Vec3;
  /** `null` at degree 0, as is `shEncoding`. */
  sh: Uint32Array | null;
  shEncoding: ShEncoding | null;
  /** The bounds of the centres. All zero when there are none. */
  bounds: Bounds;
}

/** Splats at full precision. */
export interface Gaussians extends SceneTraits {
  count: number;
  shDegree: number;
  /** x, y, z. */
  positions: Float32Array;
  /** x, y, z, w, of unit length. */
  rotations: Float32Array;
  /** Three standard deviations, one for each local axis; linear. */
  scales: Float32Array;
  /** Base colour r, g, b (`0.5 + C0·dc`), not clamped. */
  colors: Float32Array;
  /** 0 to 1; above 1 in decimated scenes. */
  opacities: Float32Array;
  /** `3K` values a splat: coefficient by coefficient, r, g, b within each. `null` at degree 0. */
  sh: Float32Array | null;
}

type RequiredOfGaussians = 'count' | 'positions' | 'rotations' | 'scales' | 'colors' | 'opacities';

/** Gaussians built by hand. The SH degree follows from the length of `sh`, and `axes` defaults to `'RUB'`. */
export type GaussiansInput = Pick<Gaussians, RequiredOfGaussians> & Partial<Omit<Gaussians, RequiredOfGaussians>>;

export interface ConvertOptions {
  /** Drops SH above this degree. Packed splats hold at most 3. */
  maxShDegree?: number;
  /** Converts to these axes, SH included. */
  axes?: Axes;
}

export interface PackOptions extends ConvertOptions {
  /** Default `'compact'`. */
  format?: SplatFormat;
  /** For tight: the point that positions are stored relative to. Default zero. */
  origin?: Readonly<Vec3>;
}

export interface ReadOptions extends LoadOptions, ConvertOptions {
  /** The file's type. Needed only for a `.splat` or `.ksplat` whose name does not have that ending. */
  type?: SplatFileType;
  /** The axes that the file really has, when its type's convention is wrong for it. */
  sourceAxes?: Axes;
  /** For a `lod-meta.json`: the level to read. Default 0, the finest. */
  lod?: number;
  /** For a `lod-meta.json`: whether to append its environment to the level's splats. Default true. */
  environment?: boolean;
  /**
   * For glTF: whether SCALE is linear, as it is today, or a logarithm, as in drafts before April 2026. By default it is
   * a logarithm only in a file that has a negative scale or a signed type for it.
   */
  gltfScale?: 'linear' | 'log';
  /**
   * For PLY: `'linear'` for a file that stores plain sizes and opacities instead of their logarithms and logits. By
   * default this is detected from the file's first rows.
   */
  plyValues?: 'standard' | 'linear';
  /** Reads a PLY in map coordinates even if rounding its positions to 32 bits shows. By default that is `visible-loss`. */
  allowLoss?: boolean;
  /** Decodes off the main thread, on all cores. */
  worker?: boolean;
}

export interface LoadSplatsOptions extends ReadOptions, PackOptions {}
