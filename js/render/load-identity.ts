// What the arguments of `add` ask to be loaded.
import type { Source } from '../runtime/options.js';
import type { Splats } from '../splat/types.js';
import { placementRules } from './settings.js';
import type { AddOptions } from './types.js';

export const isSplats = (value: unknown): value is Splats =>
  typeof value === 'object' && value !== null && 'transformA' in value;

export function isStreamed(source: Source | Splats): boolean {
  const { url, name } = source as { url?: unknown; name?: unknown };
  const location = typeof source === 'string' || source instanceof URL ? source : (url ?? name);
  return /(^|[/\\])lod-meta\.json([?#]|$)/i.test(String(location));
}

/** Leaves of `options` what decides which splats a load gives. */
export function loadOptionsOf(options: AddOptions): Omit<AddOptions, 'lod'> {
  const others = [...Object.keys(placementRules()), 'signal', 'onProgress', 'onWarning'];
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => value !== undefined && !others.includes(name)),
  );
}

/** Two loads give the same splats if these lists have the same items. */
export function identityOf(source: Source | Splats, options: AddOptions): unknown[] {
  if (isSplats(source)) return [source];
  const plain = JSON.stringify(Object.entries(loadOptionsOf(options)).sort());
  return [source instanceof URL ? source.href : source, options.fetch, options.resolve, plain];
}
