// What the survey decides for a site: which way is up, where the visitor starts and how they move, and the voxels.
import type { Edit, WriteProgress } from '../convert/edit-types.js';
import { asSceneOptions, plainCamera } from '../convert/pictures.js';
import type { Inputs } from '../convert/run.js';
import { asEdited, isGaussians } from '../convert/schema.js';
import { runSurvey, type SurveyResult } from '../convert/survey.js';
import type { VoxelFiles } from '../convert/survey-types.js';
import { subtract } from '../math/matrix.js';
import { expectArgument, type Problem } from '../runtime/errors.js';
import { isRereadable } from '../runtime/source.js';
import type { Axes, Vec3 } from '../splat/types.js';
import type { SceneFiles } from './scene-files.js';
import type { PublishOptions } from './types.js';

/** An object's voxels only keep the camera out of it, so they are dropped if they are larger than this. */
const MAX_OBJECT_VOXEL_BYTES = 256 << 10;
/** Or if they take more than this share of `maxBytes`. */
const MAX_OBJECT_VOXEL_SHARE = 0.05;

/** The survey's share of the whole job's progress. */
const SURVEY_SHARE = 0.15;

export interface SiteSurvey {
  camera: SurveyResult['start'];
  controls: 'orbit' | 'fly' | 'walk';
  eyeHeight: number | undefined;
  voxels: VoxelFiles | undefined;
}

/** The rotation about X, in degrees, that stands each of these axes upright. Unmarked files all have X to the right. */
const ANGLES: Partial<Record<Axes, number>> = { RUB: 0, RBD: 90, RDF: 180, RFU: -90 };

/** Returns the edit that stands the scene upright. It runs after all other edits. */
function uprightRotationOf({ readAxes, axes }: SurveyResult): Edit[] {
  const half = ((Number(ANGLES[axes]) - Number(ANGLES[readAxes])) * Math.PI) / 360;
  return axes === readAxes ? [] : [{ rotate: [Math.sin(half), 0, 0, Math.cos(half)], upright: true }];
}

function decide(found: SurveyResult, { camera, inside, maxBytes = Infinity }: PublishOptions): SiteSurvey {
  const maxObjectBytes = Math.min(MAX_OBJECT_VOXEL_BYTES, MAX_OBJECT_VOXEL_SHARE * maxBytes);
  const walks = found.isWalkable && inside !== false;
  const flies = inside ?? (found.isPlace && !camera);
  const hasVoxels = walks || (!found.isWalkable && found.voxels.bin.length <= maxObjectBytes);
  return {
    camera: found.start,
    controls: walks ? 'walk' : flies ? 'fly' : 'orbit',
    eyeHeight: walks ? Number(found.eyeHeight.toPrecision(4)) : undefined,
    voxels: hasVoxels ? found.voxels : undefined,
  };
}

const startOf = ({ camera, inside, fov }: PublishOptions): object => (camera ? plainCamera(camera) : { inside, fov });

/** Passes on only the warnings about axes. The conversion reads the same files, and reports the others. */
const warningOfAxes =
  ({ onWarning }: PublishOptions) =>
  (warning: Problem): unknown =>
    warning.option === 'sourceAxes' && onWarning?.(warning);

/**
 * Runs before the conversion, and returns the `edits` and `onProgress` for it. `found` is undefined if an input is a
 * stream, because a stream can be read only once.
 */
export async function surveyInputs(inputs: Inputs, options: PublishOptions) {
  const { edits = [], environment = true, onProgress = () => {} } = options;
  if (!inputs.map(asEdited).every(({ source }) => isGaussians(source) || isRereadable(source)))
    return { found: undefined, edits, onProgress };
  const surveying = {
    ...options,
    environment: environment === true,
    onWarning: warningOfAxes(options),
    onProgress: ({ fraction }: WriteProgress) =>
      onProgress({ loaded: 0, total: null, fraction: SURVEY_SHARE * fraction }),
  };
  const result = await runSurvey(inputs, surveying, { start: startOf(options), binName: 'bin' });
  expectArgument(
    result.canReopen,
    'A site cannot be made from the path of a pipe. Pass its bytes or a stream instead.',
  );
  return {
    found: decide(result, options),
    edits: [...edits, ...uprightRotationOf(result)],
    onProgress: (progress: WriteProgress) =>
      onProgress({ ...progress, fraction: 1 - (1 - SURVEY_SHARE) * (1 - progress.fraction) }),
  };
}

/**
 * Surveys the written files of a scene that came from a stream. It is too late to rotate that scene. `shift` has been
 * subtracted from its positions.
 */
export async function surveyWritten(files: SceneFiles, options: PublishOptions, shift: Vec3): Promise<SiteSurvey> {
  const { camera: given, limits, signal } = options;
  const camera = given && {
    ...given,
    position: subtract(given.position, shift),
    target: given.target && subtract(given.target, shift),
  };
  const [source, reading] = files.source;
  const surveying = { ...asSceneOptions({ ...reading, limits, signal }), onWarning: warningOfAxes(options) };
  const work = { start: startOf({ ...options, camera }), mayRotate: false, binName: 'bin' };
  return decide(await runSurvey([source], surveying, work), options);
}
