// Matrices are column-major.
export type Vec3 = [x: number, y: number, z: number];

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const scale = (a: Vec3, factor: number): Vec3 => [a[0] * factor, a[1] * factor, a[2] * factor];
export const subtract = (a: Vec3, b: Vec3): Vec3 => add(a, scale(b, -1));

export function multiply(a: ArrayLike<number>, b: ArrayLike<number>): Float32Array<ArrayBuffer> {
  return Float32Array.from({ length: 16 }, (_, i) => {
    const [row, column] = [i % 4, i - (i % 4)];
    return a[row] * b[column] + a[row + 4] * b[column + 1] + a[row + 8] * b[column + 2] + a[row + 12] * b[column + 3];
  });
}

export function transformPoint(m: ArrayLike<number>, [x, y, z]: Vec3): Vec3 {
  return [0, 1, 2].map((row) => m[row] * x + m[row + 4] * y + m[row + 8] * z + m[row + 12]) as Vec3;
}

export interface Box {
  min: Vec3;
  max: Vec3;
}

/** The box round some points. `null` for none. */
export function boxOf(points: readonly Vec3[]): Box | null {
  const corner = (side: keyof Box): Vec3 =>
    [0, 1, 2].map((axis) => Math[side](...points.map((point) => point[axis]))) as Vec3;
  return points.length > 0 ? { min: corner('min'), max: corner('max') } : null;
}
