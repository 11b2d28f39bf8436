import { AssetError, quote } from '../runtime/errors.js';
import type { Asset } from './asset.js';
import type { GltfJson, PropertyJson } from './json-types.js';

export const MESHOPT = ['EXT_meshopt_compression', 'KHR_meshopt_compression'];
export const DRACO = 'KHR_draco_mesh_compression';

const KNOWN = [...MESHOPT, DRACO, 'KHR_mesh_quantization', 'EXT_mesh_gpu_instancing', 'KHR_gaussian_splatting'];

/** By Khronos's convention, the word after the vendor's prefix says what an extension applies to. */
const LEAVES_BUFFERS_ALONE = /^[^_]+_(materials?|textures?|lights?|image|techniques|node|animation)_/;

/** The names of the extensions on these objects, and of those nested in them. */
function extensionsOn(objects: readonly unknown[]): Set<string> {
  const names = new Set<string>();
  const pending = [...objects];
  for (const object of pending) {
    for (const [name, nested] of Object.entries((object as PropertyJson | undefined)?.extensions ?? {})) {
      names.add(name);
      pending.push(nested);
    }
  }
  return names;
}

function dataHolders({ buffers, bufferViews, accessors, meshes }: GltfJson): unknown[] {
  return [
    buffers,
    bufferViews,
    accessors?.flatMap((row) => [row, row?.sparse, row?.sparse?.indices, row?.sparse?.values]),
    meshes?.flatMap((mesh) => mesh?.primitives),
  ].flat();
}

/**
 * Refuses a required extension that may change what the bytes mean: one that sits on a buffer, a view, an accessor or
 * a primitive, or that sits nowhere, as those do that only widen the core's rules.
 */
export function checkRequiredExtensions({ json, tables, fail }: Asset, handled: readonly string[] = []): void {
  if (tables.errors.some(({ code }) => code === 'invalid-property')) return;
  let onData: Set<string> | undefined;
  let elsewhere: Set<string> | undefined;
  json.extensionsRequired?.forEach((name, index) => {
    if (KNOWN.includes(name) || handled.includes(name) || LEAVES_BUFFERS_ALONE.test(name)) return;
    onData ??= extensionsOn(dataHolders(json));
    elsewhere ??= extensionsOn([json, ...Object.values(json).flat()]);
    if (elsewhere.has(name) && !onData.has(name)) return;
    const message = `The file requires ${quote(name)}, which splatpack does not know and which may change its data.`;
    fail(new AssetError('unsupported-extension', `/extensionsRequired/${index}`, message));
  });
}
