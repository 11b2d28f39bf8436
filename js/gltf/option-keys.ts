import { LOAD_KEYS } from '../runtime/options.js';
import type { NoneUnlisted } from '../runtime/unknown-options.js';
import type { GltfOptions } from './types.js';

/** The keys that `loadGltf` takes, for `warnOfUnknownOptions`. */
export const GLTF_KEYS = [...LOAD_KEYS, 'dequantize', 'images', 'checkValues', 'ignoreSparse', 'extensions'] as const;

export type Unlisted = NoneUnlisted<Exclude<keyof GltfOptions, (typeof GLTF_KEYS)[number]>>;
