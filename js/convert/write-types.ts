import type { SplatFileType } from '../splat/types.js';
import type { EditedSource, EditOptions, MergeOptions, SceneSource, SourceOptions, WorkOptions } from './edit-types.js';

export interface SogOptions {
  /** SOG: 2 or 3; by default 3 only if the scene needs it. SPZ: 4, the default, or 3. */
  version?: 2 | 3 | 4;
  /**
   * SOG: the maximum number of entries in the SH palette; up to 65,536 in version 2 and 262,144 in version 3. Default:
   * the largest power of two not above the splat count, at most 65,536.
   */
  paletteSize?: number;
}

/** The type of file to write, and the settings of each type. A setting of another type is a `TypeError`. */
export interface FileOptions extends SogOptions {
  type: SplatFileType;
  /**
   * PLY: whether to add `opacity_linear`, which stores opacities above 1. Default: only if such opacities are found.
   */
  linearOpacity?: boolean;
  /** PLY: writes the original trainer's 62 floats and nothing else, for programs that take no other layout. */
  inriaLayout?: boolean;
  /** SPZ: writes PLY's axes (RDF) and no record of them, for programs that assume every SPZ has those axes. */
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
   * A scene that is drawn at every level, such as a sky. If this is given or is `false`, a source that is a streamed
   * SOG is read without its own environment.
   */
  environment?: SceneSource | EditedSource | false;
  /** Generates the levels: the sources are merged into one scene, and each level has half the splats of the last. */
  levels?: 'auto';
  /** The tree is split until its leaves average at most this many splats of the finest level. Default 8,192. */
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
