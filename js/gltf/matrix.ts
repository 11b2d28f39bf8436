// Column-major 4 × 4 matrices, in doubles: a model placed on a globe needs them.
import type { GltfBounds } from './types.js';

type Numbers = ArrayLike<number>;

export const IDENTITY: readonly number[] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** Scales, then rotates, then translates. The quaternion need not have unit length, as quantized ones do not. */
export function compose(translation?: Numbers | null, rotation?: Numbers | null, scale?: Numbers | null): number[] {
  const [t, q, s] = [translation ?? [0, 0, 0], rotation ?? [0, 0, 0, 1], scale ?? [1, 1, 1]];
  const [x, y, z, w] = [q[0], q[1], q[2], q[3]];
  const k = 2 / (x * x + y * y + z * z + w * w || 1);
  // biome-ignore format: a column a line
  return [
    s[0] * (1 - k * (y * y + z * z)), s[0] * k * (x * y + z * w), s[0] * k * (x * z - y * w), 0,
    s[1] * k * (x * y - z * w), s[1] * (1 - k * (x * x + z * z)), s[1] * k * (y * z + x * w), 0,
    s[2] * k * (x * z + y * w), s[2] * k * (y * z - x * w), s[2] * (1 - k * (x * x + y * y)), 0,
    t[0], t[1], t[2], 1,
  ];
}

/** `a` times the matrix that starts at `offset` in `b`. */
export function multiply(a: Numbers, b: Numbers, offset = 0): number[] {
  const product: number[] = [];
  for (let at = offset; at < offset + 16; at += 4) {
    for (let row = 0; row < 4; row++) {
      product.push(a[row] * b[at] + a[row + 4] * b[at + 1] + a[row + 8] * b[at + 2] + a[row + 12] * b[at + 3]);
    }
  }
  return product;
}

export const emptyBounds = (): GltfBounds => ({
  min: [Infinity, Infinity, Infinity],
  max: [-Infinity, -Infinity, -Infinity],
});

export const boundsOrNull = (box: GltfBounds): GltfBounds | null =>
  box.min.every((least, axis) => least <= box.max[axis]) ? box : null;

/** Widens `bounds` to hold `box` after `matrix`. */
export function extendBounds(bounds: GltfBounds, box: GltfBounds, matrix: Numbers = IDENTITY): void {
  for (let row = 0; row < 3; row++) {
    let least = matrix[row + 12];
    let most = least;
    for (let axis = 0; axis < 3; axis++) {
      const factor = matrix[row + 4 * axis];
      least += Math.min(factor * box.min[axis], factor * box.max[axis]);
      most += Math.max(factor * box.min[axis], factor * box.max[axis]);
    }
    if (least < bounds.min[row]) bounds.min[row] = least;
    if (most > bounds.max[row]) bounds.max[row] = most;
  }
}
