import { importFeature } from '../runtime/compile.js';
import { openInput, withInput } from '../runtime/input.js';
import type { Source } from '../runtime/options.js';
import { warnOfUnknownOptions } from '../runtime/unknown-options.js';
import type { Decoder } from './decoder.js';
import { LOAD_SPLATS_KEYS, READ_KEYS } from './option-keys.js';
import { toGaussians } from './planes.js';
import { decodeWhole, openDecoder } from './read.js';
import { floatTarget, packedTarget, type Target } from './target.js';
import type { Gaussians, LoadSplatsOptions, ReadOptions, Splats } from './types.js';

/** Splats in each block that `streamGaussians` yields. */
const STREAM_BLOCK_SPLATS = 16384;

async function load(
  source: Source,
  target: Target,
  options: ReadOptions,
  keys: readonly string[],
): Promise<Splats | Gaussians> {
  if (options.onWarning) await warnOfUnknownOptions(options, keys, options.onWarning);
  if (options.worker) return (await importFeature(import('./workers/load.js'))).loadWhole(source, target, options);
  return withInput(source, options, (input) => decodeWhole(openDecoder(input, target, options)));
}

/**
 * Reads a splat file into planes that a GPU takes as they are.
 *
 * @example
 * const { count, color, transformA, transformB, sh } = await loadSplats('scene.ply');
 */
export async function loadSplats(source: Source, options: LoadSplatsOptions = {}): Promise<Splats> {
  return load(source, packedTarget(options), options, LOAD_SPLATS_KEYS) as Promise<Splats>;
}

/**
 * Reads a splat file at full precision.
 *
 * @example
 * const { positions, opacities } = await readGaussians('scene.ply', { axes: 'RUB' });
 */
export async function readGaussians(source: Source, options: ReadOptions = {}): Promise<Gaussians> {
  return load(source, floatTarget(options), options, [...READ_KEYS, 'worker']) as Promise<Gaussians>;
}

/**
 * Reads a splat file at full precision, block by block. Each block's arrays are the caller's to keep.
 *
 * @example
 * for await (const block of streamGaussians('scene.ply')) total += block.count;
 */
export async function* streamGaussians(
  source: Source,
  options: Omit<ReadOptions, 'worker'> = {},
): AsyncGenerator<Gaussians> {
  const target = floatTarget(options);
  await warnOfUnknownOptions(options, READ_KEYS, options.onWarning);
  const input = await openInput(source, options);
  let decoder: Decoder | undefined;
  try {
    decoder = await openDecoder(input, target, options);
    for await (const planes of decoder.parts(STREAM_BLOCK_SPLATS)) yield toGaussians(decoder.header, planes);
  } finally {
    decoder?.close();
    input.close();
  }
}
