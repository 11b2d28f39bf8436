import type { LoadOptions } from '../runtime/options.js';
import type { Vec3 } from '../splat/types.js';

export interface LoadVoxelsOptions extends LoadOptions {
  /** The first value of `Voxels.outside`. Default `'solid'`. */
  outside?: 'solid' | 'empty';
}

export interface VoxelHit {
  point: Vec3;
  /** Of unit length. It is fitted to the voxels round the point, so a ramp gives its slope. */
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

/** The solid and the empty space of a scene. Points are in the upright scene, and every query answers at once. */
export interface Voxels {
  /** Of the grid. */
  readonly bounds: { min: Vec3; max: Vec3 };
  readonly voxelSize: number;
  /** What lies beyond `bounds`: `'solid'` keeps a visitor within a place, and `'empty'` suits an object. */
  outside: 'solid' | 'empty';
  isSolid(point: ArrayLike<number>): boolean;
  /** The first surface within `far`. A ray that starts in solid space hits at a distance of 0. */
  raycast(origin: ArrayLike<number>, direction: ArrayLike<number>, far?: number): VoxelHit | null;
  /**
   * The ground under a level disc round `point`, whose `radius` is four voxels by default. Its height is `point[1]` of
   * the hit. Bumps and holes that cover less than half of the disc do not count.
   */
  groundBelow(point: ArrayLike<number>, radius?: number): VoxelHit | null;
  /** `null` if the capsule round the segment from `start` to `end` is free. With equal ends, it is a sphere. */
  collideCapsule(start: ArrayLike<number>, end: ArrayLike<number>, radius: number): VoxelContact | null;
  /** Where a sphere ends that moves towards `to` and slides along what it meets. In solid space it goes straight there. */
  slideSphere(from: ArrayLike<number>, to: ArrayLike<number>, radius: number): Vec3;
  /** The feet of a person who stands with their eyes as near to `eye` as can be. `null` if there is no room anywhere. */
  findStandingPlace(eye: ArrayLike<number>, eyeHeight: number): Vec3 | null;
  /** The feet of a person after a move by the level part of `offset`. They slide along walls, take steps and never fall. */
  walk(feet: ArrayLike<number>, offset: ArrayLike<number>, eyeHeight: number): Vec3;
  /** A way on foot between two positions of the feet, round walls and by stairs. Ways over `maxLength` are not tried. */
  findPath(from: ArrayLike<number>, to: ArrayLike<number>, eyeHeight: number, maxLength?: number): WalkingPath;
  /** Frees the voxels. A query then throws. */
  dispose(): void;
}
