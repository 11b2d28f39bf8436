import { column, invert, type Matrix, negate, normalize, same } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { finiteNumbers } from '../../runtime/values.js';
import type { Vec3 } from '../../splat/types.js';

/**
 * One view of the world. Matrices are column-major.
 *
 * @example
 * renderer.render({ view, projection, width: canvas.width, height: canvas.height });
 */
export interface Camera {
  /** The transform from the world to the camera, which looks down -Z. */
  view: ArrayLike<number>;
  /** Perspective or orthographic. */
  projection: ArrayLike<number>;
  /** The viewport, in pixels of the target. */
  width: number;
  height: number;
  /** The viewport's corner, as the back end counts it: from the bottom left in WebGL2, the top left in WebGPU. */
  x?: number | undefined;
  y?: number | undefined;
  /**
   * The depths that `projection` gives at the near and far planes. Default: `[-1, 1]` in WebGL2, `[0, 1]` in WebGPU.
   * `[1, 0]` is reversed depth.
   */
  depthRange?: readonly [near: number, far: number] | undefined;
  /**
   * What the target expects from a shader. Splats of the other space are converted. Default `'srgb'`, as for a
   * canvas; `'linear'` if the renderer's `colorFormat` ends in `-srgb`.
   */
  colorSpace?: 'srgb' | 'linear' | undefined;
  /** Identifies each view that shares a frame. Each id has its own sort order and colours. Default 0. */
  id?: string | number | undefined;
  /** For one of several eyes: the camera whose sort order, colours and levels they share. `joinEyes` sets it. */
  head?: Camera | undefined;
}

export type DepthRange = readonly [near: number, far: number];

export interface CameraDefaults {
  readonly depthRange: DepthRange;
  readonly colorSpace: 'srgb' | 'linear';
}

/** A checked copy of a caller's camera, with its defaults and derived values filled in. */
export interface Viewpoint {
  readonly id: string | number;
  readonly view: Matrix;
  readonly projection: Matrix;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly depthRange: DepthRange;
  readonly linear: boolean;
  readonly orthographic: boolean;
  /** The camera's position and unit direction in the world. */
  readonly eye: Readonly<Vec3>;
  readonly forward: Readonly<Vec3>;
  readonly head: Viewpoint | undefined;
}

export function readCamera(camera: Camera, defaults: CameraDefaults): Viewpoint {
  expectArgument(typeof camera === 'object' && camera !== null, 'A camera is { view, projection, width, height }.');
  const { id = 0, depthRange = defaults.depthRange, colorSpace = defaults.colorSpace } = camera;
  const view = finiteNumbers(camera.view, 16, 'camera.view');
  const projection = finiteNumbers(camera.projection, 16, 'camera.projection');
  const viewport = [camera.x ?? 0, camera.y ?? 0, camera.width, camera.height];
  const [x, y, width, height] = finiteNumbers(viewport, 4, "The camera's x, y, width and height");
  expectArgument(width >= 0 && height >= 0, "The camera's width and height must not be negative.");
  const [near, far] = finiteNumbers(depthRange, 2, 'camera.depthRange');
  expectArgument(
    Math.max(near, far) === 1 && [-1, 0].includes(Math.min(near, far)),
    'camera.depthRange is [-1, 1], [0, 1], or either reversed.',
  );
  expectArgument(colorSpace === 'srgb' || colorSpace === 'linear', "camera.colorSpace is 'srgb' or 'linear'.");
  const toWorld = invert(view);
  return {
    id,
    view,
    projection,
    x,
    y,
    width,
    height,
    depthRange: [near, far],
    linear: colorSpace === 'linear',
    orthographic: projection[11] === 0,
    eye: column(toWorld, 3),
    forward: normalize(negate(column(toWorld, 2))),
    head: camera.head && readCamera(camera.head, defaults),
  };
}

export function sameViewpoint(a: Viewpoint, b: Viewpoint): boolean {
  const rest = ({ x, y, width, height, depthRange, linear }: Viewpoint) => [
    x,
    y,
    width,
    height,
    ...depthRange,
    +linear,
  ];
  return same(a.view, b.view) && same(a.projection, b.projection) && same(rest(a), rest(b));
}
