// Matrices are column-major.
export type Vec3 = [x: number, y: number, z: number];

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const scale = (a: Vec3, factor: number): Vec3 => [a[0] * factor, a[1] * factor, a[2] * factor];
export const subtract = (a: Vec3, b: Vec3): Vec3 => add(a, scale(b, -1));
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export function multiply(a: ArrayLike<number>, b: ArrayLike<number>): Float32Array<ArrayBuffer> {
  return Float32Array.from({ length: 16 }, (_, i) => {
    const [row, column] = [i % 4, i - (i % 4)];
    return a[row] * b[column] + a[row + 4] * b[column + 1] + a[row + 8] * b[column + 2] + a[row + 12] * b[column + 3];
  });
}

export function transformPoint(m: ArrayLike<number>, [x, y, z]: Vec3): Vec3 {
  return [0, 1, 2].map((row) => m[row] * x + m[row + 4] * y + m[row + 8] * z + m[row + 12]) as Vec3;
}

/** A camera's right, up and backward directions. Yaw 0 looks down -Z; a positive pitch looks down on the scene. */
export function cameraAxes(yaw: number, pitch: number): [right: Vec3, up: Vec3, back: Vec3] {
  const [sy, cy, sp, cp] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [
    [cy, 0, -sy],
    [-sy * sp, cp, -cy * sp],
    [sy * cp, sp, cy * cp],
  ];
}

export function viewMatrix(eye: Vec3, axes: [Vec3, Vec3, Vec3]): Float32Array<ArrayBuffer> {
  const columns = [0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]);
  return Float32Array.of(...columns, ...axes.map((axis) => -dot(axis, eye)), 1);
}

export interface Lens {
  /** The field of view across the shorter side of the picture, in radians. */
  fov: number;
  aspect: number;
  near: number;
  far: number;
  /** Clip depth from 0 to 1, as WebGPU has it, instead of WebGL's -1 to 1. */
  zeroToOne: boolean;
}

export function perspective({ fov, aspect, near, far, zeroToOne }: Lens): Float32Array<ArrayBuffer> {
  const y = Math.min(1, aspect) / Math.tan(fov / 2);
  const z = (zeroToOne ? far : far + near) / (near - far);
  const w = ((zeroToOne ? 1 : 2) * far * near) / (near - far);
  return Float32Array.of(y / aspect, 0, 0, 0, 0, y, 0, 0, 0, 0, z, -1, 0, 0, w, 0);
}
