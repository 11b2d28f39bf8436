// The eased move of `flyTo`.
import { OrbitCamera } from '../base/orbit-camera.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Pose } from '../settings/types.js';
import { angleBetween, ease, mix, mixPoints, movedTo } from './geometry.js';
import type { Features } from './index.js';

const DEFAULT_DURATION_MS = 1200;

export interface FlightPlan {
  /** `t` is the fraction of the way. */
  poseAt(t: number): Pose;
  /** In milliseconds, for a caller who gives none. */
  duration: number;
}

/**
 * Returns the pose at each fraction of the way. The direction turns the shorter way, and the distance changes by a
 * constant factor. An orbiting camera swings around its target, so it passes beside an object. A flying camera goes in
 * a straight line.
 */
export function pathBetween(from: Pose, to: Pose, isOrbit: boolean): (t: number) => Pose {
  const [start, end] = [from, to].map((pose) => Object.assign(new OrbitCamera(), { pose }));
  const yaw = angleBetween(start.yaw, end.yaw);
  return (t) => {
    const { pose } = Object.assign(new OrbitCamera(), {
      target: mixPoints(from.target, to.target, t),
      distance: start.distance * (end.distance / start.distance) ** t,
      yaw: start.yaw + yaw * t,
      pitch: mix(start.pitch, end.pitch, t),
    });
    return isOrbit ? pose : movedTo(pose, mixPoints(from.position, to.position, t));
  };
}

export default class Flight {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  #current: (FlightPlan & { start: number; end(): void }) | null = null;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    viewer.on('advance', () => this.#advance());
    // End the flight if the viewer cannot draw, because no frame would come to end it.
    viewer.on('update', () => (viewer.loop.isOnScreen && features.loading.hasPicture) || this.#current?.end());
  }

  /** Resolves when the time is up, or when `signal` aborts. The caller sets the last pose. */
  async fly(to: Pose, duration: number | undefined, signal: AbortSignal): Promise<void> {
    const { camera } = this.#features;
    const plan =
      camera.mode === 'walk'
        ? await this.#features
            .use('walking')
            .then((walking) => walking.plan(to))
            .catch(() => null)
        : { poseAt: pathBetween(camera.pose, to, camera.mode !== 'fly'), duration: DEFAULT_DURATION_MS };
    if (!plan || signal.aborted) return;
    return new Promise((resolve) => {
      const end = (): void => {
        signal.removeEventListener('abort', end);
        this.#current = null;
        resolve();
      };
      signal.addEventListener('abort', end);
      this.#current = { poseAt: plan.poseAt, duration: duration ?? plan.duration, start: performance.now(), end };
      this.#viewer.loop.requestMove();
      this.#viewer.update();
    });
  }

  #advance(): void {
    const flight = this.#current;
    if (!flight) return;
    const t = Math.min(1, (performance.now() - flight.start) / flight.duration);
    this.#features.camera.setPose(flight.poseAt(ease(t)), 'flight');
    // A listener of `camera-change` may have started another flight.
    if (t === 1 && flight === this.#current) flight.end();
  }
}
