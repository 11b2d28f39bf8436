import { type ArrayOptions, openGaussians, openSplats } from './arrays.js';
import { decodeWhole } from './read.js';
import { floatTarget, packedTarget } from './target.js';
import type { ConvertOptions, Gaussians, GaussiansInput, PackOptions, Splats } from './types.js';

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
  return decodeWhole(openGaussians(gaussians, packedTarget(options), options)) as Promise<Splats>;
}

/**
 * Unpacks splats to the values that a GPU would read from them.
 *
 * @example
 * const { positions } = await decodeSplats(await loadSplats('scene.ply'));
 */
export async function decodeSplats(splats: Splats, options: ConvertOptions & ArrayOptions = {}): Promise<Gaussians> {
  return decodeWhole(openSplats(splats, floatTarget(options), options)) as Promise<Gaussians>;
}
