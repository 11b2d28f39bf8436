import type { Progress } from '../runtime/options.js';
import type { ReadOptions, Vec3 } from '../splat/types.js';

/** A camera by where it stands. As in the renderer, the scene has been stood upright, with Y up. */
export interface PlacedCamera {
  position: Readonly<Vec3>;
  /** What it looks at. Default: the middle of the scene's subject. */
  target?: Readonly<Vec3> | undefined;
  /** Default `[0, 1, 0]`. */
  up?: Readonly<Vec3> | undefined;
  /** The vertical field of view, in degrees. Default 45. */
  fov?: number | undefined;
  /** Makes it orthographic: the height of the picture, in the scene's units. */
  orthographicHeight?: number | undefined;
}

/** The camera that the renderer takes. Matrices are column-major. */
export interface MatrixCamera {
  /** From the upright scene to the camera, which looks down -Z. */
  view: ArrayLike<number>;
  projection: ArrayLike<number>;
  /** The picture's size, unless the options give one. */
  width?: number | undefined;
  height?: number | undefined;
  /** The depths that `projection` gives at the near and far planes. Default `[-1, 1]`. */
  depthRange?: readonly [near: number, far: number] | undefined;
}

export type PictureCamera = PlacedCamera | MatrixCamera;

export interface PictureOptions extends Omit<ReadOptions, 'axes' | 'onProgress'> {
  /** `loaded` and `total` count thousandths of the work, reading included. */
  onProgress?: (progress: Progress & { fraction: number }) => void;
  /** In pixels, up to 16,384. */
  width?: number | undefined;
  height?: number | undefined;
  /** Red, green, blue and perhaps alpha, each from 0 to 1; or `'#rrggbb'`, `'#rrggbbaa'` or `'transparent'`. Default black. */
  background?: readonly number[] | string | undefined;
  /** Takes the scene for a place, whose cameras stand inside it, or for an object. By default the survey decides. */
  inside?: boolean | undefined;
  /** The vertical field of view of cameras that are not given, in degrees. Default: 45 for an object, 65 in a place. */
  fov?: number | undefined;
}

/** The size is 1280 × 720 by default. */
export interface RenderSplatsOptions extends PictureOptions {
  /** Default: the survey's start view, with an unmarked scene stood upright. */
  camera?: PictureCamera | undefined;
  /** A `Picture` is not encoded. `RenderImageOptions` ask for an image file. */
  encoding?: undefined;
}

export interface RenderImageOptions extends Omit<RenderSplatsOptions, 'encoding'> {
  /** Gives the bytes of an image file in place of a `Picture`. A WebP has at most 16,383 pixels on a side. */
  encoding: 'png' | 'webp';
}

/** The size is 768 × 768 by default. `worker` is true by default for large scenes. */
export interface CompareSplatsOptions extends PictureOptions {
  /** Default: twelve of the first scene: round an object, or inside a place. */
  cameras?: readonly PictureCamera[] | undefined;
}

/** As an `ImageData` has it: rows of RGBA bytes from the top down, in sRGB, not premultiplied. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8ClampedArray<ArrayBuffer>;
}

export interface Comparison {
  /** Of red, green and blue over all the views, in dB. `Infinity` if the pictures are the same. */
  psnr: number;
  /** The mean structural similarity of their luma, up to 1. */
  ssim: number;
}
