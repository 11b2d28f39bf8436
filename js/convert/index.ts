// The public functions. They import the rest lazily, so a program that never converts downloads only this file.
import { importFeature } from '../runtime/compile.js';
import { expectArgument } from '../runtime/errors.js';
import type { Source } from '../runtime/options.js';
import { forwardAbort } from '../runtime/waiting.js';
import type { Gaussians, GaussiansInput } from '../splat/types.js';
import type { EditedSource, EditOptions, SceneSource, WorkOptions } from './edit-types.js';
import type {
  CompareSplatsOptions,
  Comparison,
  Picture,
  RenderImageOptions,
  RenderSplatsOptions,
} from './picture-types.js';
import type { Survey, SurveyOptions, VoxelFiles, VoxelOptions } from './survey-types.js';
import type { ConvertSplatsOptions, StreamedSogOptions, WriteSplatsOptions, WrittenFile } from './write-types.js';

export type * from './edit-types.js';
export type * from './picture-types.js';
export type * from './survey-types.js';
export type * from './write-types.js';

const importRun = () => importFeature(import('./run.js'));
const importPictures = () => importFeature(import('./pictures.js'));
const importSurvey = () => importFeature(import('./survey.js'));

/**
 * Joins scenes into new arrays, in the axes of the first and at the highest SH degree among them, then edits the whole.
 *
 * @example
 * const both = await mergeGaussians([room, { source: chair, translate: [2, 0, 0] }]);
 */
export async function mergeGaussians(
  scenes: readonly (GaussiansInput | EditedSource<GaussiansInput>)[],
  options: EditOptions & WorkOptions = {},
): Promise<Gaussians> {
  return (await importRun()).collectGaussians(scenes, options);
}

/**
 * Crops, filters, moves or converts Gaussians into new arrays. Values that no edit touches are copied exactly.
 *
 * @example
 * const tidy = await editGaussians(gaussians, { crop: { min: [-5, -5, -5], max: [5, 5, 5] }, dropInvisible: true });
 */
export function editGaussians(gaussians: GaussiansInput, options: EditOptions & WorkOptions = {}): Promise<Gaussians> {
  return mergeGaussians([gaussians], options);
}

/** Cancels the job behind a stream or iterator that was dropped half read, which frees its WASM memory. */
const abandoned = /* @__PURE__ */ new FinalizationRegistry<() => void>((end) => end());

/**
 * Writes Gaussians as a file, in the conventional axes of its type unless `axes` is given.
 *
 * @example
 * const bytes = await writeSplats(await readGaussians('scene.ply'), { type: 'spz' });
 */
export async function writeSplats(
  gaussians: GaussiansInput,
  options: WriteSplatsOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  return (await importRun()).writeWholeFile(gaussians, options);
}

/**
 * Reads one scene, or merges several, edits the result and writes it as a file. Work is done as the stream is read.
 *
 * @example
 * const blob = await new Response(convertSplats('scene.ply', { type: 'sog', maxShDegree: 1 })).blob();
 */
export function convertSplats(
  sources: SceneSource | EditedSource | readonly (SceneSource | EditedSource)[],
  options: ConvertSplatsOptions,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  expectArgument(typeof options?.type === 'string', "Options must name the type to write, as in { type: 'spz' }.");
  const cancel = new AbortController();
  // `AbortSignal.any` would leak: Node never frees such a signal while it has a listener, nor what that refers to.
  const { signal } = cancel;
  const chunks = (async function* () {
    const stopFollowing = forwardAbort(options.signal, cancel);
    try {
      yield* (await importRun()).run('file', [sources].flat(), { ...options, signal });
    } finally {
      stopFollowing();
      abandoned.unregister(cancel);
    }
  })();
  // A consumer that has stopped reading would never notice the abort, so the generator is ended here.
  signal.addEventListener('abort', () => void chunks.return().catch(() => {}));
  // The registry watches this object, so only the stream may refer to it. It cannot watch the stream itself, because
  // Chromium collects a stream's object while the stream is still being read.
  const source: UnderlyingDefaultSource<Uint8Array<ArrayBuffer>> = {
    async pull(controller) {
      const { done, value } = await chunks.next();
      signal.throwIfAborted();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => cancel.abort(reason),
  };
  abandoned.register(source, () => cancel.abort(), cancel);
  return new ReadableStream(source, { highWaterMark: 0 });
}

/**
 * Writes levels of detail, finest first, as a streamed SOG. Yields each file as it is ready, and `lod-meta.json` last.
 * One source that is a streamed SOG itself keeps its levels and its environment.
 *
 * @example
 * for await (const { path, bytes } of writeStreamedSog(['full.ply', 'half.ply', 'quarter.ply'])) await save(path, bytes);
 */
export function writeStreamedSog(
  levels: readonly (SceneSource | EditedSource)[],
  options: StreamedSogOptions = {},
): AsyncGenerator<WrittenFile> {
  const work = (async function* () {
    yield* (await importRun()).run('streamed-sog', levels, options);
  })();
  // The caller gets a wrapper, so that the registry can still end `work` after the wrapper has been collected.
  const files = (async function* () {
    yield* work;
  })();
  abandoned.register(files, () => void work.return(undefined).catch(() => {}));
  return files;
}

/**
 * Draws a splat file, or Gaussians, with no GPU and no browser. With `encoding`, it gives the bytes of an image file.
 *
 * @example
 * const { width, height, data } = await renderSplats('scene.ply', { width: 640, height: 360 });
 * const png = await renderSplats('scene.ply', { encoding: 'png' });
 */
export function renderSplats(source: Source | GaussiansInput, options?: RenderSplatsOptions): Promise<Picture>;
export function renderSplats(
  source: Source | GaussiansInput,
  options: RenderImageOptions,
): Promise<Uint8Array<ArrayBuffer>>;
export async function renderSplats(
  source: Source | GaussiansInput,
  options: RenderSplatsOptions | RenderImageOptions = {},
): Promise<Picture | Uint8Array<ArrayBuffer>> {
  return (await importPictures()).render(source, options);
}

/**
 * Scores pictures of `b` against pictures of `a`, through cameras that suit `a`.
 *
 * @example
 * const { psnr, ssim, close, far } = await compareSplats('scene.ply', 'scene.sog');
 */
export async function compareSplats(
  a: Source | GaussiansInput,
  b: Source | GaussiansInput,
  options: CompareSplatsOptions = {},
): Promise<Comparison> {
  return (await importPictures()).compare(a, b, options);
}

/**
 * Finds which way is up, whether a scene is an object or a place, and a good first view.
 *
 * @example
 * const { axes, kind, start } = await surveySplats('scene.ply');
 * const picture = await renderSplats('scene.ply', { sourceAxes: axes, camera: start });
 */
export async function surveySplats(source: Source | GaussiansInput, options: SurveyOptions = {}): Promise<Survey> {
  return (await importSurvey()).survey(source, options);
}

/**
 * Makes PlayCanvas's collision voxels of a scene, or of several that are merged, with no GPU.
 *
 * @example
 * const { json, bin } = await voxelizeSplats('room.ply');
 */
export async function voxelizeSplats(
  sources: SceneSource | EditedSource | readonly (SceneSource | EditedSource)[],
  options: VoxelOptions = {},
): Promise<VoxelFiles> {
  return (await (await importSurvey()).voxelize([sources].flat(), options)).voxels;
}
