import { importFeature } from '../runtime/compile.js';
import { withInput } from '../runtime/input.js';
import type { Source } from '../runtime/options.js';
import { warnOfUnknownOptions } from '../runtime/unknown-options.js';
import { GLTF_KEYS } from './option-keys.js';
import type { Gltf, GltfOptions } from './types.js';

export type {
  ChannelJson,
  ComponentType,
  ElementType,
  GltfJson,
  Interpolation,
  PrimitiveJson,
  PrimitiveMode,
} from './json-types.js';
export type * from './types.js';

/**
 * Loads a .glb or a .gltf. Tightly packed accessors are views of the input, so do not change it afterwards.
 *
 * @example
 * const gltf = await loadGltf('face.glb');
 * const positions = gltf.meshes[0].primitives[0].attributes.POSITION.array;
 */
export async function loadGltf(source: Source, options: GltfOptions = {}): Promise<Gltf> {
  if (options?.onWarning) await warnOfUnknownOptions(options, GLTF_KEYS, options.onWarning);
  return withInput(source, options, async (input) => {
    // A page that loads only splats never downloads the loader, even without a bundler.
    const { readGltf } = await importFeature(import('./load.js'));
    return readGltf(input, options);
  });
}
