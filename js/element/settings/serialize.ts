import { distance, type Point, vec3 } from '../../math/matrix.js';
import type { Vec3 } from '../../splat/types.js';
import type { Hotspot, Pose } from './types.js';

/** Rounds to a ten-thousandth of the viewing distance, however far from the origin the scene lies. */
export function roundPoint(point: Point, seenFrom: number): Vec3 {
  const decimals = Math.max(0, Math.min(20, 4 - Math.floor(Math.log10(seenFrom))));
  return vec3((i) => Number(point[i].toFixed(decimals)) + 0);
}

export function roundPose({ position, target }: Pose): Pose {
  const away = distance(position, target);
  return { position: roundPoint(position, away), target: roundPoint(target, away) };
}

/** The `data-` attributes of the button that stands for a hotspot. */
export const datasetOf = ({ position, title, text = '', view = '' }: Hotspot): Record<string, string> => ({
  position: Array.from(position).join(' '),
  title,
  text,
  view,
});
