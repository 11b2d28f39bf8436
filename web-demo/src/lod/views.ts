// Views of a scene that comes with none.
import type { View } from 'splatpack/viewer';
import { add, type Box, scale, subtract, type Vec3 } from '../shared/math.js';

/** In the order of a walk round the scene. */
const SIDES = ['Front', 'Right', 'Back', 'Left'];

/** One view from each side. A landscape is seen from within, and an object from outside. */
export function viewsRound(box: Box, isLandscape: boolean): View[] {
  const [centre, half] = [scale(add(box.min, box.max), 0.5), scale(subtract(box.max, box.min), 0.5)];
  const radius = Math.hypot(...half) || 1;
  const at = (angle: number, [x, y, z]: Vec3): Vec3 => add(centre, [x * Math.sin(angle), y, z * Math.cos(angle)]);
  return SIDES.map((name, side) => {
    const angle = (2 * Math.PI * side) / SIDES.length;
    if (!isLandscape) return { name, position: at(angle, scale([1, 0.35, 1], 2 * radius)), target: centre };
    return {
      name,
      position: at(angle, [0.95 * half[0], 0.45 * half[1], 0.95 * half[2]]),
      target: at(angle + 1, [0.15 * half[0], -0.2 * half[1], 0.15 * half[2]]),
    };
  });
}
