// What the arguments of `add` ask to be loaded.
import { nameOf } from '../../runtime/source.js';
import { READ_KEYS } from '../../splat/schema.js';
import { placementRules } from '../base/settings.js';
import type { AddOptions } from '../base/types.js';
import { type Addable, isSplats } from './provider.js';

export type LoadingOptions = Omit<AddOptions, 'lod'>;

export const isStreamed = (source: Addable): boolean => /(^|[/\\])(lod-meta|scene)\.json$/i.test(nameOf(source));

const LOADING_KEYS: readonly string[] = [...READ_KEYS, 'origin'];

/** All the options that `add` accepts. */
export const addKeys = (): string[] => [...new Set([...Object.keys(placementRules()), ...LOADING_KEYS])];

/** Keeps only the options that affect which splats a load produces. */
export function loadOptionsOf(options: AddOptions): LoadingOptions {
  const { lod, signal, onProgress, onWarning, ...others } = options;
  return Object.fromEntries(
    Object.entries(others).filter(([name, value]) => value !== undefined && LOADING_KEYS.includes(name)),
  );
}

/** Two loads give the same splats if these lists have the same items. */
export function identityOf(source: Addable, options: AddOptions): unknown[] {
  if (isSplats(source)) return [source];
  const plain = JSON.stringify(Object.entries(loadOptionsOf(options)).sort());
  return [source instanceof URL ? source.href : source, options.fetch, options.resolve, plain];
}
