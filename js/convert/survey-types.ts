import type { Problem } from '../runtime/errors.js';
import type { Axes, Bounds, Vec3 } from '../splat/types.js';
import type { EditOptions, SourceOptions } from './edit-types.js';
import type { PictureOptions } from './picture-types.js';

export type SurveyOptions = Omit<PictureOptions, 'width' | 'height' | 'background'>;

/** What the survey finds. Points are in the same space as cameras: the scene stood upright according to `axes`. */
export interface SurveyFindings {
  /** The axes that the file really has, as `sourceAxes` takes them. */
  axes: Axes;
  /** An object is viewed from outside, and a place from inside. */
  kind: 'object' | 'place';
  /** A good first view, for a square picture. `fov` is in degrees. */
  start: { position: Vec3; target: Vec3; fov: number };
  /** The eye height above a place's ground, in the scene's units. `null` for an object, or if there is no floor. */
  eyeHeight: number | null;
  /** The bounds of the splats' centres, without the sky and outliers. */
  bounds: Bounds;
}

export interface Survey extends SurveyFindings {
  /** The warnings from reading the file, and `axes-inferred` or `suspect-axes` if its axes are in doubt. */
  problems: Problem[];
}

export interface VoxelOptions
  extends Omit<EditOptions, 'axes' | 'maxShDegree'>,
    Omit<SourceOptions, 'axes' | 'maxShDegree' | 'allowLoss'> {
  /** The side of a voxel, in the scene's units. Default: 4 cm in a room, and more in a scene that is very large. */
  voxelSize?: number | undefined;
}

/** The contents of `NAME.voxel.json`, and of `NAME.voxel.bin`, which lies beside it. */
export interface VoxelFiles {
  json: Uint8Array<ArrayBuffer>;
  bin: Uint8Array<ArrayBuffer>;
}
