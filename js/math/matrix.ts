// Matrices are 4 × 4, column-major, and in doubles, so that far scenes and cameras cancel before anything is rounded.

export type Matrix = readonly number[];
export type Point = readonly [x: number, y: number, z: number];
type Vec3 = [x: number, y: number, z: number];

export interface Box {
  readonly min: Point;
  readonly max: Point;
}

export const ZERO: Point = [0, 0, 0];
export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
export const EMPTY_BOX: Box = { min: [1e30, 1e30, 1e30], max: [-1e30, -1e30, -1e30] };

export const vec3 = (of: (axis: number) => number): Vec3 => [of(0), of(1), of(2)];
export const dot = (a: Point, b: Point): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const add = (a: Point, b: Point): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Point, b: Point): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const negate = (a: Point): Vec3 => [-a[0], -a[1], -a[2]];
export const length = (a: Point): number => Math.sqrt(dot(a, a));
export const distance = (a: Point, b: Point): number => length(subtract(a, b));
export const cross = (a: Point, b: Point): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export function normalize(a: Point): Vec3 {
  const size = Math.hypot(...a) || 1;
  return [a[0] / size, a[1] / size, a[2] / size];
}

/** Whether two lists have the same items. */
export function same(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export const column = (m: Matrix, i: number): Vec3 => [m[4 * i], m[4 * i + 1], m[4 * i + 2]];
export const row = (m: Matrix, i: number): number[] => [m[i], m[4 + i], m[8 + i], m[12 + i]];

/** The determinant of an affine matrix. */
export const determinant = (m: Matrix): number => dot(column(m, 0), cross(column(m, 1), column(m, 2)));

/** `a` times the matrix that starts at `offset` in `b`. */
export function multiply(a: ArrayLike<number>, b: ArrayLike<number>, offset = 0): number[] {
  const product = new Array<number>(16);
  for (let i = 0; i < 16; i++) {
    const left = i & 3;
    const right = offset + (i & 12);
    product[i] =
      0 + a[left] * b[right] + a[left + 4] * b[right + 1] + a[left + 8] * b[right + 2] + a[left + 12] * b[right + 3];
  }
  return product;
}

/** Applies an affine matrix to a point or, with `w` zero, to a direction. */
export const transform = (m: Matrix, p: Point, w = 1): Vec3 => [
  m[0] * p[0] + m[4] * p[1] + m[8] * p[2] + m[12] * w,
  m[1] * p[0] + m[5] * p[1] + m[9] * p[2] + m[13] * w,
  m[2] * p[0] + m[6] * p[1] + m[10] * p[2] + m[14] * w,
];

/** The three rows of the affine matrix `outer` times `inner`, for points that are given relative to `origin`. */
export function affineRows(outer: Matrix, inner: Matrix, origin: Point): number[] {
  const shift = transform(outer, transform(inner, origin));
  const rows = new Array<number>(12);
  for (let i = 0; i < 3; i++) {
    for (let k = 0; k < 3; k++) {
      rows[4 * i + k] = outer[i] * inner[4 * k] + outer[4 + i] * inner[4 * k + 1] + outer[8 + i] * inner[4 * k + 2];
    }
    rows[4 * i + 3] = shift[i];
  }
  return rows;
}

/** The inverse of an affine matrix. A singular one gives its adjugate, so that the result stays finite. */
export function invert(m: Matrix): Matrix {
  const x = column(m, 0);
  const y = column(m, 1);
  const z = column(m, 2);
  const shift = column(m, 3);
  const a = cross(y, z);
  const b = cross(z, x);
  const c = cross(x, y);
  const s = 1 / (dot(x, a) || 1);
  // biome-ignore format: a line for each column
  return [
    a[0] * s, b[0] * s, c[0] * s, 0,
    a[1] * s, b[1] * s, c[1] * s, 0,
    a[2] * s, b[2] * s, c[2] * s, 0,
    -dot(a, shift) * s, -dot(b, shift) * s, -dot(c, shift) * s, 1,
  ];
}

/** Returns the bounding box of a transformed box. Its sides may be infinite. */
export function transformBox(m: Matrix, { min, max }: Box): { min: Vec3; max: Vec3 } {
  const side = (pick: (a: number, b: number) => number): Vec3 =>
    vec3((i) =>
      [0, 1, 2].reduce(
        (sum, k) => sum + (m[k * 4 + i] && pick(m[k * 4 + i] * min[k], m[k * 4 + i] * max[k])),
        m[12 + i],
      ),
    );
  return { min: side(Math.min), max: side(Math.max) };
}
