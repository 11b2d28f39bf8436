// Turns the arguments of renderSplats and compareSplats into a job of the `picture` module.
import { concatenate } from '../runtime/input.js';
import type { Source } from '../runtime/options.js';
import type { GaussiansInput, Vec3 } from '../splat/types.js';
import { PictureEncoding } from '../wasm/splatpack/picture.js';
import type { Bytes } from './caller.js';
import type { WriteProgress } from './edit-types.js';
import { COMPARE_SIZE, checkCompareOptions, checkRenderOptions, pictureSize, RENDER_SIZE } from './picture-schema.js';
import type {
  CompareSplatsOptions,
  Comparison,
  Picture,
  PictureCamera,
  RenderImageOptions,
  RenderSplatsOptions,
} from './picture-types.js';
import { RequestBuilder, type SceneOptions } from './request.js';
import { type JobStart, startJob } from './start.js';
import type { SurveyOptions } from './survey-types.js';

const COMPARED_VIEWS = 12;
const MAX_DRAWN_SH_DEGREE = 3;
const PROGRESS_TOTAL = 1000;

/** A camera with all its defaults filled in. */
export interface UsedCamera {
  position: Vec3;
  target: Vec3;
  fov: number;
}

function rgbaOf(background: CompareSplatsOptions['background'] = [0, 0, 0]): number[] {
  if (background === 'transparent') return [0, 0, 0, 0];
  const [red, green, blue, alpha = 1] =
    typeof background === 'string'
      ? Array.from(background.matchAll(/\w\w/g), ([pair]) => Number.parseInt(pair, 16) / 255)
      : Array.from(background);
  return [red, green, blue, alpha];
}

/** Returns a copy that can be posted to a worker. */
export function plainCamera(camera: PictureCamera): object {
  const keys =
    'view' in camera ? ['view', 'projection', 'depthRange'] : ['position', 'target', 'up', 'fov', 'orthographicHeight'];
  const values = keys.map((key) => [key, Reflect.get(camera, key)]);
  return Object.fromEntries(values.map(([key, value]) => [key, typeof value === 'object' ? Array.from(value) : value]));
}

/** Adapts the options of a function without edits for a job. Progress then counts work instead of bytes. */
export function asSceneOptions(options: SurveyOptions): SceneOptions & JobStart['options'] {
  const { type, sourceAxes, lod, environment, gltfScale, plyValues, limits, strict } = options;
  const { signal, fetch, resolve, root, worker, onWarning } = options;
  const maxShDegree = Math.min(options.maxShDegree ?? Infinity, MAX_DRAWN_SH_DEGREE);
  const onProgress = ({ fraction }: WriteProgress): void =>
    options.onProgress?.({ loaded: Math.floor(fraction * PROGRESS_TOTAL), total: PROGRESS_TOTAL, fraction });
  const reading = { sourceType: type, sourceAxes, lod, environment, gltfScale, plyValues, maxShDegree };
  return { ...reading, limits, strict, signal, fetch, resolve, root, worker, onWarning, onProgress };
}

async function runPictureJob(
  sources: (Source | GaussiansInput)[],
  options: CompareSplatsOptions,
  work: { job: string } & Record<string, unknown>,
): Promise<{ value: unknown; written: Bytes[] }> {
  const sceneOptions = asSceneOptions(options);
  const builder = new RequestBuilder(sceneOptions, options.sourceAxes);
  const scenes = [];
  for (const source of sources) scenes.push(await builder.scene([source]));
  const request = builder.request('picture', { ...work, scenes, background: rgbaOf(options.background) });
  const start = { request, sources: builder.sources, options: sceneOptions, hasTasks: work.job === 'compare' };
  const written: Bytes[] = [];
  const { value } = await startJob(start, async (_path, pieces) => void written.push(...pieces));
  return { value, written };
}

/** The options must have been checked. Also returns the camera that was used, unless it was given as matrices. */
export async function renderChecked(
  source: Source | GaussiansInput,
  options: RenderSplatsOptions | RenderImageOptions,
) {
  const { camera, inside, fov, encoding = 'pixels' } = options;
  const size = pictureSize(options, camera, RENDER_SIZE);
  const cameras = [camera ? plainCamera(camera) : { inside, fov }];
  const work = { job: 'render', ...size, cameras, encoding: PictureEncoding[encoding] };
  const { value, written } = await runPictureJob([source], options, work);
  return { ...size, bytes: written.length === 1 ? written[0] : concatenate(written), camera: value as UsedCamera };
}

export async function render(
  source: Source | GaussiansInput,
  options: RenderSplatsOptions | RenderImageOptions,
): Promise<Picture | Bytes> {
  checkRenderOptions(options);
  const { width, height, bytes } = await renderChecked(source, options);
  return options.encoding ? bytes : { width, height, data: new Uint8ClampedArray(bytes.buffer) };
}

export async function compare(
  a: Source | GaussiansInput,
  b: Source | GaussiansInput,
  options: CompareSplatsOptions,
): Promise<Comparison> {
  checkCompareOptions(options);
  const cameras =
    options.cameras?.map(plainCamera) ??
    Array.from({ length: COMPARED_VIEWS }, (_, index) => ({
      inside: options.inside,
      fov: options.fov,
      index,
      count: COMPARED_VIEWS,
    }));
  const size = pictureSize(options, options.cameras?.[0], COMPARE_SIZE);
  const { sideBySide = false } = options;
  const { value, written } = await runPictureJob([a, b], options, { job: 'compare', ...size, cameras, sideBySide });
  return { ...(value as Comparison), ...(sideBySide && { sideBySide: concatenate(written) }) };
}
