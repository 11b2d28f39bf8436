import { warnOfUnknownOptions } from '../runtime/unknown-options.js';
import { type ArrayOptions, openGaussians, openSplats } from './arrays.js';
import { decodeWhole } from './read.js';
import { floatTarget, packedTarget } from './target.js';
import type { ConvertOptions, Gaussians, GaussiansInput, PackOptions, Splats } from './types.js';

const DECODE_KEYS = ['signal', 'limits', 'strict', 'onWarning', 'maxShDegree', 'axes', 'sourceAxes'];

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
  const target = packedTarget(options);
  if (options.onWarning) await warnOfUnknownOptions(options, [...DECODE_KEYS, 'format', 'origin'], options.onWarning);
  return decodeWhole(openGaussians(gaussians, target, options)) as Promise<Splats>;
}

/**
 * Unpacks splats to the values that a GPU would read from them.
 *
 * @example
 * const { positions } = await decodeSplats(await loadSplats('scene.ply'));
 */
export async function decodeSplats(splats: Splats, options: ConvertOptions & ArrayOptions = {}): Promise<Gaussians> {
  const target = floatTarget(options);
  if (options.onWarning) await warnOfUnknownOptions(options, DECODE_KEYS, options.onWarning);
  return decodeWhole(openSplats(splats, target, options)) as Promise<Gaussians>;
}
