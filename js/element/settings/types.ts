import type { Vec3 } from '../../splat/types.js';

/** Where a camera stands and what it looks at, in the upright scene. */
export interface Pose {
  position: Readonly<Vec3>;
  target: Readonly<Vec3>;
}

/** A pose with a name, by which `flyTo`, hotspots and links find it. */
export interface View extends Pose {
  name: string;
}

export interface StartCamera extends Partial<Pose> {
  /** In degrees across the shorter side. */
  fov?: number;
}

/** As the attributes `min-distance` and so on. Elevations are in degrees. */
export interface CameraLimits {
  minDistance?: number;
  maxDistance?: number;
  minElevation?: number;
  maxElevation?: number;
  panning?: 'free' | 'bounds' | 'none';
}

export interface Hotspot {
  position: Readonly<Vec3>;
  title: string;
  text?: string;
  /** The name of the view that a press flies to. */
  view?: string;
}

/**
 * The `settings` of a scene.json: how `<splat-viewer>` presents the scene where its tag does not say otherwise. Points
 * are in the upright scene, and URLs are relative to the file.
 */
export interface SceneSettings {
  /** Describes the scene, as `alt` does. */
  title?: string;
  /** Shown in a corner. */
  credit?: string;
  /** As `'#rrggbb'`. */
  background?: string;
  poster?: string;
  camera?: StartCamera;
  controls?: 'orbit' | 'fly' | 'walk' | 'none';
  autoRotate?: boolean;
  /** The URL of a `.voxel.json`, which the camera collides with. */
  voxels?: string;
  eyeHeight?: number;
  limits?: CameraLimits;
  views?: readonly View[];
  hotspots?: readonly Hotspot[];
}

/** Settings that have been checked, and the attributes that they stand for. */
export interface CheckedSettings {
  settings: Readonly<SceneSettings>;
  attributes: Readonly<Record<string, string | undefined>>;
}
