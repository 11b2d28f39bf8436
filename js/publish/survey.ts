// What the survey decides for a site: which way is up, where the visitor starts and how they move, and the voxels.
import type { Edit } from '../convert/edit-types.js';
import { plainCamera } from '../convert/pictures.js';
import type { Inputs } from '../convert/run.js';
import { asEdited, isGaussians } from '../convert/schema.js';
import { runSurvey, type SurveyResult } from '../convert/survey.js';
import type { VoxelFiles } from '../convert/survey-types.js';
import { expectArgument, type Problem } from '../runtime/errors.js';
import { isRereadable } from '../runtime/source.js';
import type { Axes } from '../splat/types.js';
import type { PublishOptions } from './types.js';

/** An object's voxels only keep the camera out of it, which is not worth a larger download than this. */
const MAX_OBJECT_VOXEL_BYTES = 256 << 10;

export interface SiteSurvey {
  /** Stands the scene upright, after all other edits. */
  turn: Edit[];
  camera: SurveyResult['start'];
  controls: 'orbit' | 'fly' | 'walk';
  eyeHeight: number | undefined;
  voxels: VoxelFiles | undefined;
}

/** The axes that unmarked files come in all have X to the right. These are the degrees about it that stand each upright. */
const ANGLES: Partial<Record<Axes, number>> = { RUB: 0, RBD: 90, RDF: 180, RFU: -90 };

function turnOf({ readAxes, axes }: SurveyResult): Edit[] {
  const half = ((Number(ANGLES[axes]) - Number(ANGLES[readAxes])) * Math.PI) / 360;
  return axes === readAxes ? [] : [{ rotate: [Math.sin(half), 0, 0, Math.cos(half)], upright: true }];
}

export const canBeReadTwice = (inputs: Inputs): boolean =>
  inputs.map(asEdited).every(({ source }) => isGaussians(source) || isRereadable(source));

/** Without `mayTurn`, the scene has been written already. */
export async function surveySite(inputs: Inputs, options: PublishOptions, mayTurn: boolean): Promise<SiteSurvey> {
  const { camera, inside, fov, environment = true } = options;
  // The conversion reads the same files, and warns of all else.
  const onWarning = (warning: Problem): unknown => warning.option === 'sourceAxes' && options.onWarning?.(warning);
  const start = camera ? plainCamera(camera) : { inside, fov };
  const reading = { ...options, environment: environment === true, onWarning };
  const found = await runSurvey(inputs, reading, { start, mayTurn, binName: 'bin' });
  expectArgument(found.canReopen, 'A site cannot be made from the path of a pipe. Give its bytes, or a stream.');

  const walks = found.isWalkable && inside !== false;
  const flies = inside ?? (found.isPlace && !camera);
  const hasVoxels = walks || (!found.isWalkable && found.voxels.bin.length <= MAX_OBJECT_VOXEL_BYTES);
  return {
    turn: turnOf(found),
    camera: found.start,
    controls: walks ? 'walk' : flies ? 'fly' : 'orbit',
    eyeHeight: walks ? Number(found.eyeHeight.toPrecision(4)) : undefined,
    voxels: hasVoxels ? found.voxels : undefined,
  };
}
