// These need no scene, so a conversion can call them before it reads one.
import { expectArgument } from '../../runtime/errors.js';
import type { Options } from '../edit/options.js';
import type { Product } from '../edit/request.js';
import type { Manner } from './tasks.js';
import type { DropFloatersOptions, MergeOptions, SimplifyOptions } from './types.js';

/** What SOG version 3 and the compact layout hold. */
const MOST_OPACITY = 1.5625;

export const mannerOf = ({ quality, maxOpacity = 1 }: MergeOptions): Manner => ({
  refits: quality === 'best',
  maxOpacity,
});

function expectMergeOptions({ quality = 'fast', maxOpacity = 1 }: MergeOptions, prefix: string): void {
  expectArgument(quality === 'fast' || quality === 'best', `${prefix}quality must be 'fast' or 'best'.`);
  const isOpacity = typeof maxOpacity === 'number' && maxOpacity >= 1 && maxOpacity <= MOST_OPACITY;
  expectArgument(isOpacity, `${prefix}maxOpacity must be from 1 to ${MOST_OPACITY}.`);
}

function expectSimplify(options: SimplifyOptions): void {
  const { ratio, count } = options ?? {};
  expectArgument((ratio === undefined) !== (count === undefined), 'simplify must be { ratio } or { count }.');
  const isRatio = typeof ratio === 'number' && ratio > 0 && ratio <= 1;
  expectArgument(ratio === undefined || isRatio, 'simplify.ratio must be above 0, and at most 1.');
  const isCount = Number.isInteger(count) && Number(count) > 0;
  expectArgument(count === undefined || isCount, 'simplify.count must be a whole number, one or more.');
  expectMergeOptions(options, 'simplify.');
}

function expectDropFloaters(options: boolean | DropFloatersOptions): void {
  if (typeof options === 'boolean') return;
  expectArgument(typeof options === 'object' && options !== null, 'dropFloaters must be true, or { strength }.');
  const { strength = 1 } = options;
  expectArgument(Number.isFinite(strength) && strength > 0, 'dropFloaters.strength must be a positive number.');
}

export function expectWholeSceneOptions(product: Product, options: Options): void {
  const { simplify, dropFloaters = false, levels, environment } = options;
  if (simplify !== undefined) expectSimplify(simplify);
  expectDropFloaters(dropFloaters);
  if (product !== 'streamed-sog') return;
  expectArgument(levels === undefined || levels === 'auto', "levels must be 'auto'.");
  expectMergeOptions(options, '');
  if (!simplify && !dropFloaters) return;
  expectArgument(levels === 'auto', "A streamed SOG takes simplify and dropFloaters only with levels: 'auto'.");
  expectArgument(!environment, 'simplify and dropFloaters do not go with an environment. Make them in a step before.');
}
