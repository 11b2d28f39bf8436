import type { SplatFileType } from '../splat/types.js';
import type { EditedSource, EditOptions, MergeOptions, SceneSource, SourceOptions, WorkOptions } from './edit-types.js';

export interface SogOptions {
  /** SOG: 2, the default, or 3. SPZ: 4, the default, or 3. */
  version?: 2 | 3 | 4;
  /**
   * SOG: the most entries in the SH palette; up to 65,536 in version 2 and 262,144 in version 3.
   * Default: the largest power of two not above the splat count, at most 65,536.
   */
  paletteSize?: number;
}

/** The type of file to write, and the settings of each type. A setting of another type is a `TypeError`. */
export interface FileOptions extends SogOptions {
  type: SplatFileType;
  /** PLY: whether to add `opacity_linear`, which holds opacities above 1. Default: if the scene is seen to have any. */
  linearOpacity?: boolean;
  /** PLY: writes the original trainer's 62 floats and nothing else, for programs that take no other layout. */
  inriaLayout?: boolean;
  /** SPZ: writes the numbers in PLY's axes, RDF, with no record of that, for programs that take every SPZ to be so. */
  plyAxes?: boolean;
  /** SPZ: the bits kept of each SH value, 1 to 8. Default: 5 for degree 1 and 4 above it. */
  shBits?: number;
  /**
   * .ksplat: 0 for floats, 1 (the default) for 16 bits, 2 for 8-bit SH as well.
   * SPZ version 4: zstd's level, 1 to 22; default 3.
   */
  compressionLevel?: number;
}

export interface WriteSplatsOptions extends FileOptions, EditOptions, WorkOptions {}

export interface ConvertSplatsOptions extends FileOptions, EditOptions, SourceOptions {}

export interface StreamedSogOptions extends SogOptions, EditOptions, MergeOptions, Omit<SourceOptions, 'environment'> {
  /**
   * A scene that is drawn at every level, outside the tree: a sky, for example. With it, or with `false`, a source that
   * is a streamed SOG is read without its own.
   */
  environment?: SceneSource | EditedSource | false;
  /** Makes the levels: the sources are one scene, which is halved again and again. */
  levels?: 'auto';
  /** The tree is cut until leaves hold, on average, no more than this of the largest level. Default 8,192. */
  leafSplats?: number;
  /** A file holds whole leaves of one level, up to this many splats, or one larger leaf. Default 262,144. */
  fileSplats?: number;
}

/** One file of an asset that has several. */
export interface WrittenFile {
  /** Relative to the asset's folder, with forward slashes. */
  path: string;
  bytes: Uint8Array<ArrayBuffer>;
}
