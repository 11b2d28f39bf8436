// Limits for an object: how near, how far, how high and how low the camera may orbit, and how far the visitor may pan.
import { type Point, vec3, ZERO } from '../../math/matrix.js';
import { parseKeyword, parseNumber, parsePositive } from '../base/attributes.js';
import { clamp } from '../base/orbit-camera.js';
import type { Mover, ViewerBase } from '../base/viewer-base.js';
import type { Pose } from '../settings/types.js';
import type { CameraController } from './camera.js';

type Interval = [min: number | undefined, max: number | undefined];
type Panning = 'free' | 'bounds' | 'none';

/** From degrees to radians. */
function parseElevation(text: string | null): number | undefined {
  const degrees = parseNumber(text);
  return Math.abs(degrees) <= 90 ? (degrees * Math.PI) / 180 : undefined;
}

const limit = (value: number, [min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY]: Interval): number =>
  clamp(value, min, max);

export class OrbitLimits {
  /** Whether the page has set any limit. */
  areSet = false;
  /** The last pose that the page, rather than the visitor, has chosen. The default limits always allow it. */
  givenPose: Pose;
  /** Until the visitor has moved the camera, the default limits have nothing to do. */
  hasVisitorMoved = false;
  readonly #viewer: ViewerBase;
  readonly #controller: CameraController;
  #distance: Interval = [undefined, undefined];
  #pitch: Interval = [undefined, undefined];
  #panning: Panning = 'free';
  /** The target before the present change. */
  #lastTarget: Point = ZERO;

  constructor(viewer: ViewerBase, controller: CameraController) {
    this.#viewer = viewer;
    this.#controller = controller;
    this.givenPose = viewer.camera.pose;
    viewer.on('camera-attributes', () => this.#readAttributes());
    viewer.on('constrain', (by) => this.#constrain(by));
  }

  /** Whether the visitor may move the target at all. */
  get allowPanning(): boolean {
    const { mode } = this.#controller;
    return mode === 'fly' || (mode !== 'walk' && this.#panning !== 'none');
  }

  #readAttributes(): void {
    const read = (name: string): string | null => this.#viewer.attribute(name);
    this.#distance = [parsePositive(read('min-distance')), parsePositive(read('max-distance'))];
    this.#pitch = [parseElevation(read('min-elevation')), parseElevation(read('max-elevation'))];
    const hasRange = [...this.#distance, ...this.#pitch].some((end) => end !== undefined);
    // The other limits are relative to the target, so free panning would be a way round them.
    this.#panning = parseKeyword<Panning>(read('panning'), [hasRange ? 'bounds' : 'free', 'free', 'bounds', 'none']);
    this.areSet = hasRange || this.#panning !== 'free';
  }

  #constrain(by: Mover): void {
    const { camera } = this.#viewer;
    const { isFirstPerson, bounds } = this.#controller;
    if (!isFirstPerson) {
      camera.distance = limit(camera.distance, this.#distance);
      camera.pitch = limit(camera.pitch, this.#pitch);
      if (by === 'visitor' && this.#panning === 'bounds' && bounds) {
        // A target that the page has put outside the bounds may come nearer to them, but may not go further away.
        const [{ target }, last] = [camera, this.#lastTarget];
        camera.target = vec3((i) =>
          clamp(target[i], Math.min(bounds.min[i], last[i]), Math.max(bounds.max[i], last[i])),
        );
      }
    }
    this.#lastTarget = camera.target;
    this.hasVisitorMoved ||= by === 'visitor';
    if (by === 'page' || by === 'flight') this.givenPose = camera.pose;
  }
}
