import { importFeature } from '../../runtime/compile.js';
import type { Gaussians, GaussiansInput } from '../types.js';
import type { EditedSource, EditOptions, WorkOptions } from './types.js';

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
  return (await importFeature(import('./run.js'))).runOnArrays('gaussians', scenes, options);
}

/**
 * Crops, filters, moves or converts Gaussians into new arrays. Values that no edit touches keep their bits.
 *
 * @example
 * const tidy = await editGaussians(gaussians, { crop: { min: [-5, -5, -5], max: [5, 5, 5] }, dropInvisible: true });
 */
export function editGaussians(gaussians: GaussiansInput, options: EditOptions & WorkOptions = {}): Promise<Gaussians> {
  return mergeGaussians([gaussians], options);
}
