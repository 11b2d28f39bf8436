import { checkOptions, type Schema } from '../../runtime/schema.js';
import { type ArrayOptions, openGaussians, openSplats } from '../arrays.js';
import { decodeWhole } from '../formats/readers.js';
import { LOAD_SPLATS_SCHEMA } from '../schema.js';
import { floatTarget, packedTarget } from '../target.js';
import type { ConvertOptions, Gaussians, GaussiansInput, PackOptions, Splats } from '../types.js';

const { signal, limits, strict, onWarning, maxShDegree, axes, sourceAxes, format, origin } = LOAD_SPLATS_SCHEMA;
const DECODE_SCHEMA: Schema<ConvertOptions & ArrayOptions & { sourceAxes?: unknown }> = {
  signal,
  limits,
  strict,
  onWarning,
  maxShDegree,
  axes,
  sourceAxes,
};
const ENCODE_SCHEMA: Schema<PackOptions & ArrayOptions> = { ...DECODE_SCHEMA, format, origin };

/**
 * Packs Gaussians for a GPU.
 *
 * @example
 * const splats = await encodeSplats({ count, positions, rotations, scales, colors, opacities }, { format: 'tight' });
 */
export async function encodeSplats(
  gaussians: GaussiansInput,
  options: PackOptions & ArrayOptions = {},
): Promise<Splats> {
  await checkOptions(options, ENCODE_SCHEMA);
  return decodeWhole(openGaussians(gaussians, packedTarget(options), options)) as Promise<Splats>;
}

/**
 * Unpacks splats to the values that a GPU would read from them.
 *
 * @example
 * const { positions } = await decodeSplats(await loadSplats('scene.ply'));
 */
export async function decodeSplats(splats: Splats, options: ConvertOptions & ArrayOptions = {}): Promise<Gaussians> {
  await checkOptions(options, DECODE_SCHEMA);
  return decodeWhole(openSplats(splats, floatTarget(options), options)) as Promise<Gaussians>;
}
