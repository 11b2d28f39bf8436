import type { GLTFParser } from 'three/examples/jsm/loaders/GLTFLoader.js';
import { loadGltf } from '../../../gltf/api/index.js';
import type { GltfJson } from '../../../gltf/json-types.js';
import type { Gltf } from '../../../gltf/types.js';
import type { LoadOptions } from '../../../runtime/options.js';

export type TableOptions = Pick<LoadOptions, 'limits' | 'strict' | 'onWarning'>;

/** Loads some of a file's tables, from the buffers that three fetches. three loads the rest. */
export function loadTables(
  parser: GLTFParser,
  { asset, buffers, extensionsUsed }: GltfJson,
  tables: Pick<GltfJson, 'accessors' | 'bufferViews' | 'meshes'>,
  options: TableOptions & { checkValues?: boolean },
): Promise<Gltf> {
  const isGlb = Boolean(parser.extensions.KHR_binary_glTF?.body);
  const named = buffers?.map((buffer, i) => (buffer.uri || (isGlb && i === 0) ? { ...buffer, uri: `${i}` } : buffer));
  const text = JSON.stringify({ asset, ...tables, buffers: named, extensionsUsed });
  return loadGltf(new TextEncoder().encode(text), {
    ...options,
    resolve: (uri) => parser.getDependency('buffer', Number(uri)),
  });
}
