// The eased move of `flyTo`.
import { type Point, vec3 } from '../../math/matrix.js';
import { OrbitCamera } from '../base/orbit-camera.js';
import type { Pose } from '../base/types.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Features } from './index.js';

const mix = (a: number, b: number, t: number): number => a + (b - a) * t;
const mixPoints = (a: Point, b: Point, t: number): Point => vec3((i) => mix(a[i], b[i], t));

/** Starts and ends at rest. */
const ease = (t: number): number => (1 - Math.cos(Math.PI * t)) / 2;

/**
 * The pose at each share of the way. The direction turns the shorter way round, and the distance changes by a constant
 * factor. An orbiting camera swings round its target, so it passes beside an object. A flying one goes in a straight line.
 */
export function pathBetween(from: Pose, to: Pose, isOrbit: boolean): (t: number) => Pose {
  const [start, end] = [from, to].map((pose) => Object.assign(new OrbitCamera(), { pose }));
  const yaw = Math.atan2(Math.sin(end.yaw - start.yaw), Math.cos(end.yaw - start.yaw));
  return (t) => {
    const { pose } = Object.assign(new OrbitCamera(), {
      target: mixPoints(from.target, to.target, t),
      distance: start.distance * (end.distance / start.distance) ** t,
      yaw: start.yaw + yaw * t,
      pitch: mix(start.pitch, end.pitch, t),
    });
    if (isOrbit) return pose;
    const position = mixPoints(from.position, to.position, t);
    return { position, target: vec3((i) => position[i] + pose.target[i] - pose.position[i]) };
  };
}

export default class Flight {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  #current: { path(t: number): Pose; start: number; duration: number; end(): void } | null = null;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    viewer.on('advance', () => this.#advance());
    // No frame would come to end it.
    viewer.on('update', () => (viewer.loop.isOnScreen && features.loading.hasPicture) || this.#current?.end());
  }

  /** Resolves when the time is up, or when `signal` aborts. The caller sets the last pose. */
  fly(to: Pose, duration: number, signal: AbortSignal): Promise<void> {
    const { camera } = this.#features;
    const path = pathBetween(camera.pose, to, camera.mode !== 'fly');
    return new Promise((resolve) => {
      const end = (): void => {
        signal.removeEventListener('abort', end);
        this.#current = null;
        resolve();
      };
      signal.addEventListener('abort', end);
      this.#current = { path, start: performance.now(), duration, end };
      this.#viewer.loop.requestMove();
      this.#viewer.update();
    });
  }

  #advance(): void {
    const flight = this.#current;
    if (!flight) return;
    const t = Math.min(1, (performance.now() - flight.start) / flight.duration);
    this.#features.camera.setPose(flight.path(ease(t)), 'flight');
    // A listener of `camera-change` may have started another flight.
    if (t === 1 && flight === this.#current) flight.end();
  }
}
