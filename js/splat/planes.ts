// Maps between the named arrays of the public types and the numbered planes of src/splat/planes.hpp.
import { LAYOUT_NAMES } from '../wasm/splat/planes.js';
import { layoutOf, shCoefficients } from './layouts.js';
import type { SceneHeader } from './reader.js';
import type { Bounds, Gaussians, SplatFormat, Splats, Vec3 } from './types.js';

/** A GPU layout, or the float arrays of `Gaussians`. */
export type Layout = SplatFormat | 'floats';

/** In the order of C++'s `Layout`. */
export const LAYOUTS: readonly Layout[] = LAYOUT_NAMES;

export const PLANE_INDICES = [0, 1, 2, 3, 4, 5] as const;

/** The name of each plane's array, or `undefined` for a plane that is not used. */
export const PACKED_PLANES = ['color', 'transformA', 'transformB', undefined, undefined, 'sh'] as const;
export const FLOAT_PLANES = ['positions', 'rotations', 'scales', 'colors', 'opacities', 'sh'] as const;

export const shValues = (degree: number): number => 3 * shCoefficients(degree);

/** What is known about decoded splats before their arrays exist. */
export interface DecodedHeader extends SceneHeader {
  format: Layout;
  origin: Vec3;
}

export function toSplats(header: DecodedHeader, planes: readonly ArrayBuffer[], bounds: Bounds): Splats {
  const [color, transformA, transformB, , , sh] = planes.map((plane) => new Uint32Array(plane));
  const format = header.format as SplatFormat;
  const { words, shEncoding } = layoutOf(format);
  const hasSh = header.shDegree > 0;
  return {
    ...header,
    format,
    count: transformA.length / words.transformA,
    color,
    transformA,
    transformB: words.transformB > 0 ? transformB : null,
    sh: hasSh ? sh : null,
    shEncoding: hasSh ? shEncoding : null,
    bounds,
  };
}

export function toGaussians({ format, origin, ...header }: DecodedHeader, planes: readonly ArrayBuffer[]): Gaussians {
  const [positions, rotations, scales, colors, opacities, sh] = planes.map((plane) => new Float32Array(plane));
  const count = opacities.length;
  return { ...header, count, positions, rotations, scales, colors, opacities, sh: header.shDegree > 0 ? sh : null };
}
