// The program that an edited placement is copied with.
import { affineRows, determinant, IDENTITY, type Matrix } from '../../math/matrix.js';
import type { EditSettings, Region, UniformValue } from '../base/edit-types.js';
import type { CopyProgram } from '../gpu/backend.js';
import type { Instance } from '../world/instance.js';
import type { EditDevice } from './device.js';
import type { Marks } from './marks.js';
import type { Shader } from './shader.js';

/** All that an edit does to splats. */
export interface Changes extends Omit<EditSettings, 'modifier'> {
  shader: Shader;
  uniforms: Readonly<Record<string, UniformValue>>;
  marks: Marks;
}

/**
 * Returns the quaternion of a matrix that only rotates and mirrors. Reversing all its axes leaves an ellipsoid
 * unchanged.
 */
function rotationOf(matrix: Matrix): number[] {
  const sign = determinant(matrix);
  const m = (row: number, col: number): number => sign * matrix[4 * col + row];
  const trace = m(0, 0) + m(1, 1) + m(2, 2);
  const [xw, yw, zw] = [m(2, 1) - m(1, 2), m(0, 2) - m(2, 0), m(1, 0) - m(0, 1)];
  const [xy, xz, yz] = [m(0, 1) + m(1, 0), m(0, 2) + m(2, 0), m(1, 2) + m(2, 1)];
  const square = (axis: number): number => 1 + 2 * m(axis, axis) - trace;
  // Each row is the quaternion times four times one of its components, so the longest row is the most accurate.
  const rows = [
    [square(0), xy, xz, xw],
    [xy, square(1), yz, yw],
    [xz, yz, square(2), zw],
    [xw, yw, zw, 1 + trace],
  ];
  const [longest] = rows.sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  return longest.map((part) => part / Math.hypot(...longest));
}

export function programOf(device: EditDevice, { origin, upright }: Instance, changes: Changes): CopyProgram {
  const { shader, uniforms, marks, regions, highlight } = changes;
  const values = {
    toUpright: affineRows(IDENTITY, upright, origin),
    rotation: rotationOf(upright),
    highlight,
    regions: regions.length,
    hasStates: +(marks.states !== null),
    ...Object.fromEntries(shader.values.map(({ name, field }) => [field, uniforms[name]])),
  };
  marks.writeRegions(regions as Required<Region>[], upright, origin);
  return device.program({
    shader,
    uniforms: (width, height) => shader.record.pack({ ...values, width, height } as never),
    textures: shader.textures.map((name) => uniforms[name] as object),
    marks: marks.plane,
  });
}
