import { importFeature } from '../runtime/compile.js';
import type { Source } from '../runtime/options.js';
import type { LoadVoxelsOptions, Voxels } from './types.js';

export type * from './types.js';

/**
 * Loads collision voxels: PlayCanvas's `.voxel.json`, and the `.voxel.bin` beside it.
 *
 * @example
 * const voxels = await loadVoxels('scene.voxel.json');
 * const hit = voxels.raycast([0, 1.6, 0], [0, 0, -1]);
 */
export async function loadVoxels(source: Source, options: LoadVoxelsOptions = {}): Promise<Voxels> {
  return (await importFeature(import('./read-voxels.js'))).readVoxels(source, options);
}
