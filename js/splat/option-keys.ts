// The keys that each function takes, for `warnOfUnknownOptions`.
import { LOAD_KEYS } from '../runtime/options.js';
import type { NoneUnlisted } from '../runtime/unknown-options.js';
import type { LoadSplatsOptions } from './types.js';

/** Those of `ReadOptions`, without `worker`. */
export const READ_KEYS = [
  ...LOAD_KEYS,
  'maxShDegree',
  'axes',
  'type',
  'sourceAxes',
  'lod',
  'environment',
  'gltfScale',
  'plyValues',
] as const;

export const LOAD_SPLATS_KEYS = [...READ_KEYS, 'worker', 'format', 'origin'] as const;

export type Unlisted = NoneUnlisted<Exclude<keyof LoadSplatsOptions, (typeof LOAD_SPLATS_KEYS)[number]>>;
