import type { Work } from '../raster/work.js';
import type { Gaussians } from '../types.js';
import { outlineOf } from './rows.js';
import type { DropFloatersOptions } from './types.js';

/** Under this many splats, a worker would take longer to start than the work takes. */
export const LEAST_FOR_FLOATER_WORKER = 50_000;

/** The indices of the splats that do not hang in the air, in order. Finding them is `share` of the work. */
export function findKept(
  scene: Gaussians,
  options: true | DropFloatersOptions,
  work: Work,
  share: number,
): Promise<Uint32Array> {
  const { strength = 1 } = options === true ? {} : options;
  return work.run('sift', { args: { outline: outlineOf(scene), strength }, share });
}
