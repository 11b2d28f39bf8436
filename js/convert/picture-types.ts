import type { Progress } from '../runtime/options.js';
import type { ReadOptions, Vec3 } from '../splat/types.js';

/** A camera given by its position. As in the renderer, coordinates are those of the upright scene, with Y up. */
export interface PlacedCamera {
  position: Readonly<Vec3>;
  /** What it looks at. Default: the middle of the scene's subject. */
  target?: Readonly<Vec3> | undefined;
  /** Default `[0, 1, 0]`. */
  up?: Readonly<Vec3> | undefined;
  /** The vertical field of view, in degrees. Default 45. */
  fov?: number | undefined;
  /** Makes the camera orthographic. The value is the height of the picture, in the scene's units. */
  orthographicHeight?: number | undefined;
}

/** The camera that the renderer takes. Matrices are column-major. */
export interface MatrixCamera {
  /** The transform from the upright scene to the camera, which looks down -Z. */
  view: ArrayLike<number>;
  projection: ArrayLike<number>;
  /** The picture's size, unless the options give one. */
  width?: number | undefined;
  height?: number | undefined;
  /** The depths that `projection` gives at the near and far planes. Default `[-1, 1]`. */
  depthRange?: readonly [near: number, far: number] | undefined;
}

export type PictureCamera = PlacedCamera | MatrixCamera;

export interface PictureOptions extends Omit<ReadOptions, 'axes' | 'allowLoss' | 'onProgress'> {
  /** `loaded` and `total` count thousandths of the work, reading included. */
  onProgress?: (progress: Progress & { fraction: number }) => void;
  /** In pixels, up to 16,384. */
  width?: number | undefined;
  height?: number | undefined;
  /**
   * Red, green, blue and optional alpha from 0 to 1; or `'#rrggbb'`, `'#rrggbbaa'` or `'transparent'`. Default black.
   */
  background?: readonly number[] | string | undefined;
  /** `true` treats the scene as a place, with cameras inside it, and `false` as an object. Default: detected. */
  inside?: boolean | undefined;
  /** The vertical field of view of automatic cameras, in degrees. Default: 45 for an object, 65 in a place. */
  fov?: number | undefined;
}

/** The size is 1280 × 720 by default. */
export interface RenderSplatsOptions extends PictureOptions {
  /** Default: the survey's start view. A scene whose file does not state its axes is stood upright first. */
  camera?: PictureCamera | undefined;
  /** Without an encoding, the result is a `Picture`. Use `RenderImageOptions` for an image file. */
  encoding?: undefined;
}

export interface RenderImageOptions extends Omit<RenderSplatsOptions, 'encoding'> {
  /** Gives the bytes of an image file in place of a `Picture`. A WebP has at most 16,383 pixels on a side. */
  encoding: 'png' | 'webp';
}

/** The size is 768 × 768 by default. `worker` is true by default for large scenes. */
export interface CompareSplatsOptions extends PictureOptions {
  /** Default: twelve views of the first scene, around an object or inside a place. */
  cameras?: readonly PictureCamera[] | undefined;
  /** Adds `sideBySide` to the result. */
  sideBySide?: boolean | undefined;
}

/** Pixels as in an `ImageData`: rows of RGBA bytes from the top down, in sRGB, not premultiplied. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8ClampedArray<ArrayBuffer>;
}

/** How alike two scenes look in a set of views. */
export interface Scores {
  /** The peak signal-to-noise ratio of RGB over those views, in dB. `Infinity` if the pictures are identical. */
  psnr: number;
  /** The mean structural similarity (SSIM) of the pictures' luma. 1 means identical. */
  ssim: number;
}

/** The scores over all views. With the default cameras, it also has the scores of each kind of view. */
export interface Comparison extends Scores {
  /** The views from an object's radius, or from where a visitor can stand in a place. */
  close?: Scores;
  /** The views that show the whole of an object. A place has none. */
  far?: Scores;
  /** A PNG file of the view with the lowest PSNR: the first scene, the second, and their difference times eight. */
  sideBySide?: Uint8Array<ArrayBuffer>;
}
