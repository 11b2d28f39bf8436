import { importFeature } from '../../runtime/compile.js';
import { rethrowFor } from '../../runtime/errors.js';
import { type Input, openInput, withInput } from '../../runtime/input.js';
import type { Source } from '../../runtime/options.js';
import { BOOLEAN, checkFields, checkOptions, type Schema, warnOfIgnored } from '../../runtime/schema.js';
import { nameOf } from '../../runtime/source.js';
import type { Decoder } from '../decoder.js';
import { decodeWhole, openDecoder } from '../formats/readers.js';
import { toGaussians } from '../planes.js';
import { LOAD_SPLATS_SCHEMA, READ_SCHEMA } from '../schema.js';
import { floatTarget, packedTarget, type Target } from '../target.js';
import type { Gaussians, LoadSplatsOptions, ReadOptions, Splats } from '../types.js';

/** Splats in each block that `streamGaussians` yields. */
const STREAM_BLOCK_SPLATS = 16384;

async function load(
  source: Source,
  options: LoadSplatsOptions,
  schema: Schema<ReadOptions>,
  targetOf: (options: LoadSplatsOptions) => Target,
): Promise<Splats | Gaussians> {
  const ignored = checkFields(options, schema);
  const target = targetOf(options);
  // Usually nothing is awaited here, so the request leaves before the caller's next statement.
  if (ignored.length > 0) await warnOfIgnored(ignored, options.onWarning);
  if (options.worker) return (await importFeature(import('../workers/load.js'))).loadWhole(source, target, options);
  return withInput(source, options, (input) => decodeWhole(openDecoder(input, target, options)));
}

/**
 * Reads a splat file into planes: arrays that can be uploaded to a GPU unchanged.
 *
 * @example
 * const { count, color, transformA, transformB, sh } = await loadSplats('scene.ply');
 */
export async function loadSplats(source: Source, options: LoadSplatsOptions = {}): Promise<Splats> {
  return load(source, options, LOAD_SPLATS_SCHEMA, packedTarget) as Promise<Splats>;
}

/**
 * Reads a splat file at full precision.
 *
 * @example
 * const { positions, opacities } = await readGaussians('scene.ply', { axes: 'RUB' });
 */
export async function readGaussians(source: Source, options: ReadOptions = {}): Promise<Gaussians> {
  return load(source, options, { ...READ_SCHEMA, worker: BOOLEAN }, floatTarget) as Promise<Gaussians>;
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
  await checkOptions(options, READ_SCHEMA);
  let input: Input | undefined;
  let decoder: Decoder | undefined;
  try {
    input = await openInput(source, options);
    decoder = await openDecoder(input, floatTarget(options), options);
    for await (const planes of decoder.parts(STREAM_BLOCK_SPLATS)) yield toGaussians(decoder.header, planes);
  } catch (error) {
    rethrowFor(nameOf(source), error);
  } finally {
    decoder?.close();
    input?.close();
  }
}
