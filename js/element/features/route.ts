// The camera's poses along a walking path.
import { distance, type Point, subtract } from '../../math/matrix.js';
import { clamp, OrbitCamera } from '../base/orbit-camera.js';
import type { Pose } from '../settings/types.js';
import { angleBetween, ease, mix, mixPoints, movedTo } from './geometry.js';

/** The eyes are at the mean height of this many points to each side, which makes a ramp of a flight of stairs. */
const SMOOTHED_POINTS = 3;
/** In eye heights: the way ahead is the direction between the points this far behind and ahead. */
const [BEHIND, AHEAD] = [0.4, 0.9];
/** In eye heights: the camera takes this far to turn to the way ahead, and as far to turn to its last pose. */
const TURN_LENGTH = 1.5;

export interface FlightPath {
  length: number;
  /** `t` is the fraction of the length. */
  poseAt(t: number): Pose;
}

function eyesAbove(feet: readonly Point[], eyeHeight: number): Point[] {
  return feet.map(([x, , z], i) => {
    const reach = Math.min(SMOOTHED_POINTS, i, feet.length - 1 - i);
    const near = feet.slice(i - reach, i + reach + 1);
    return [x, eyeHeight + near.reduce((sum, point) => sum + point[1], 0) / near.length, z];
  });
}

/**
 * From one pose to another, by the points of `Voxels.findPath`. With `facesAhead`, the camera looks where it is going
 * for the middle of a long way. Otherwise it turns evenly from the first direction to the last.
 */
export function routeAlong(
  feet: readonly Point[],
  from: Pose,
  to: Pose,
  eyeHeight: number,
  facesAhead: boolean,
): FlightPath {
  const points = [from.position, ...eyesAbove(feet, eyeHeight).slice(1, -1), to.position];
  const lengths = [0];
  for (let i = 1; i < points.length; i++) lengths.push(lengths[i - 1] + distance(points[i - 1], points[i]));
  const length = lengths[points.length - 1];

  /** Returns the segment at this distance along the path, and the fraction within it. */
  const locate = (along: number): [number, number] => {
    const next = lengths.findIndex((end, i) => i === points.length - 1 || (i > 0 && end >= along));
    return [next - 1, clamp((along - lengths[next - 1]) / (lengths[next] - lengths[next - 1]) || 0, 0, 1)];
  };
  const positionAt = (along: number): Point => {
    const [i, share] = locate(along);
    return mixPoints(points[i], points[i + 1], share);
  };

  // Each heading is within half a turn of the previous one, so that they can be interpolated.
  const [start, end] = [from, to].map((pose) => Object.assign(new OrbitCamera(), { pose }));
  let heading = start.yaw;
  const headings = lengths.map((along) => {
    const [x, , z] = subtract(positionAt(along - BEHIND * eyeHeight), positionAt(along + AHEAD * eyeHeight));
    heading += angleBetween(heading, Math.atan2(x, z));
    return heading;
  });
  const turnLength = TURN_LENGTH * eyeHeight;
  const isAhead = facesAhead && length > 2 * turnLength;
  const lastHeading = isAhead ? heading : start.yaw;
  const endYaw = lastHeading + angleBetween(lastHeading, end.yaw);

  const anglesAt = (t: number): { yaw: number; pitch: number } => {
    if (!isAhead) return { yaw: mix(start.yaw, endYaw, t), pitch: mix(start.pitch, end.pitch, t) };
    const [i, share] = locate(t * length);
    const weight = ease(Math.min(1, (Math.min(t, 1 - t) * length) / turnLength));
    const [yaw, pitch] = t < 0.5 ? [start.yaw, start.pitch] : [endYaw, end.pitch];
    return { yaw: mix(yaw, mix(headings[i], headings[i + 1], share), weight), pitch: mix(pitch, 0, weight) };
  };
  return {
    length,
    poseAt(t) {
      const { pose } = Object.assign(new OrbitCamera(), anglesAt(t), {
        distance: mix(start.distance, end.distance, t),
      });
      return movedTo(pose, positionAt(t * length));
    },
  };
}
