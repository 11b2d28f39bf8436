import type { LoadOptions } from '../runtime/options.js';
import type { Vec3 } from '../splat/types.js';

export interface LoadVoxelsOptions extends LoadOptions {
  /** The initial value of `Voxels.outside`. Default `'solid'`. */
  outside?: 'solid' | 'empty';
}

export interface VoxelHit {
  point: Vec3;
  /** A unit vector. It is fitted to the voxels around the point, so a ramp gives its slope. */
  normal: Vec3;
  distance: number;
}

/** Moving a capsule by `depth` along `normal` frees it. */
export interface VoxelContact {
  normal: Vec3;
  depth: number;
}

export interface WalkingPath {
  /** Positions of the feet, from the start on. They are close enough together to be joined by straight lines. */
  points: Vec3[];
  /** If `false`, the path ends at the nearest place to the goal that was found. */
  arrives: boolean;
}

/** The solid and the empty space of a scene. Points are in the upright scene, and every query is synchronous. */
export interface Voxels {
  /** The bounds of the voxel grid. */
  readonly bounds: { min: Vec3; max: Vec3 };
  readonly voxelSize: number;
  /** What lies beyond `bounds`: `'solid'` keeps a visitor within a place, and `'empty'` suits an object. */
  outside: 'solid' | 'empty';
  isSolid(point: ArrayLike<number>): boolean;
  /** The first surface within `far`. A ray that starts in solid space hits at a distance of 0. */
  raycast(origin: ArrayLike<number>, direction: ArrayLike<number>, far?: number): VoxelHit | null;
  /**
   * Finds the ground under a horizontal disc around `point`, whose `radius` is four voxels by default. The ground's
   * height is `point[1]` of the hit. Bumps and holes that cover less than half of the disc are ignored.
   */
  groundBelow(point: ArrayLike<number>, radius?: number): VoxelHit | null;
  /**
   * Tests a capsule around the segment from `start` to `end`, or a sphere if they are equal. `null` means no contact.
   */
  collideCapsule(start: ArrayLike<number>, end: ArrayLike<number>, radius: number): VoxelContact | null;
  /**
   * Moves a sphere towards `to`, sliding along obstacles, and returns its end position. A sphere that starts in solid
   * space goes straight there.
   */
  slideSphere(from: ArrayLike<number>, to: ArrayLike<number>, radius: number): Vec3;
  /**
   * Returns the position of the feet of a person standing with their eyes as near to `eye` as possible, or `null` if
   * there is no room anywhere.
   */
  findStandingPlace(eye: ArrayLike<number>, eyeHeight: number): Vec3 | null;
  /**
   * Moves a person by the horizontal part of `offset`, and returns the new position of their feet. They slide along
   * walls, climb steps and never fall.
   */
  walk(feet: ArrayLike<number>, offset: ArrayLike<number>, eyeHeight: number): Vec3;
  /** Finds a walking path between two positions of the feet, around walls and by stairs, no longer than `maxLength`. */
  findPath(from: ArrayLike<number>, to: ArrayLike<number>, eyeHeight: number, maxLength?: number): WalkingPath;
  /** Frees the voxels. A query then throws. */
  dispose(): void;
}
