// Runs an edit or a writer, here or in a worker. All of its I/O stays on this thread, the caller's.

import { type ConvertProduct, checkConvertOptions } from '../../convert/schema.js';
import { importFeature } from '../../runtime/compile.js';
import type { Source } from '../../runtime/options.js';
import { platform } from '../../runtime/platform.js';
import { isRereadable, openSource } from '../../runtime/source.js';
import { FLOAT_PLANES } from '../planes.js';
import type { GaussiansInput } from '../types.js';
import { makeRequest, type Options, optionsFor } from './options.js';
import type { Caller, OpenedFile, Planes, Product, Products } from './request.js';
import type { EditedSource, SceneSource } from './types.js';

export type Inputs = readonly (SceneSource | EditedSource)[];

/** For the command line, and for calls of several steps. */
export interface Extras extends Partial<Pick<Caller, 'onCounts'>> {
  /** Shares a SOG's work among all cores, though the rest stays on this thread. */
  allCores?: boolean;
  onOpened?(file: OpenedFile): void;
}

async function openFile(source: Source, options: Options): Promise<OpenedFile> {
  const opened = await openSource(source, options);
  // A local file without a length is a pipe, which a second reader would find empty, or wait on for ever.
  const isPipe = opened.channel.length === undefined && platform.openLocal && !/^https?:/i.test(String(source));
  return { ...opened, canReopen: isRereadable(source) && !isPipe };
}

function readArrays(gaussians: GaussiansInput, first: number, count: number): Planes {
  return FLOAT_PLANES.map((name) => {
    const array = gaussians[name] ?? new Float32Array();
    const width = array.length / gaussians.count;
    return array.subarray(width * first, width * (first + count));
  });
}

/** One pass from the inputs to the product. */
export async function* runRequest<Wanted extends Product>(
  product: Wanted,
  inputs: Inputs,
  options: Options,
  { onCounts = () => {}, allCores = false, onOpened }: Extras = {},
): AsyncGenerator<Products[Wanted]> {
  const { request, sources } = await makeRequest(product, inputs, options);
  const workers = options.worker || allCores ? await importFeature(import('../write/workers/client.js')) : undefined;
  const caller: Caller = {
    signal: options.signal,
    async openFile(source) {
      const file = await openFile(sources[source] as Source, options);
      onOpened?.(file);
      return file;
    },
    readArrays: (source, first, count) => readArrays(sources[source] as GaussiansInput, first, count),
    onProgress: (progress) => options.onProgress?.(progress),
    onWarning: (warning) => options.onWarning?.(warning),
    onCounts,
    helpers: workers?.helpers(),
  };
  if (workers && options.worker) yield* workers.produceInWorker(request, caller);
  else yield* (await importFeature(import('./produce.js'))).produce(request, caller);
}

export async function* run<Wanted extends ConvertProduct>(
  product: Wanted,
  inputs: Inputs,
  options: Options,
  extras: Extras = {},
): AsyncGenerator<Products[Wanted]> {
  checkConvertOptions(product, inputs, options);
  yield* runChecked(product, inputs, options, extras);
}

/** Does all that the options ask, which for simplifying and for making levels takes several requests. */
export async function* runChecked<Wanted extends Product>(
  product: Wanted,
  inputs: Inputs,
  options: Options,
  extras: Extras = {},
): AsyncGenerator<Products[Wanted]> {
  const needsWhole = options?.dropFloaters || options?.simplify !== undefined;
  const makesLevels = product === 'streamed-sog' && options.levels === 'auto';
  if (!needsWhole && !makesLevels) return yield* runRequest(product, inputs, options, extras);
  const known = optionsFor(product, options);
  if (needsWhole) {
    const { runOnWholeScene } = await importFeature(import('../simplify/whole-scene.js'));
    yield* runOnWholeScene(product, inputs, known, extras);
  } else {
    const { writeAutoLevels } = await importFeature(import('../levels/write.js'));
    yield* writeAutoLevels(inputs, known, extras) as AsyncGenerator<Products[Wanted]>;
  }
}

/** For the functions that take Gaussians, and give one result. */
export async function runOnArrays<Wanted extends 'gaussians' | 'whole-file'>(
  product: Wanted,
  scenes: Inputs,
  options: Options,
): Promise<Products[Wanted]> {
  const results: Products[Wanted][] = [];
  for await (const result of run(product, scenes, options)) results.push(result);
  return results[0];
}
