// The default limits of an orbit: the visitor cannot enter the object, or go under one that stands on ground.
// They are found with rays, in the scene's voxels if it has any and otherwise in its splats.
import { type Box, distance, normalize, type Point, same, subtract, ZERO } from '../../math/matrix.js';
import { pause } from '../../runtime/waiting.js';
import { clamp } from '../base/orbit-camera.js';
import type { Mover, ViewerBase } from '../base/viewer-base.js';
import type { Pose } from '../settings/types.js';
import { mix, mixPoints, pointAlong } from './geometry.js';
import type { Features } from './index.js';

/** In radii of the scene: how near the camera may come to a surface, or to the ground. */
const MARGIN = 0.03;
/** In radii of the scene: a camera that is further from its middle is far from any surface, and casts no rays. */
const NEAR_SCENE = 1.5;
/** A ray in splats reads all of them, so a moving camera casts only a few a second. */
const BETWEEN_RAYS_MS = 100;
/** The ground is found with vertical rays, at these fractions of the scene's width and depth. */
const GROUND_GRID = [0.2, 0.5, 0.8];
/**
 * There is ground if `rays` of the nine rays end within `tolerance` radii of one height, in the scene's `lowestShare`.
 */
const GROUND = { rays: 6, tolerance: 0.06, lowestShare: 0.25 };

export default class ObjectLimits {
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  /** The height of the ground, and the bounds for which it was sought. */
  #ground: { bounds: Box; height: number | null } | null = null;
  /** Whether the pose that the page chose is itself within the object, so that the visitor may be too. */
  #given: { pose: Pose; isInside: boolean } | null = null;
  /** The minimum distance that the last ray allowed, and the target that it was cast at. */
  #nearest = { target: ZERO, distance: 0 };
  /** The camera's distance before the present change. */
  #distance = 0;
  /** The greatest distance that the page has chosen for this scene. It is taken to be outside the object. */
  #outerDistance = 0;
  #hasMoved = false;
  #isChecking = false;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    viewer.on('constrain', (by) => this.#constrain(by));
    viewer.on('scene', () => {
      this.#ground = this.#given = null;
      this.#outerDistance = 0;
    });
    // This code was fetched because of the visitor's first move, so constrain that move now.
    this.#constrain('visitor');
  }

  #constrain(by: Mover): void {
    const { camera } = this.#viewer;
    if (by === 'visitor' && this.#features.camera.mode === 'orbit') {
      // The last ray may have had another direction, so it only stops the camera. A new one may push it back.
      if (same(this.#nearest.target, camera.target))
        camera.distance = Math.max(camera.distance, Math.min(this.#nearest.distance, this.#distance));
      this.#keepAboveGround();
      this.#hasMoved = true;
      if (!this.#isChecking) this.#viewer.addTask(this.#checkAll());
    } else if (by !== 'auto-rotate') {
      this.#hasMoved = false;
      this.#nearest.distance = 0;
    }
    this.#distance = camera.distance;
  }

  /** Returns whether it has moved the camera. */
  #keepAboveGround(): boolean {
    const { camera } = this.#viewer;
    const { position, target } = this.#features.limits.givenPose;
    const ground = this.#ground?.height ?? null;
    if (ground === null || position[1] < ground || this.#viewer.has('min-elevation')) return false;
    const [x, y, z] = camera.target;
    const { pitch } = camera;
    camera.target = [x, Math.max(y, Math.min(ground, target[1])), z];
    const rise = Math.min(ground + MARGIN * camera.radius, position[1]) - camera.target[1];
    camera.pitch = Math.max(pitch, Math.asin(clamp(rise / camera.distance, -1, 0.99)));
    return camera.pitch !== pitch || camera.target[1] !== y;
  }

  async #checkAll(): Promise<void> {
    this.#isChecking = true;
    // The move that requested this check is still being reported.
    await pause(0);
    while (this.#hasMoved) {
      this.#hasMoved = false;
      // A ray fails only if its renderer has ended.
      await this.#check().catch(() => {});
      if (this.#hasMoved) await pause(BETWEEN_RAYS_MS);
    }
    this.#isChecking = false;
  }

  async #check(): Promise<void> {
    const viewer = this.#viewer;
    const { camera } = viewer;
    const { camera: controller, limits, loading } = this.#features;
    const { bounds } = controller;
    const { givenPose } = limits;
    if (!bounds || !loading.hasPicture) return;
    this.#outerDistance = Math.max(this.#outerDistance, distance(givenPose.position, givenPose.target));
    if (!viewer.has('min-elevation') && !(this.#ground && isSameBox(this.#ground.bounds, bounds)))
      this.#ground = { bounds, height: await this.#findGround(bounds) };
    const isNear = distance(camera.pose.position, mixPoints(bounds.min, bounds.max, 0.5)) < NEAR_SCENE * camera.radius;
    const { target } = camera;
    this.#nearest = { target, distance: isNear && !viewer.has('min-distance') ? await this.#findNearest() : 0 };

    // The page may have moved the camera in the meantime.
    if (givenPose !== limits.givenPose || controller.mode !== 'orbit') return;
    const isTooNear = same(target, camera.target) && camera.distance < this.#nearest.distance;
    if (isTooNear) camera.distance = this.#distance = this.#nearest.distance;
    if (this.#keepAboveGround() || isTooNear) controller.moved('visitor');
  }

  /** Finds the minimum distance from the target, in the camera's current direction, that is clear of the object. */
  async #findNearest(): Promise<number> {
    const { camera } = this.#viewer;
    const { pose } = camera;
    const { givenPose } = this.#features.limits;
    const givenDistance = distance(givenPose.position, givenPose.target);
    const outer = Math.max(this.#outerDistance, camera.distance);
    if (this.#given?.pose !== givenPose)
      this.#given = {
        pose: givenPose,
        isInside: (await this.#findSurface(givenPose, this.#outerDistance)) > givenDistance,
      };
    if (this.#given.isInside) return 0;
    return Math.min(outer, (await this.#findSurface(pose, outer)) + MARGIN * camera.radius);
  }

  /** Finds how far before its target a pose's line of sight hits the object, starting from a distance of `outer`. */
  async #findSurface({ position, target }: Pose, outer: number): Promise<number> {
    const direction = normalize(subtract(target, position));
    const origin = pointAlong({ origin: target, direction }, -outer);
    return outer - ((await this.#cast(origin, direction)) ?? Number.POSITIVE_INFINITY);
  }

  /**
   * The height of a wide, level layer at the bottom of the scene. An object that has been cut from its ground has none,
   * but it is open underneath or stands on legs, so the ray in its middle goes far up. Its bottom then counts.
   */
  async #findGround({ min, max }: Box): Promise<number | null> {
    const { radius } = this.#viewer.camera;
    const below = min[1] - radius / 2;
    const origins = GROUND_GRID.flatMap((x) =>
      GROUND_GRID.map((z): Point => [mix(min[0], max[0], x), below, mix(min[2], max[2], z)]),
    );
    const hits = await Promise.all(origins.map((origin) => this.#cast(origin, [0, 1, 0])));
    const heights = hits.map((hit) => below + (hit ?? Number.NaN));
    const sorted = heights.filter(Number.isFinite).sort((a, b) => a - b);
    const median = sorted[sorted.length >> 1];
    const level = sorted.filter((height) => Math.abs(height - median) < GROUND.tolerance * radius);
    const low = mix(min[1], max[1], GROUND.lowestShare);
    if (level.length >= GROUND.rays && median < low) return Math.max(...level);
    return heights[heights.length >> 1] > low ? min[1] : null;
  }

  /** The distance to the first surface. A ray that starts within voxels has none. */
  async #cast(origin: Point, direction: Point): Promise<number | null> {
    const voxels = this.#features.running.voxels?.with('empty');
    const renderer = this.#viewer.context.current?.renderer;
    const hit = voxels ? voxels.raycast(origin, direction) : await renderer?.pickRay(origin, direction);
    return hit?.distance || null;
  }
}

const isSameBox = (a: Box, b: Box): boolean => same(a.min, b.min) && same(a.max, b.max);
