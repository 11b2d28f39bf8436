import { column, invert, type Matrix, multiply, type Point, row, transform, vec3, ZERO } from '../math/matrix.js';
import type { StreamCamera } from './host.js';

/** The side and far planes in the camera's space, each giving distance, positive inside. */
function frustum({ projection, depthRange: [near, far] }: StreamCamera): number[][] {
  const w = row(projection, 3);
  const between = (axis: number, sign: number, edge: number): number[] => {
    const plane = row(projection, axis).map((value, i) => sign * (edge * w[i] - value));
    const length = Math.hypot(plane[0], plane[1], plane[2]);
    // A far plane at infinity has no normal.
    return length > 0 ? plane.map((value) => value / length) : [0, 0, 0, 1];
  };
  const sides = [0, 1].flatMap((axis) => [between(axis, 1, 1), between(axis, -1, -1)]);
  return [...sides, between(2, Math.sign(far - near), far)];
}

/** The rays of a camera's picture in a scene's own space: `RayBundle` of src/lod/screen_metrics.hpp. */
function fanOf(
  { projection: p, depthRange: [near], orthographic }: StreamCamera,
  toView: Matrix,
  toScene: Matrix,
): number[] {
  const toClip = multiply(p, toView);
  const across: Point[] = [
    [1 / p[0], 0, 0],
    [0, 1 / p[5], 0],
  ];
  const [origin, direction]: Point[][] = orthographic
    ? [
        [[-p[12] / p[0], -p[13] / p[5], 0], ...across],
        [[0, 0, -1], ZERO, ZERO],
      ]
    : [
        [ZERO, ZERO, ZERO],
        [[p[8] / p[0], p[9] / p[5], -1], ...across],
      ];
  return [
    ...[0, 1, 3].flatMap((i) => row(toClip, i)),
    // Only the first is a point.
    ...[...origin, ...direction].flatMap((vector, i) => transform(toScene, vector, +(i === 0))),
    (p[14] - near * p[15]) / (p[10] - near * p[11]),
  ];
}

/** A camera in a scene's own space: `Eye` of src/lod/screen_metrics.hpp. `detail` multiplies sizes on screen. */
export function eyeOf(camera: StreamCamera, toWorld: Matrix, detail: number): number[] {
  const { projection, width, height, orthographic } = camera;
  const toView = multiply(camera.view, toWorld);
  const toScene = invert(toView);
  const planes = frustum(camera).flatMap((plane) =>
    [0, 1, 2, 3].map((k) => plane.reduce((sum, value, i) => sum + value * toView[4 * k + i], 0)),
  );
  const axisScale = vec3((axis) => Math.hypot(...column(toView, axis)));
  const focal = Math.max(Math.abs(projection[0]) * width, Math.abs(projection[5]) * height) / 2;
  // For an orthographic camera, every distance is taken to be the width of its picture.
  const distance = orthographic ? Math.max(width, height) / focal : 1;
  return [
    ...planes,
    ...column(toScene, 3),
    ...(orthographic ? [0, 0, 0] : axisScale),
    Math.max(...axisScale),
    orthographic ? distance : 1e-30,
    focal * distance * detail,
    width * height * detail ** 2,
    width / height,
    ...fanOf(camera, toView, toScene),
  ];
}
