import { importFeature } from '../../runtime/compile.js';
import { withInput } from '../../runtime/input.js';
import type { Source } from '../../runtime/options.js';
import { BOOLEAN, checkFields, LOAD_SCHEMA, rule, type Schema, warnOfIgnored } from '../../runtime/schema.js';
import type { Gltf, GltfOptions } from '../types.js';

export type {
  ChannelJson,
  ComponentType,
  ElementType,
  GltfJson,
  Interpolation,
  PrimitiveJson,
  PrimitiveMode,
} from '../json-types.js';
export type * from '../types.js';

const GLTF_SCHEMA: Schema<GltfOptions> = {
  ...LOAD_SCHEMA,
  dequantize: BOOLEAN,
  images: BOOLEAN,
  checkValues: BOOLEAN,
  ignoreSparse: BOOLEAN,
  extensions: rule('object', 'an array of names', Array.isArray),
};

/**
 * Loads a .glb or a .gltf. Tightly packed accessors are views of the input, so do not change it afterwards.
 *
 * @example
 * const gltf = await loadGltf('face.glb');
 * const positions = gltf.meshes[0].primitives[0].attributes.POSITION.array;
 */
export async function loadGltf(source: Source, options: GltfOptions = {}): Promise<Gltf> {
  const ignored = checkFields(options, GLTF_SCHEMA);
  if (ignored.length > 0) await warnOfIgnored(ignored, options.onWarning);
  return withInput(source, options, async (input) => {
    // A page that loads only splats never downloads the loader, even without a bundler.
    const { readGltf } = await importFeature(import('./load.js'));
    return readGltf(input, options);
  });
}
