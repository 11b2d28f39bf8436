import { cross, dot, invert, type Matrix, normalize, type Point, transform } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { finiteNumbers } from '../../runtime/values.js';
import type { Vec3 } from '../../splat/types.js';
import type { Viewpoint } from '../base/camera.js';
import type { Placement, RaycastOptions } from '../base/types.js';

/**
 * A ray that may represent a pixel. Splats are widened by `width + spread · distance`, as blur widens them on screen.
 */
export interface PickRay {
  origin: Point;
  /** Of unit length. */
  direction: Point;
  near: number;
  far: number;
  width: number;
  spread: number;
  /** If given, only this placement is tested. */
  placement?: Placement | undefined;
}

export function worldRay(
  origin: ArrayLike<number>,
  direction: ArrayLike<number>,
  options: RaycastOptions = {},
): PickRay {
  const { placement, near = 0, far = Number.POSITIVE_INFINITY } = options;
  const toward = normalize(finiteNumbers(direction, 3, 'direction') as Vec3);
  expectArgument(toward.some(Boolean), 'direction must not be zero.');
  return {
    origin: finiteNumbers(origin, 3, 'origin') as Vec3,
    direction: toward,
    near,
    far,
    width: 0,
    spread: 0,
    placement,
  };
}

export function pixelRay(camera: Viewpoint, x: number, y: number, blur: number): PickRay {
  const { projection: p, orthographic, depthRange } = camera;
  finiteNumbers([x, y], 2, 'x and y');
  const ndc = [(2 * x) / camera.width - 1, 1 - (2 * y) / camera.height];
  const toWorld = invert(camera.view);
  const origin = orthographic ? transform(toWorld, [(ndc[0] - p[12]) / p[0], (ndc[1] - p[13]) / p[5], 0]) : camera.eye;
  const step = transform(toWorld, orthographic ? [0, 0, -1] : [(ndc[0] + p[8]) / p[0], (ndc[1] + p[9]) / p[5], -1], 0);
  const length = Math.hypot(...step);
  const [near, far] = depthRange.map((depth) => ((p[14] - depth * p[15]) / (p[10] - depth * p[11])) * length);
  const sigma = (2 * Math.sqrt(blur)) / Math.abs(p[5] * camera.height);
  return {
    origin,
    direction: normalize(step),
    near,
    far: far > near ? far : Number.POSITIVE_INFINITY,
    width: orthographic ? sigma * length : 0,
    spread: orthographic ? 0 : sigma,
  };
}

/** Returns the transform from the world to a space in which the ray starts at zero and points along +Z. */
export function toRaySpace({ origin, direction }: PickRay): Matrix {
  const across = normalize(cross(direction, Math.abs(direction[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0]));
  const axes = [across, cross(direction, across), direction];
  const columns = [0, 1, 2].flatMap((k) => [...axes.map((axis) => axis[k]), 0]);
  return [...columns, ...axes.map((axis) => -dot(axis, origin)), 1];
}
