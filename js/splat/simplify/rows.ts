// Picking splats out of a scene, and putting scenes end to end.
import { discard } from '../../runtime/buffers.js';
import { FLOAT_PLANES } from '../planes.js';
import { allocateArrays, arraysOf, type SplatArrays } from '../raster/table.js';

/** All that is needed to know where a scene's splats are. */
export type Outline = Pick<SplatArrays, 'count' | 'positions' | 'scales' | 'opacities'> & { shDegree: 0 };

export function outlineOf({ count, positions, scales, opacities }: SplatArrays): Outline {
  return { count, shDegree: 0, positions, scales, opacities };
}

/** Frees arrays at once. The collector would let hundreds of megabytes of them gather. */
export const discardSplats = (splats: SplatArrays): void => discard(...FLOAT_PLANES.map((name) => splats[name]));

function copyRows(from: Float32Array, to: Float32Array, width: number, indices: Uint32Array): void {
  for (let row = 0, at = 0; row < indices.length; row++) {
    const start = indices[row] * width;
    for (let k = 0; k < width; k++) to[at++] = from[start + k];
  }
}

/** New arrays of the splats at `indices`. */
export function pickSplats(splats: SplatArrays, indices: Uint32Array): SplatArrays {
  const picked = allocateArrays(indices.length, splats.shDegree);
  for (const { name, width } of arraysOf(splats.shDegree)) {
    copyRows(splats[name] as Float32Array, picked[name] as Float32Array, width, indices);
  }
  return picked;
}

export function joinSplats(parts: readonly SplatArrays[], shDegree: number): SplatArrays {
  const whole = allocateArrays(
    parts.reduce((sum, { count }) => sum + count, 0),
    shDegree,
  );
  let first = 0;
  for (const part of parts) {
    for (const { name, width } of arraysOf(shDegree)) whole[name]?.set(part[name] ?? [], first * width);
    first += part.count;
  }
  return whole;
}
