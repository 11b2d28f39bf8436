import type { SplatFileType } from '../splat/types.js';
import type { EditedSource, EditOptions, MergeOptions, SceneSource, SourceOptions, WorkOptions } from './edit-types.js';

export interface SogOptions {
  /** SOG: 2 or 3; by default 3 only if the scene needs it. SPZ: 4, the default, or 3. */
  version?: 2 | 3 | 4;
  /**
   * SOG: the maximum number of entries in the SH palette; up to 65,536 in version 2 and 262,144 in version 3. By default
   * the palette is only as large as its error requires, and has at most 65,536 entries.
   */
  paletteSize?: number;
  /** SOG: keeps every value as exact as the format allows, even where that would not show. */
  fullPrecision?: boolean;
}

/** What the encoder made of a scene that had a target. */
export interface EncodedReport {
  bytes: number;
  /** In decibels, against the scene as it reached the encoder, in close views that the file was not fitted to. */
  psnr: number;
  /** The number of splats in the file. */
  count: number;
  shDegree: number;
}

/**
 * A target for a SOG or an SPZ file. The encoder prunes, merges and rounds what shows least. A target that cannot be met
 * is the error `target-unreachable`.
 */
export interface TargetOptions {
  /** Writes the best-looking file of at most this many bytes. */
  maxBytes?: number | undefined;
  /** Writes the smallest file that keeps this PSNR, in decibels, in close views. At 40 the loss is hard to see. */
  minPsnr?: number | undefined;
  /** Is called once, after the last byte of a file that had a target. */
  onEncoded?: ((report: EncodedReport) => void) | undefined;
}

/** The type of file to write, and the settings of each type. A setting of another type is a `TypeError`. */
export interface FileOptions extends SogOptions, TargetOptions {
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
