import { importFeature } from '../../runtime/compile.js';
import type { Source } from '../../runtime/options.js';
import type { GaussiansInput } from '../types.js';
import type { CompareSplatsOptions, Comparison, Picture, RenderSplatsOptions } from './types.js';

export type * from './types.js';

/**
 * Draws a splat file, or Gaussians, with no GPU and no browser.
 *
 * @example
 * const { width, height, data } = await renderSplats('scene.ply', { width: 640, height: 360 });
 */
export async function renderSplats(
  source: Source | GaussiansInput,
  options: RenderSplatsOptions = {},
): Promise<Picture> {
  return (await importFeature(import('./pictures.js'))).render(source, options);
}

/**
 * Scores pictures of `b` against pictures of `a`, through cameras that frame `a`.
 *
 * @example
 * const { psnr, ssim } = await compareSplats('scene.ply', 'scene.sog');
 */
export async function compareSplats(
  a: Source | GaussiansInput,
  b: Source | GaussiansInput,
  options: CompareSplatsOptions = {},
): Promise<Comparison> {
  return (await importFeature(import('./pictures.js'))).compare(a, b, options);
}
