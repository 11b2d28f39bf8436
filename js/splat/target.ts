import { expectArgument } from '../runtime/errors.js';
import { expectAxes } from './axes.js';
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
  expectArgument(typeof options === 'object' && options !== null, 'Options must be an object.');
  const { maxShDegree = Number.POSITIVE_INFINITY, axes, sourceAxes } = options;
  const isDegree = maxShDegree >= 0 && Math.floor(maxShDegree) === maxShDegree;
  expectArgument(isDegree, 'maxShDegree must be a whole number, zero or more.');
  expectAxes(axes, 'axes');
  expectAxes(sourceAxes, 'sourceAxes');
  return { format: 'floats', maxShDegree, origin: [0, 0, 0], axes, sourceAxes };
}

/** The kernels work in f32, so this is the origin that they really use. */
export function toOrigin(origin: Readonly<Vec3> = [0, 0, 0]): Vec3 {
  const rounded = Array.from(origin, Math.fround);
  expectArgument(rounded.length === 3 && rounded.every(Number.isFinite), 'origin must be three finite numbers.');
  return rounded as Vec3;
}

export function packedTarget(options: PackOptions & { sourceAxes?: Axes }): Target {
  const target = floatTarget(options);
  const { format = 'compact' } = options;
  const origin = toOrigin(layoutOf(format).sharesExponent ? options.origin : undefined);
  return { ...target, format, origin, maxShDegree: Math.min(target.maxShDegree, MAX_PACKED_SH_DEGREE) };
}
