// `controls="walk"`: keeps the camera at eye height and out of walls, and walks it to where the visitor clicks.
import type { Voxels } from '../../collision/types.js';
import { distance, type Point, same, subtract } from '../../math/matrix.js';
import { parsePositive } from '../base/attributes.js';
import { clamp } from '../base/orbit-camera.js';
import type { Mover, ViewerBase } from '../base/viewer-base.js';
import type { Pose } from '../settings/types.js';
import type { FlightPlan } from './flight.js';
import { mix, movedTo, pointAlong, type Ray, rayThrough } from './geometry.js';
import type { Features } from './index.js';
import { routeAlong } from './route.js';

const HINTS = {
  mouse: 'Click where to go, or use W A S D. Drag to look.',
  touch: 'Tap where to go, or use the stick. Drag to look.',
};
const HINT_MS = 6000;
const NOT_YET = 'You can walk as soon as the floor and the walls have loaded.';
const NO_ROOM = 'There is no room to stand in the voxels at this eye height, so walking does not collide.';

/** Without voxels or `eye-height`, the eye height is assumed to be this fraction of the scene's radius. */
const GUESSED_EYE_HEIGHT = 0.15;
/** The eyes follow a step with this time constant, and are never more than this many eye heights behind. */
const [STEP_SECONDS, MAX_LAG] = [0.1, 0.15];
/** In eye heights: a smaller change of position is only rounding. */
const TOLERANCE = 1e-6;
/** In eye heights: how far in front of a wall the walker stops after a click on it. */
const WALL_DISTANCE = 0.6;
/** A surface whose normal rises more than this is a floor. */
const FLOOR_NORMAL = 0.7;
/** The path to a click may be this many times the straight distance, plus this many eye heights. */
const MAX_DETOUR = 2.5;
/** A route is walked at this multiple of the walking speed, and takes some more time to start and to stop. */
const [ROUTE_SPEED, ROUTE_START_MS] = [1.4, 800];

export default class Walking {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  /** The voxels that the visitor walks on. Without any, they stay at one height and within the scene's bounds. */
  #voxels: Voxels | null = null;
  /** The scene's voxels as of the last update. They are not walked on if there is no room to stand in them. */
  #checkedVoxels: Voxels | null = null;
  #eyeHeight = 1;
  /** `null` unless the visitor is walking. */
  #feet: Point | null = null;
  /** Where the camera was before the present change. */
  #position: Point;
  /** The path to the last click, which the flight that follows takes. */
  #clicked: { position: Point; points: Point[] } | null = null;
  #hasShownHint = false;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    this.#position = viewer.camera.pose.position;
    viewer.on('update', () => this.#update());
    viewer.on('update', () => this.#showHint());
    viewer.on('constrain', (by) => this.#constrain(by));
    viewer.on('move', (by) => {
      if (by === 'visitor' && features.camera.mode === 'walk' && !this.#feet) features.status.hint(NOT_YET);
    });
    viewer.on('advance', (seconds) => this.#followStep(seconds));
    viewer.dom.stage.addEventListener('tap', (event) => {
      const { defaultPrevented, offsetX, offsetY } = event as MouseEvent;
      // A pick fails only with its renderer, which reports that.
      if (this.#feet && !defaultPrevented) this.#goAlong(rayThrough(viewer, offsetX, offsetY)).catch(() => {});
    });
  }

  /** The visitor cannot move while the voxels are loading, or they could leave before the walls exist. */
  get #canWalk(): boolean {
    const { camera, loading, running } = this.#features;
    const awaitsVoxels = running.voxels?.isLoading ?? this.#viewer.has('voxels');
    return camera.mode === 'walk' && loading.hasPicture && !awaitsVoxels;
  }

  /** Starts or stops walking, or starts again if the voxels or the eye height have changed. */
  #update(): void {
    const viewer = this.#viewer;
    const { controls, running, status } = this.#features;
    if (!this.#canWalk) {
      this.#feet = null;
      controls.speeds.walk = 0;
      return;
    }
    const voxels = running.voxels?.with('solid') ?? null;
    const source = voxels && running.voxels;
    const eyeHeight =
      source?.eyeHeight ?? parsePositive(viewer.attribute('eye-height')) ?? GUESSED_EYE_HEIGHT * viewer.camera.radius;
    controls.speeds.walk = source?.walkingSpeed ?? eyeHeight;
    if (this.#feet && voxels === this.#checkedVoxels && eyeHeight === this.#eyeHeight) return;
    const hasRoom = voxels?.findStandingPlace(viewer.camera.pose.position, eyeHeight) !== null;
    [this.#checkedVoxels, this.#voxels, this.#eyeHeight] = [voxels, hasRoom ? voxels : null, eyeHeight];
    this.#standUp();
    if (!hasRoom) status.warnBriefly({ code: 'suspect-values', path: '', message: NO_ROOM });
  }

  #showHint(): void {
    const { loop, dom } = this.#viewer;
    // Any other message is more important.
    const isFree = ['', NOT_YET].includes(dom.message.textContent);
    if (this.#hasShownHint || !this.#feet || !loop.isOnScreen || !isFree) return;
    this.#hasShownHint = true;
    this.#features.status.hint(matchMedia('(pointer: coarse)').matches ? HINTS.touch : HINTS.mouse, HINT_MS);
  }

  #eyesAbove([x, y, z]: Point): Point {
    return [x, y + this.#eyeHeight, z];
  }

  #feetBelow([x, y, z]: Point): Point {
    return [x, y - this.#eyeHeight, z];
  }

  /** The nearest pose that a walker can have. It keeps its target, unless that would then be too near to aim at. */
  #standingPose(pose: Pose): Pose {
    const feet = this.#voxels?.findStandingPlace(pose.position, this.#eyeHeight);
    if (!feet) return pose;
    const position = this.#eyesAbove(feet);
    const isTooNear = Math.hypot(position[0] - pose.target[0], position[2] - pose.target[2]) < this.#eyeHeight / 2;
    return isTooNear ? movedTo(pose, position) : { position, target: pose.target };
  }

  #standUp(): void {
    const { camera } = this.#viewer;
    camera.pose = this.#standingPose(camera.pose);
    this.#position = camera.pose.position;
    this.#feet = this.#feetBelow(this.#position);
  }

  #constrain(by: Mover): void {
    const { camera } = this.#viewer;
    // A new scene moves the camera before it reports an update, and the old voxels must not stop it.
    if (!this.#canWalk) this.#feet = null;
    const { pose } = camera;
    if (!this.#feet || distance(pose.position, this.#position) < TOLERANCE * this.#eyeHeight) return;
    if (by === 'visitor') {
      this.#feet = this.#walk(this.#feet, subtract(pose.position, this.#position));
      const [x, y, z] = this.#eyesAbove(this.#feet);
      const lag = MAX_LAG * this.#eyeHeight;
      this.#moveTo([x, clamp(this.#position[1], y - lag, y + lag), z]);
    } else if (by === 'flight' && this.#features.views.isFlying) {
      this.#position = pose.position;
      this.#feet = this.#feetBelow(pose.position);
    } else {
      this.#standUp();
    }
  }

  #moveTo(position: Point): void {
    const { camera } = this.#viewer;
    camera.pose = movedTo(camera.pose, position);
    this.#position = position;
  }

  #walk(feet: Point, offset: Point): Point {
    if (this.#voxels) return this.#voxels.walk(feet, offset, this.#eyeHeight);
    const { min, max } = this.#features.camera.bounds ?? { min: feet, max: feet };
    const [x, z] = [0, 2].map((i) => clamp(feet[i] + offset[i], Math.min(min[i], feet[i]), Math.max(max[i], feet[i])));
    return [x, feet[1], z];
  }

  /** Eases the eyes to their height after a step, which would otherwise be a jolt. */
  #followStep(seconds: number): void {
    if (!this.#feet || this.#features.views.isFlying) return;
    const [[x, y, z], [, goal]] = [this.#position, this.#eyesAbove(this.#feet)];
    const lag = Math.abs(goal - y) / this.#eyeHeight;
    if (lag < TOLERANCE) return;
    this.#moveTo([x, lag < MAX_LAG / 100 ? goal : mix(goal, y, Math.exp(-seconds / STEP_SECONDS)), z]);
    this.#features.camera.moved('visitor');
  }

  /** Walks to the floor that a ray meets, or to just before anything else that it meets. */
  async #goAlong(ray: Ray): Promise<void> {
    const [voxels, eyeHeight] = [this.#voxels, this.#eyeHeight];
    const { origin, direction } = ray;
    const voxelHit = voxels?.raycast(origin, direction);
    const hit = voxels ? voxelHit : await this.#viewer.context.current?.renderer.pickRay(origin, direction);
    const feet = this.#feet;
    if (!hit || !feet) return;
    const isFloor = voxelHit && voxelHit.normal[1] > FLOOR_NORMAL;
    const before = pointAlong(ray, Math.max(0, hit.distance - WALL_DISTANCE * eyeHeight));
    const goal = isFloor ? hit.point : (voxels?.groundBelow(before)?.point ?? before);
    const maxLength = MAX_DETOUR * (distance(feet, goal) + eyeHeight);
    const points = voxels?.findPath(feet, goal, eyeHeight, maxLength).points ?? [
      feet,
      this.#walk(feet, subtract(goal, feet)),
    ];
    const position = this.#eyesAbove(points[points.length - 1]);
    this.#clicked = { position, points };
    await this.#features.views.flyTo(movedTo(this.#viewer.camera.pose, position));
  }

  /**
   * Plans a walk to a pose. Resolves to `null` if there is no path, so that the camera jumps instead of crossing a
   * wall.
   */
  async plan(to: Pose): Promise<FlightPlan | null> {
    const features = this.#features;
    if (this.#viewer.has('voxels')) await (await features.use('voxels')).loaded;
    this.#update();
    const feet = this.#feet;
    if (!feet) return null;
    const [from, end] = [this.#viewer.camera.pose, this.#standingPose(to)];
    const clicked = this.#clicked && same(this.#clicked.position, to.position) ? this.#clicked.points : null;
    this.#clicked = null;
    const path = clicked ? null : this.#voxels?.findPath(feet, this.#feetBelow(end.position), this.#eyeHeight);
    if (path?.arrives === false) return null;
    const { length, poseAt } = routeAlong(clicked ?? path?.points ?? [], from, end, this.#eyeHeight, !clicked);
    return { poseAt, duration: ROUTE_START_MS + (1000 * length) / (ROUTE_SPEED * features.controls.speeds.walk) };
  }
}
