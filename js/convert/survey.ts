// Turns the arguments of surveySplats and voxelizeSplats into a job of the `picture` module.
import { add } from '../math/matrix.js';
import type { Problem } from '../runtime/errors.js';
import { concatenate } from '../runtime/input.js';
import { adviseOn } from '../runtime/option-advice.js';
import type { Source } from '../runtime/options.js';
import { checkFields } from '../runtime/schema.js';
import type { Axes, GaussiansInput, Vec3 } from '../splat/types.js';
import type { Bytes } from './caller.js';
import { SURVEY_SCHEMA } from './picture-schema.js';
import { asSceneOptions, type UsedCamera } from './pictures.js';
import { type Counts, limitsOnDisk, RequestBuilder, type SceneOptions } from './request.js';
import type { Inputs } from './run.js';
import { checkConvertOptions } from './schema.js';
import { type JobStart, startJob } from './start.js';
import type { Survey, SurveyOptions, VoxelFiles, VoxelOptions } from './survey-types.js';

/** `SurveyRequest` in src/pipeline/survey.hpp, without its scene. */
interface SurveyWork {
  /** The user's camera, or the requirements for the camera that the survey chooses. */
  start: object;
  mayRotate?: boolean;
  /** The name of the voxels' binary file. Voxels are made only if it is given. */
  binName?: string;
  voxelSize?: number | undefined;
}

/** `SurveyResult` in src/pipeline/survey.hpp. `uprightShift` has been subtracted from its points and its voxels. */
export interface SurveyResult extends Counts {
  axes: Axes;
  readAxes: Axes;
  isPlace: boolean;
  isWalkable: boolean;
  canReopen: boolean;
  start: UsedCamera;
  eyeHeight: number;
  min: Vec3;
  max: Vec3;
  uprightShift: Vec3;
  voxels: VoxelFiles;
}

/** The options must have been checked. */
export async function runSurvey(
  inputs: Inputs,
  options: SceneOptions & JobStart['options'],
  work: SurveyWork,
  arrayAxes?: Axes,
): Promise<SurveyResult> {
  const builder = new RequestBuilder({ ...options, limits: limitsOnDisk(options.limits), maxShDegree: 0 }, arrayAxes);
  const request = builder.request('picture', { job: 'survey', scene: await builder.scene(inputs), ...work });
  const pieces: Record<keyof VoxelFiles, Bytes[]> = { json: [], bin: [] };
  const { value } = await startJob(
    { request, sources: builder.sources, options, hasTasks: false },
    async (path, bytes) => {
      pieces[path ? 'bin' : 'json'].push(...bytes);
    },
  );
  return { ...(value as SurveyResult), voxels: { json: concatenate(pieces.json), bin: concatenate(pieces.bin) } };
}

export async function survey(source: Source | GaussiansInput, options: SurveyOptions): Promise<Survey> {
  const problems: Problem[] = [];
  const onWarning = (warning: Problem): void => {
    problems.push(warning);
    options.onWarning?.(warning);
  };
  adviseOn(checkFields(options, SURVEY_SCHEMA), onWarning);
  const start = { inside: options.inside, fov: options.fov };
  const found = await runSurvey([source], { ...asSceneOptions(options), onWarning }, { start }, options.sourceAxes);
  const [position, target, min, max] = [found.start.position, found.start.target, found.min, found.max].map((point) =>
    add(point, found.uprightShift),
  );
  return {
    axes: found.axes,
    kind: found.isPlace ? 'place' : 'object',
    start: { position, target, fov: found.start.fov },
    eyeHeight: found.eyeHeight || null,
    bounds: { min, max },
    problems,
  };
}

/** The voxels must match the scene as a conversion writes it, so the scene is not rotated. */
export function voxelize(inputs: Inputs, options: VoxelOptions): Promise<SurveyResult> {
  checkConvertOptions('voxels', inputs, options);
  return runSurvey(inputs, options, { start: {}, mayRotate: false, binName: 'bin', voxelSize: options.voxelSize });
}
