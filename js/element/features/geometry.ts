// Geometry helpers that the lazily fetched features share.
import { add, invert, normalize, type Point, subtract, transform, vec3 } from '../../math/matrix.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Pose } from '../settings/types.js';

export interface Ray {
  origin: Point;
  /** Of unit length. */
  direction: Point;
}

export const mix = (a: number, b: number, t: number): number => a + (b - a) * t;
export const mixPoints = (a: Point, b: Point, t: number): Point => vec3((i) => mix(a[i], b[i], t));

/** Goes from 0 to 1, and starts and ends at rest. */
export const ease = (t: number): number => (1 - Math.cos(Math.PI * t)) / 2;

/** The turn from one angle to another, the shorter way round. */
export const angleBetween = (from: number, to: number): number => Math.atan2(Math.sin(to - from), Math.cos(to - from));

export const pointAlong = ({ origin, direction }: Ray, distance: number): Point =>
  vec3((i) => origin[i] + direction[i] * distance);

/** A pose at another position that looks in the same direction. */
export const movedTo = (pose: Pose, position: Point): Pose => ({
  position,
  target: add(position, subtract(pose.target, pose.position)),
});

/** The camera's ray through a point, which is given in CSS pixels from the top left of the viewer. */
export function rayThrough({ camera, loop }: ViewerBase, x: number, y: number): Ray {
  const { width, height } = loop.size;
  const { view, projection } = camera.matrices(width, height, 0);
  const inView: Point = [((2 * x) / width - 1) / projection[0], (1 - (2 * y) / height) / projection[5], -1];
  return { origin: camera.pose.position, direction: normalize(transform(invert(Array.from(view)), inView, 0)) };
}
