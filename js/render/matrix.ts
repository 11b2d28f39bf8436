import { multiply as product } from '../gltf/matrix.js';
import { expectArgument } from '../runtime/errors.js';
import type { Bounds, Vec3 } from '../splat/types.js';
import type { ReadonlyBounds } from './types.js';

/** 4 × 4, column-major. Doubles, so that far placements and cameras cancel before anything is rounded for the GPU. */
export type Matrix = Readonly<Float64Array>;
export type Point = Readonly<Vec3>;

export const vec3 = (of: (axis: number) => number): Vec3 => [of(0), of(1), of(2)];
export const dot = (a: Point, b: Point): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
export const negate = (a: Point): Vec3 => vec3((i) => -a[i]);
const cross = (a: Point, b: Point): Vec3 =>
  vec3((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
export const column = (m: Matrix, index: number): Vec3 => vec3((i) => m[index * 4 + i]);

export function normalize(a: Point): Vec3 {
  const length = Math.hypot(...a) || 1;
  return vec3((i) => a[i] / length);
}

export const same = (a: Matrix | readonly unknown[], b: Matrix | readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** A copy of an argument that must be `length` finite numbers. */
export function numbers(given: ArrayLike<number>, length: number, name: string): number[] {
  const values = given?.length === length ? Array.from(given) : [];
  expectArgument(values.length > 0 && values.every(Number.isFinite), `${name} must be ${length} finite numbers.`);
  return values;
}

export const toMatrix = (given: ArrayLike<number>, name: string): Matrix => new Float64Array(numbers(given, 16, name));

export const translation = (by: Point = [0, 0, 0]): Matrix =>
  Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...by, 1);

export const multiply = (a: Matrix, b: Matrix): Matrix => new Float64Array(product(a, b));

/** Applies an affine matrix to a point or, with `w` zero, to a direction. */
export const transform = (m: Matrix, p: Point, w = 1): Vec3 =>
  vec3((i) => m[i] * p[0] + m[4 + i] * p[1] + m[8 + i] * p[2] + m[12 + i] * w);

export const row = (m: Matrix, i: number): number[] => [m[i], m[4 + i], m[8 + i], m[12 + i]];

/** The three rows of an affine matrix, as shaders and the sorter take it. */
export const affineRows = (m: Matrix): number[] => [...row(m, 0), ...row(m, 1), ...row(m, 2)];

const determinant = (m: Matrix): number => dot(column(m, 0), cross(column(m, 1), column(m, 2)));

/** The inverse of an affine matrix. A singular one gives its adjugate, so that the result stays finite. */
export function invert(m: Matrix): Matrix {
  const scale = 1 / (determinant(m) || 1);
  const inverse = new Float64Array(translation());
  for (let i = 0; i < 3; i++) {
    const normal = cross(column(m, (i + 1) % 3), column(m, (i + 2) % 3));
    for (let k = 0; k < 3; k++) inverse[k * 4 + i] = normal[k] * scale;
    inverse[12 + i] = -dot(normal, column(m, 3)) * scale;
  }
  return inverse;
}

export const EMPTY_BOX: ReadonlyBounds = { min: [1e30, 1e30, 1e30], max: [-1e30, -1e30, -1e30] };

export function transformBounds(m: Matrix, { min, max }: ReadonlyBounds): Bounds {
  const side = (pick: (a: number, b: number) => number): Vec3 =>
    vec3((i) =>
      [0, 1, 2].reduce(
        (sum, k) => sum + (m[k * 4 + i] && pick(m[k * 4 + i] * min[k], m[k * 4 + i] * max[k])),
        m[12 + i],
      ),
    );
  return { min: side(Math.min), max: side(Math.max) };
}

/**
 * The quaternion and even scale that a matrix applies to a Gaussian, or `null` if it scales unevenly. A mirror is a
 * rotation with a negative scale, and negating all three axes leaves a Gaussian as it was.
 */
export function similarity(m: Matrix): { rotation: number[]; scale: number } | null {
  const scale = Math.cbrt(determinant(m));
  const [x, y, z] = [0, 1, 2].map((k) => vec3((i) => m[k * 4 + i] / scale));
  const errors = [dot(x, x) - 1, dot(y, y) - 1, dot(z, z) - 1, dot(x, y), dot(y, z), dot(z, x)];
  if (!errors.every((error) => Math.abs(error) < 1e-5)) return null;
  // Each candidate is the quaternion times four times one of its components. The largest is the most exact.
  const candidates = [
    [1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  const sizes = candidates.map((candidate) => Math.hypot(...candidate));
  const largest = Math.max(...sizes);
  return { rotation: candidates[sizes.indexOf(largest)].map((part) => part / largest), scale: Math.abs(scale) };
}
