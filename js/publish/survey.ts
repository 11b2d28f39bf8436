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

/** An object's voxels only keep the camera out of it, which is not worth a larger download than this. */
const MAX_OBJECT_VOXEL_BYTES = 256 << 10;

/** Of the whole job's progress. */
const SURVEY_SHARE = 0.15;

export interface SiteSurvey {
  camera: SurveyResult['start'];
  controls: 'orbit' | 'fly' | 'walk';
  eyeHeight: number | undefined;
  voxels: VoxelFiles | undefined;
}

/** The axes that unmarked files come in all have X to the right. These are the degrees about it that stand each upright. */
const ANGLES: Partial<Record<Axes, number>> = { RUB: 0, RBD: 90, RDF: 180, RFU: -90 };

/** The edit that stands the scene upright, after all others. */
function uprightRotationOf({ readAxes, axes }: SurveyResult): Edit[] {
  const half = ((Number(ANGLES[axes]) - Number(ANGLES[readAxes])) * Math.PI) / 360;
  return axes === readAxes ? [] : [{ rotate: [Math.sin(half), 0, 0, Math.cos(half)], upright: true }];
}

function decide(found: SurveyResult, { camera, inside }: PublishOptions): SiteSurvey {
  const walks = found.isWalkable && inside !== false;
  const flies = inside ?? (found.isPlace && !camera);
  const hasVoxels = walks || (!found.isWalkable && found.voxels.bin.length <= MAX_OBJECT_VOXEL_BYTES);
  return {
    camera: found.start,
    controls: walks ? 'walk' : flies ? 'fly' : 'orbit',
    eyeHeight: walks ? Number(found.eyeHeight.toPrecision(4)) : undefined,
    voxels: hasVoxels ? found.voxels : undefined,
  };
}

const startOf = ({ camera, inside, fov }: PublishOptions): object => (camera ? plainCamera(camera) : { inside, fov });

/** The conversion reads the same files, and warns of all but their axes. */
const warningOfAxes =
  ({ onWarning }: PublishOptions) =>
  (warning: Problem): unknown =>
    warning.option === 'sourceAxes' && onWarning?.(warning);

/**
 * Comes before the conversion, and gives it its `edits` and its `onProgress`. It finds nothing if an input is a stream,
 * which can be read only once.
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
  expectArgument(result.canReopen, 'A site cannot be made from the path of a pipe. Give its bytes, or a stream.');
  return {
    found: decide(result, options),
    edits: [...edits, ...uprightRotationOf(result)],
    onProgress: (progress: WriteProgress) =>
      onProgress({ ...progress, fraction: 1 - (1 - SURVEY_SHARE) * (1 - progress.fraction) }),
  };
}

/** For a scene that came from a stream, and so can no longer be turned. `shift` has been subtracted from it. */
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
