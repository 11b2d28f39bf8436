import { add, type Box, distance, dot, type Point, subtract, vec3, ZERO } from '../../math/matrix.js';
import type { Camera } from '../../render/base/types.js';
import type { Pose } from '../settings/types.js';

export const DEFAULT_FOV = 45;
/** Radians above the horizon, for a scene that comes with no camera. */
const FRONT_PITCH = 0.25;
const MAX_PITCH = Math.PI / 2 - 0.01;
/** The fraction of the picture's width or height that a framed box fills. */
const FILL = 0.94;
/** The near plane, as a fraction of the distance to the target or of the scene's radius. There is no far plane. */
const NEAR = 0.01;
const DIRECTIONS_TO_FIT = 16;

/** If `min` is above `max`, the result is `max`. */
export const clamp = (value: number, min: number, max: number): number => Math.min(max, Math.max(min, value));

const times = (point: Point, factor: number): Point => vec3((i) => point[i] * factor);
const middleOf = ({ min, max }: Box): Point => times(add(min, max), 0.5);

/** Right, up and back. */
function axesOf(yaw: number, pitch: number): [right: Point, up: Point, back: Point] {
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [
    [cosYaw, 0, -sinYaw],
    [-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
    [sinYaw * cosPitch, sinPitch, cosYaw * cosPitch],
  ];
}

/** A camera with Y up, held as a target, a distance and two angles, and the moves that it can make. */
export class OrbitCamera {
  /** In degrees across the picture's shorter side, so that a phone shows the same subject whichever way it is held. */
  fov = DEFAULT_FOV;
  /** The scene's radius. Speeds and zoom limits are proportional to it. */
  radius = 1;
  target: Point = ZERO;
  distance = 4;
  /** In radians. At 0 the camera looks down -Z. */
  yaw = 0;
  /** In radians above the target. */
  pitch = FRONT_PITCH;

  get #axes(): ReturnType<typeof axesOf> {
    return axesOf(this.yaw, this.pitch);
  }

  get pose(): Pose {
    return { position: add(this.target, times(this.#axes[2], this.distance)), target: [...this.target] };
  }

  set pose({ position, target }: Pose) {
    const [x, y, z] = subtract(position, target);
    this.target = [...target];
    this.distance = distance(position, target) || this.radius;
    this.yaw = Math.atan2(x, z);
    this.pitch = Math.atan2(y, Math.hypot(x, z));
  }

  /** How far the picture reaches across and up, at a distance of 1. */
  #slopes(aspect: number): [number, number] {
    const shorter = Math.tan((this.fov * Math.PI) / 360);
    return [shorter * Math.max(1, aspect), shorter * Math.max(1, 1 / aspect)];
  }

  /**
   * Sets the parts of a pose that the attributes give, and derives the rest from the box. Without a position, call
   * `fit` next.
   */
  start(box: Box | null, position: Point | undefined, target: Point | undefined): void {
    if (box) this.radius = distance(box.min, box.max) / 2 || 1;
    this.target = target ?? (box ? middleOf(box) : ZERO);
    [this.yaw, this.pitch] = [0, FRONT_PITCH];
    if (position) this.pose = { position, target: this.target };
  }

  /** Backs off until the whole box is in view: from this side or, for a camera that will orbit it, from any side. */
  fit({ min, max }: Box, aspect: number, fromAnySide: boolean): void {
    const corners = Array.from({ length: 8 }, (_, corner) => vec3((i) => (corner & (1 << i) ? max : min)[i]));
    const [across, high] = this.#slopes(aspect).map((slope) => FILL * slope);
    const distances = Array.from({ length: fromAnySide ? DIRECTIONS_TO_FIT : 1 }, (_, direction) => {
      const axes = axesOf(this.yaw + (2 * Math.PI * direction) / DIRECTIONS_TO_FIT, this.pitch);
      return corners.map((corner) => {
        const [x, y, z] = axes.map((axis) => dot(axis, subtract(corner, this.target)));
        return z + Math.max(Math.abs(x) / across, Math.abs(y) / high);
      });
    });
    this.distance = Math.max(...distances.flat()) || this.radius;
  }

  /** Orbits the target. */
  orbit(yaw: number, pitch: number): void {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -MAX_PITCH, MAX_PITCH);
  }

  /** Turns on the spot. */
  look(yaw: number, pitch: number): void {
    const { position } = this.pose;
    this.orbit(yaw, pitch);
    this.target = subtract(position, times(this.#axes[2], this.distance));
  }

  /** Pans, so that the target moves by these fractions of the picture's shorter side. */
  pan(right: number, up: number): void {
    const side = 2 * this.distance * this.#slopes(1)[0];
    const [toRight, toUp] = this.#axes;
    this.target = add(this.target, add(times(toRight, right * side), times(toUp, up * side)));
  }

  /** In radii of the scene. `rise` is along Y. */
  fly(right: number, rise: number, forward: number): void {
    const [toRight, , toBack] = this.#axes;
    const way = add(subtract(times(toRight, right), times(toBack, forward)), [0, rise, 0]);
    this.target = add(this.target, times(way, this.radius));
  }

  zoom(factor: number): void {
    const [min, max] = [Math.min(this.distance, this.radius / 1000), Math.max(this.distance, this.radius * 100)];
    this.distance = clamp(this.distance * factor, min, max);
  }

  /** `nearDepth` is the depth of the near plane on the back end: -1 or 0. */
  matrices(width: number, height: number, nearDepth: number): Camera {
    const [axes, { position }] = [this.#axes, this.pose];
    const view = [0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]);
    view.push(...axes.map((axis) => -dot(axis, position)), 1);
    const [across, high] = this.#slopes(width / height);
    const near = NEAR * Math.min(this.distance, this.radius);
    const projection = [1 / across, 0, 0, 0, 0, 1 / high, 0, 0, 0, 0, -1, -1, 0, 0, (nearDepth - 1) * near, 0];
    return { view, projection, width, height };
  }

  /** Returns a point's position in the picture, as fractions from the top left, or `null` if it is outside. */
  locate(point: Point, aspect: number): { x: number; y: number; distance: number } | null {
    const offset = subtract(point, this.pose.position);
    const [right, up, back] = this.#axes.map((axis) => dot(axis, offset));
    const [across, high] = this.#slopes(aspect);
    const [x, y] = [0.5 - right / back / across / 2, 0.5 + up / back / high / 2];
    return back < 0 && Math.min(x, y) >= 0 && Math.max(x, y) <= 1 ? { x, y, distance: Math.hypot(...offset) } : null;
  }
}
