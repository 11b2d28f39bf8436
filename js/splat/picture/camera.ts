// From a caller's camera to the `View` of src/raster/view.hpp. All is in doubles until then.
import {
  column,
  cross,
  dot,
  invert,
  length,
  type Matrix,
  multiply,
  negate,
  normalize,
  type Point,
  row,
  subtract,
  vec3,
} from '../../math/matrix.js';
import type { View } from '../../wasm/picture.js';
import { uprightMatrix } from '../axes.js';
import type { Canvas } from './options.js';
import type { DrawnScene } from './tasks.js';
import type { MatrixCamera, PlacedCamera } from './types.js';

export const USUAL_FOV = 45;
/** The near plane, as a part of the distance to the target. There is no far one. */
const NEAR = 0.01;

export const tangentOfHalf = (degrees: number): number => Math.tan((degrees * Math.PI) / 360);

/** Right, up and back. A camera that looks along its `up` has -Z at the top of its picture, or else Y. */
export function cameraAxes(toCamera: Point, up: Point = [0, 1, 0]): [Point, Point, Point] {
  const back = length(toCamera) > 0 ? normalize(toCamera) : ([0, 0, 1] as const);
  const candidates = [normalize(up), [0, 0, -1] as const, [0, 1, 0] as const].map((top) => cross(top, back));
  const right = normalize(candidates.find((side) => length(side) > 1e-9) ?? [1, 0, 0]);
  return [right, cross(back, right), back];
}

export function matricesOf(camera: PlacedCamera & { target: Point }, aspect: number): MatrixCamera {
  const { position, target, up, fov = USUAL_FOV, orthographicHeight } = camera;
  const toCamera = subtract(position, target);
  const axes = cameraAxes(toCamera, up);
  const view = [0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]);
  view.push(...axes.map((axis) => -dot(axis, position)), 1);

  const near = NEAR * length(toCamera);
  const zoom = orthographicHeight ? 2 / orthographicHeight : 1 / tangentOfHalf(fov);
  const depthColumns = orthographicHeight ? [0, 0, -1e-30, 0, 0, 0, -1, 1] : [0, 0, -1, -1, 0, 0, -2 * near, 0];
  return { view, projection: [zoom / aspect, 0, 0, 0, 0, zoom, 0, 0, ...depthColumns] };
}

/** The distances in front of the camera at which it gives the two ends of its range of depths. */
function clipDistances({ projection: p, depthRange = [-1, 1] }: MatrixCamera): { nearest: number; farthest: number } {
  const [nearest, far] = depthRange.map((depth) => (p[14] - depth * p[15]) / (p[10] - depth * p[11]));
  return { nearest, farthest: far > nearest ? far : Number.POSITIVE_INFINITY };
}

export function viewOf(camera: MatrixCamera, scene: DrawnScene, { width, height }: Canvas): View {
  const toCamera = multiply(camera.view, uprightMatrix(scene.axes));
  const toClip = multiply(camera.projection, toCamera);
  const toScene = invert(toCamera);
  const eye = column(toScene, 3);
  const origin = vec3((axis) => Math.fround(eye[axis]));
  const fromOrigin = (matrix: Matrix, index: number, factor: number): View['right'] => {
    const [x, y, z, w] = row(matrix, index).map((value) => value * factor);
    return [x, y, z, w + dot([x, y, z], origin)];
  };
  const isOrthographic = camera.projection[11] === 0;
  return {
    origin: [...origin, 0],
    right: fromOrigin(toClip, 0, width / 2),
    down: fromOrigin(toClip, 1, -height / 2),
    divisor: fromOrigin(toClip, 3, 1),
    depth: fromOrigin(toCamera, 2, -1),
    ...clipDistances(camera),
    sight: isOrthographic ? [...normalize(negate(column(toScene, 2))), 0] : [...subtract(origin, eye), 1],
    width,
    height,
    shDegree: scene.maxShDegree,
    antialiased: scene.antialiased,
    encodesSrgb: scene.colorSpace === 'linear',
  };
}
