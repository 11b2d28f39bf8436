import { layoutOf } from './layouts.js';
import type { Layout } from './planes.js';
import type { Axes, ConvertOptions, PackOptions, Vec3 } from './types.js';

/** What splats are to be decoded into. Plain data, so that it can go to a worker. */
export interface Target {
  format: Layout;
  maxShDegree: number;
  origin: Vec3;
  axes: Axes | undefined;
  sourceAxes: Axes | undefined;
}

const MAX_PACKED_SH_DEGREE = 3;

export function floatTarget(options: ConvertOptions & { sourceAxes?: Axes }): Target {
  const { maxShDegree = Number.POSITIVE_INFINITY, axes, sourceAxes } = options;
  return { format: 'floats', maxShDegree, origin: [0, 0, 0], axes, sourceAxes };
}

/** Rounds an origin to f32, which is the value that the kernels use. */
export const toOrigin = (origin: Readonly<Vec3> = [0, 0, 0]): Vec3 => Array.from(origin, Math.fround) as Vec3;

export function packedTarget(options: PackOptions & { sourceAxes?: Axes }): Target {
  const target = floatTarget(options);
  const { format = 'compact' } = options;
  const origin = toOrigin(layoutOf(format).sharesExponent ? options.origin : undefined);
  return { ...target, format, origin, maxShDegree: Math.min(target.maxShDegree, MAX_PACKED_SH_DEGREE) };
}
