// renderSplats and compareSplats, on the caller's thread.

import { checkCompareOptions, checkRenderOptions } from '../../convert/picture-schema.js';
import { isGaussians } from '../../convert/schema.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Progress, Source } from '../../runtime/options.js';
import { openGaussians } from '../arrays.js';
import { readGaussians } from '../load.js';
import { READ_KEYS } from '../option-keys.js';
import { Work } from '../raster/work.js';
import { floatTarget } from '../target.js';
import type { GaussiansInput } from '../types.js';
import { readCamera, readCanvas } from './options.js';
import type { DrawnScene, Shot } from './tasks.js';
import type { CompareSplatsOptions, Comparison, Picture, PlacedCamera, RenderSplatsOptions } from './types.js';

const POSTER = { width: 1280, height: 720, smallest: 1 };
/** SSIM's window must fit. */
const COMPARED = { width: 768, height: 768, smallest: 11 };
const COMPARED_VIEWS = 12;
const MAX_DRAWN_SH_DEGREE = 3;
/** Each worker of a comparison holds both scenes, so there are as many as hold this many splats together. */
const MOST_HELD_SPLATS = 4_000_000;
/** Under this many splats, workers would take longer to start than they save. */
const LEAST_FOR_WORKERS = 100_000;

const PROGRESS_TOTAL = 1000;

function startWork(options: CompareSplatsOptions, wantsWorkers: () => boolean): Work {
  const { onProgress } = options;
  expectArgument(onProgress === undefined || typeof onProgress === 'function', 'onProgress must be a function.');
  const onDone = (done: number) => onProgress?.({ loaded: Math.round(done * PROGRESS_TOTAL), total: PROGRESS_TOTAL });
  return new Work({ ...options, onDone }, wantsWorkers);
}

async function readScene(
  source: Source | GaussiansInput,
  options: CompareSplatsOptions,
  report: (done: number) => void,
): Promise<DrawnScene> {
  const maxShDegree = Math.min(floatTarget(options).maxShDegree, MAX_DRAWN_SH_DEGREE);
  const onProgress = ({ loaded, total }: Progress): void => report(total ? loaded / total : 0);
  const reading = Object.fromEntries([...READ_KEYS, 'worker' as const].map((key) => [key, Reflect.get(options, key)]));
  const given = isGaussians(source)
    ? source
    : await readGaussians(source, { ...reading, axes: undefined, maxShDegree, onProgress });
  // The decoder checks the arrays, and fills in the traits.
  const decoder = await openGaussians(given, floatTarget({}), { limits: options.limits, signal: options.signal });
  decoder.close();
  report(1);
  const { count, shDegree, antialiased, colorSpace, axes } = decoder.header;
  const { positions, rotations, scales, colors, opacities, sh = null } = given;
  const arrays = { count, shDegree, positions, rotations, scales, colors, opacities, sh };
  return { ...arrays, antialiased, colorSpace, axes: options.sourceAxes ?? axes, maxShDegree };
}

export async function render(source: Source | GaussiansInput, options: RenderSplatsOptions): Promise<Picture> {
  checkRenderOptions(options);
  const camera = options.camera === undefined ? undefined : readCamera(options.camera);
  const canvas = readCanvas(options, camera, POSTER);
  const work = startWork(options, () => false);
  const scene = await readScene(source, options, work.meter(0.5));
  const shot = camera ?? { inside: options.inside ?? false, index: 0, of: 1 };
  const data = await work.run('paint', { args: { scene, shot, canvas }, share: 0.5 });
  work.finish();
  return { width: canvas.width, height: canvas.height, data };
}

/** Fills in what `render` would of a camera, for a square picture. */
export async function placeCamera(source: GaussiansInput, camera: PlacedCamera | undefined, inside: boolean) {
  const canvas = readCanvas({ width: 1, height: 1 }, undefined, POSTER);
  const scene = await readScene(source, {}, () => {});
  const shot = camera ?? { inside, index: 0, of: 1 };
  return startWork({}, () => false).run('place', { args: { scene, shot, canvas }, share: 1 });
}

function shotsOf({ cameras, inside = false }: CompareSplatsOptions): Shot[] {
  if (cameras === undefined)
    return Array.from({ length: COMPARED_VIEWS }, (_, index) => ({ inside, index, of: COMPARED_VIEWS }));
  expectArgument(Array.isArray(cameras) && cameras.length > 0, 'cameras must be an array of at least one camera.');
  return cameras.map(readCamera);
}

export async function compare(
  first: Source | GaussiansInput,
  second: Source | GaussiansInput,
  options: CompareSplatsOptions,
): Promise<Comparison> {
  checkCompareOptions(options);
  const shots = shotsOf(options);
  const canvas = readCanvas(options, options.cameras?.[0], COMPARED);
  const work = startWork(options, () => a.count + b.count >= LEAST_FOR_WORKERS);
  const a: DrawnScene = await readScene(first, options, work.meter(0.1));
  const b: DrawnScene = await readScene(second, options, work.meter(0.1));

  const lanes = Math.max(1, Math.min(work.lanes, Math.floor(MOST_HELD_SPLATS / (a.count + b.count))));
  const size = Math.ceil(shots.length / lanes);
  const parts = Array.from({ length: Math.ceil(shots.length / size) }, (_, i) => shots.slice(i * size, (i + 1) * size));
  const scored = await work.runEach('score', parts, (part) => ({
    args: { a, b, shots: part, canvas },
    share: (0.8 * part.length) / shots.length,
  }));
  work.finish();
  const mean = (name: 'squaredError' | 'ssim'): number =>
    scored.flat().reduce((sum, view) => sum + view[name], 0) / shots.length;
  return { psnr: 10 * Math.log10(1 / mean('squaredError')), ssim: mean('ssim') };
}
