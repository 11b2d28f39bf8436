import { importFeature } from '../runtime/compile.js';
import type { Input } from '../runtime/input.js';
import { createAccessors, lazy, lazyList, nameOf } from './accessors.js';
import { createAnimations } from './animations.js';
import type { Asset } from './asset.js';
import { createMeshes } from './meshes.js';
import { createNodes, createSkins, descendants, parentsFirst, sceneBounds } from './nodes.js';
import { openAsset } from './open.js';
import { imageOf } from './resources.js';
import type { Gltf, GltfOptions } from './types.js';

type Lists = Omit<Gltf, 'accessor' | 'sparse' | 'bufferView' | 'toGlb'>;

export function createGltf(asset: Asset): Gltf {
  const accessors = createAccessors(asset);
  const gltf = {
    accessor: accessors.get,
    sparse: accessors.sparse,
    bufferView: lazyList('buffer view', asset.tables.views.length, (index) => asset.view(index)),
    async toGlb(options = {}) {
      const { writeGlb } = await importFeature(import('./write-glb.js'));
      return writeGlb(asset, options);
    },
  } as Gltf;
  const makers: { [Name in keyof Lists]: () => Lists[Name] } = {
    json: () => asset.json,
    meshes: () => createMeshes(accessors),
    nodes: () => createNodes(accessors, gltf.meshes),
    scenes: () =>
      (asset.json.scenes ?? []).map(({ name, nodes }) => ({
        name: nameOf(name),
        nodes: descendants(gltf.nodes, nodes ?? []),
      })),
    scene: () => gltf.scenes[asset.json.scene ?? 0] ?? { name: '', nodes: parentsFirst(gltf.nodes) },
    skins: () => createSkins(accessors, gltf.nodes),
    animations: () => createAnimations(accessors, gltf.nodes),
    images: () => (asset.json.images ?? []).map(({ name }, i) => ({ name: nameOf(name), ...imageOf(asset, i) })),
    bounds: () => sceneBounds(gltf),
  };
  for (const [name, make] of Object.entries(makers)) {
    Object.defineProperty(gltf, name, { enumerable: true, get: lazy<unknown>(make) });
  }
  return gltf;
}

/** `loadGltf` for a file that is open already, and of which nothing has been consumed. */
export async function readGltf(input: Input, options: GltfOptions = {}): Promise<Gltf> {
  const asset = await openAsset(input, options);
  if (options.checkValues ?? (input.context.strict || options.onWarning)) {
    const { checkValues } = await importFeature(import('./check-values.js'));
    await checkValues(asset);
  }
  return createGltf(asset);
}
