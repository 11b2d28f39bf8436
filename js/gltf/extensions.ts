import { AssetError, quote } from '../runtime/errors.js';
import type { Asset } from './asset.js';
import type { PropertyJson } from './json-types.js';

export const MESHOPT = ['EXT_meshopt_compression', 'KHR_meshopt_compression'];
export const DRACO = 'KHR_draco_mesh_compression';

const KNOWN = [...MESHOPT, DRACO, 'KHR_mesh_quantization', 'EXT_mesh_gpu_instancing', 'KHR_gaussian_splatting'];

/** By Khronos's convention, the word after the vendor's prefix says what an extension applies to. */
const LEAVES_BUFFERS_ALONE = /^[^_]+_(materials?|textures?|lights?|image|techniques|node|animation)_/;

/**
 * Returns the names of the extensions anywhere in these objects. It loops, because JSON may be deeper than the stack.
 */
function extensionsIn(objects: unknown[]): Set<string> {
  const names = new Set<string>();
  for (const object of objects) {
    for (const name of Object.keys((object as PropertyJson | undefined)?.extensions ?? {})) names.add(name);
    for (const value of Object.values(object ?? {})) if (typeof value === 'object') objects.push(value);
  }
  return names;
}

/**
 * Rejects an unknown required extension that may change what the bytes mean. That is one that appears on a buffer, a
 * view, an accessor or a mesh, or that appears nowhere, like the extensions that only relax the core's rules.
 */
export function checkRequiredExtensions({ json, tables, fail }: Asset, handled: readonly string[] = []): void {
  if (tables.errors.some(({ path }) => path.startsWith('/extensionsRequired'))) return;
  let onData: Set<string> | undefined;
  let elsewhere: Set<string> | undefined;
  json.extensionsRequired?.forEach((name, index) => {
    if (KNOWN.includes(name) || handled.includes(name) || LEAVES_BUFFERS_ALONE.test(name)) return;
    onData ??= extensionsIn([json.buffers, json.bufferViews, json.accessors, json.meshes]);
    elsewhere ??= extensionsIn([json]);
    if (elsewhere.has(name) && !onData.has(name)) return;
    const message = `The file requires ${quote(name)}, which splatpack does not know and which may change its data.`;
    fail(new AssetError('unsupported-extension', `/extensionsRequired/${index}`, message));
  });
}
