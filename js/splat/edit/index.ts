import { importFeature } from '../../runtime/compile.js';
import type { ArrayOptions } from '../arrays.js';
import type { Gaussians, GaussiansInput } from '../types.js';
import type { EditOptions } from './types.js';

/**
 * Joins scenes into new arrays, in the axes of the first and at the highest SH degree among them, then edits the whole.
 *
 * @example
 * const both = await mergeGaussians([room, await editGaussians(chair, { translate: [2, 0, 0] })]);
 */
export async function mergeGaussians(
  scenes: readonly GaussiansInput[],
  options: EditOptions & ArrayOptions = {},
): Promise<Gaussians> {
  return (await importFeature(import('./collect.js'))).collect(scenes, options);
}

/**
 * Crops, filters, moves or converts Gaussians into new arrays. Values that no edit touches keep their bits.
 *
 * @example
 * const tidy = await editGaussians(gaussians, { crop: { min: [-5, -5, -5], max: [5, 5, 5] }, dropInvisible: true });
 */
export function editGaussians(gaussians: GaussiansInput, options: EditOptions & ArrayOptions = {}): Promise<Gaussians> {
  return mergeGaussians([gaussians], options);
}
