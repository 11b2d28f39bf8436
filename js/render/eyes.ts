import { add, column, invert, type Matrix, multiply, subtract, transform, vec3 } from '../math/matrix.js';
import { expectArgument } from '../runtime/errors.js';
import { finiteNumbers } from '../runtime/values.js';
import type { Camera } from './base/types.js';

/** The near plane of the head's frustum, as a fraction of the distance to the eyes. */
const NEAR = 0.5;
const MIN_SETBACK = 1e-3;

/** How far an eye sees to each side, at a distance of 1 in front of the head. */
function slopesOf(projection: Matrix, toHead: Matrix): [x: number, y: number][] {
  return [-1, 1].flatMap((x) =>
    [-1, 1].map((y): [number, number] => {
      const corner = [(x + projection[8]) / projection[0], (y + projection[9]) / projection[5], -1] as const;
      const [right, up, back] = transform(toHead, corner, 0);
      return [-right / back, -up / back];
    }),
  );
}

/**
 * Makes the eyes of one head share an order, colours and a choice of levels, so that they agree and the work is done once.
 *
 * @example
 * for (const eye of joinEyes([left, right])) renderer.render(eye);
 */
export function joinEyes(eyes: readonly Camera[]): Camera[] {
  expectArgument(Array.isArray(eyes) && eyes.length > 0, 'joinEyes() takes an array of cameras.');
  const [views, projections] = (['view', 'projection'] as const).map((name) =>
    eyes.map((eye) => finiteNumbers(eye?.[name], 16, `camera.${name}`)),
  );
  expectArgument(!projections.some((projection) => projection[11] === 0), 'An eye must have perspective.');
  // The head has the orientation of its first eye.
  const toHead = views.map((view) => multiply(views[0], invert(view)));
  const slopes = projections.flatMap((projection, i) => slopesOf(projection, toHead[i]));
  const [left, right, bottom, top] = [0, 1].flatMap((axis) =>
    [Math.min, Math.max].map((pick) => pick(...slopes.map((slope) => slope[axis]))),
  );

  // The head is between the eyes, and far enough behind them that its frustum contains theirs.
  const places = toHead.map((matrix) => column(matrix, 3));
  const middle = vec3((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
  const setbacks = places.map((place) => {
    const [x, y, z] = subtract(place, middle);
    return z + Math.max(x / (x < 0 ? left : right), y / (y < 0 ? bottom : top));
  });
  const setback = Math.max(MIN_SETBACK, ...setbacks.filter(Number.isFinite));
  const view = [...views[0]];
  view.splice(12, 3, ...subtract(column(view, 3), add(middle, [0, 0, setback])));

  const [across, high] = [right - left, top - bottom];
  const depths = [(right + left) / across, (top + bottom) / high, -1, -1, 0, 0, -NEAR * setback, 0];
  const ids = eyes.map(({ id }, i) => id ?? i);
  const head: Camera = {
    id: `head ${ids}`,
    view,
    projection: [2 / across, 0, 0, 0, 0, 2 / high, 0, 0, ...depths],
    depthRange: [0, 1],
    // As many pixels for each degree as the first eye has.
    width: (eyes[0].width * projections[0][0] * across) / 2,
    height: (eyes[0].height * projections[0][5] * high) / 2,
  };
  return eyes.map((eye, i) => ({ ...eye, id: ids[i], head }));
}
