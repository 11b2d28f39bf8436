// What the arguments of `add` ask to be loaded.
import { nameOf } from '../../runtime/source.js';
import { placementRules } from '../settings.js';
import type { AddOptions } from '../types.js';
import { type Addable, isSplats } from './supply.js';

export type LoadingOptions = Omit<AddOptions, 'lod'>;

export const isStreamed = (source: Addable): boolean => /(^|[/\\])lod-meta\.json$/i.test(nameOf(source));

/** Leaves of `options` what decides which splats a load gives. */
export function loadOptionsOf(options: AddOptions): LoadingOptions {
  const others = [...Object.keys(placementRules()), 'signal', 'onProgress', 'onWarning'];
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => value !== undefined && !others.includes(name)),
  );
}

/** Two loads give the same splats if these lists have the same items. */
export function identityOf(source: Addable, options: AddOptions): unknown[] {
  if (isSplats(source)) return [source];
  const plain = JSON.stringify(Object.entries(loadOptionsOf(options)).sort());
  return [source instanceof URL ? source.href : source, options.fetch, options.resolve, plain];
}
