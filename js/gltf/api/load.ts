import { importFeature } from '../../runtime/compile.js';
import type { Input } from '../../runtime/input.js';
import { createAccessors, nameOf } from '../accessors.js';
import { createAnimations } from '../animations.js';
import type { Asset } from '../asset.js';
import { sceneBounds } from '../bounds.js';
import { imageOf } from '../images.js';
import { lazyList, withLazyMembers } from '../lazy.js';
import { createMeshes } from '../meshes.js';
import { createNodes, createScenes, createSkins, parentsFirst } from '../nodes.js';
import type { Gltf, GltfOptions } from '../types.js';
import { openAsset } from './open.js';

export function createGltf(asset: Asset): Gltf {
  const accessors = createAccessors(asset);
  const gltf: Gltf = withLazyMembers(
    {
      accessor: accessors.get,
      sparse: accessors.sparse,
      bufferView: lazyList('buffer view', asset.tables.views.length, (index) => asset.view(index)),
      async toGlb(options = {}) {
        return (await importFeature(import('../write-glb.js'))).writeGlb(asset, options);
      },
    },
    {
      json: () => asset.json,
      meshes: () => createMeshes(accessors),
      nodes: () => createNodes(accessors, gltf.meshes),
      scenes: () => createScenes(asset.json, gltf.nodes),
      scene: () => gltf.scenes[asset.json.scene ?? 0] ?? { name: '', nodes: parentsFirst(gltf.nodes) },
      skins: () => createSkins(accessors, gltf.nodes),
      animations: () => createAnimations(accessors, gltf.nodes),
      images: () => (asset.json.images ?? []).map(({ name }, i) => ({ name: nameOf(name), ...imageOf(asset, i) })),
      bounds: () => sceneBounds(gltf),
    },
  );
  return gltf;
}

/** `loadGltf` for a file that is open already, and of which nothing has been consumed. */
export async function readGltf(input: Input, options: GltfOptions = {}): Promise<Gltf> {
  const asset = await openAsset(input, options);
  if (options.checkValues ?? (input.context.strict || options.onWarning)) {
    const { checkValues } = await importFeature(import('../check-values.js'));
    await checkValues(asset);
  }
  return createGltf(asset);
}
