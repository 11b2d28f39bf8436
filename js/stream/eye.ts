import { column, invert, type Matrix, multiply, row, vec3 } from '../math/matrix.js';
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

/** A camera in a scene's own space: `Eye` of src/lod/sight.hpp. `detail` multiplies sizes on screen. */
export function eyeOf(camera: StreamCamera, toWorld: Matrix, detail: number): number[] {
  const { projection, width, height, orthographic } = camera;
  const toView = multiply(camera.view, toWorld);
  const planes = frustum(camera).flatMap((plane) =>
    [0, 1, 2, 3].map((k) => plane.reduce((sum, value, i) => sum + value * toView[4 * k + i], 0)),
  );
  const stretch = vec3((axis) => Math.hypot(...column(toView, axis)));
  const focal = Math.max(Math.abs(projection[0]) * width, Math.abs(projection[5]) * height) / 2;
  // To an orthographic camera, everything is as far away as its picture is wide.
  const distance = orthographic ? Math.max(width, height) / focal : 1;
  return [
    ...planes,
    ...column(invert(toView), 3),
    ...(orthographic ? [0, 0, 0] : stretch),
    Math.max(...stretch),
    orthographic ? distance : 1e-30,
    focal * distance * detail,
  ];
}
