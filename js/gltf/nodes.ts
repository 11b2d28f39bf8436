import { type Accessors, lazy, nameOf } from './accessors.js';
import { allocateFloats } from './components.js';
import type { NodeJson } from './json-types.js';
import { boundsOrNull, compose, emptyBounds, extendBounds, IDENTITY, multiply } from './matrix.js';
import type { Gltf, GltfBounds, GltfInstances, GltfMesh, GltfNode, GltfSkin } from './types.js';

/** The nodes under `roots`, each once and after its parent. A loop, because a chain may be deeper than the stack. */
export function descendants(nodes: readonly { children?: readonly number[] }[], roots: readonly number[]): number[] {
  const found = new Set(roots);
  for (const index of found) for (const child of nodes[index].children ?? []) found.add(child);
  return [...found];
}

/** Every node, each after its parent. */
export const parentsFirst = (nodes: readonly Pick<GltfNode, 'parent' | 'children'>[]): number[] =>
  descendants(
    nodes,
    [...nodes.keys()].filter((index) => nodes[index].parent === null),
  );

/** `matrix` counts only where the node has none of the three parts, since an animation may have set one. */
export const localMatrix = ({ matrix, translation, rotation, scale }: NodeJson): readonly number[] =>
  matrix && !(translation || rotation || scale) ? matrix : compose(translation, rotation, scale);

function createInstances(accessors: Accessors, { extensions }: NodeJson): GltfInstances | null {
  const indices = (extensions?.EXT_mesh_gpu_instancing as { attributes: Record<string, number> })?.attributes;
  const [first] = Object.values(indices ?? {});
  if (first === undefined) return null;
  const { count } = accessors.asset.tables.accessors[first];
  const matrices = lazy(() => {
    const [t, r, s] = ['TRANSLATION', 'ROTATION', 'SCALE'].map((name) =>
      name in indices ? accessors.floats(indices[name]) : undefined,
    );
    const all = allocateFloats(16 * count);
    const part = (array: Float32Array | undefined, size: number, i: number) =>
      array?.subarray(size * i, size * i + size);
    for (let i = 0; i < count; i++) all.set(compose(part(t, 3, i), part(r, 4, i), part(s, 3, i)), 16 * i);
    return all;
  });
  return {
    count,
    attributes: accessors.byName(indices),
    get matrices() {
      return matrices();
    },
  };
}

export function createNodes(accessors: Accessors, meshes: readonly GltfMesh[]): GltfNode[] {
  const nodes = (accessors.asset.json.nodes ?? []).map((json) => {
    const { weights = [] } = meshes[json.mesh ?? -1] ?? {};
    return {
      name: nameOf(json.name),
      parent: null as number | null,
      children: [...new Set(json.children)],
      mesh: json.mesh ?? null,
      skin: json.skin ?? null,
      matrix: localMatrix(json),
      worldMatrix: IDENTITY,
      weights: json.weights ? weights.map((_, t) => json.weights?.[t] ?? 0) : weights,
      instances: createInstances(accessors, json),
    };
  });
  nodes.forEach(({ children }, index) => {
    for (const child of children) nodes[child].parent = index;
  });
  for (const index of parentsFirst(nodes)) {
    const node = nodes[index];
    node.worldMatrix = node.parent === null ? node.matrix : multiply(nodes[node.parent].worldMatrix, node.matrix);
  }
  return nodes;
}

export function createSkins(accessors: Accessors, nodes: readonly GltfNode[]): GltfSkin[] {
  return (accessors.asset.json.skins ?? []).map(({ name, joints, inverseBindMatrices: index }) => {
    const length = 16 * joints.length;
    const inverseBindMatrices =
      index == null
        ? allocateFloats(length).map((_, at) => IDENTITY[at % 16])
        : accessors.floats(index).subarray(0, length);
    return {
      name: nameOf(name),
      joints,
      inverseBindMatrices,
      jointMatrices(pose = nodes) {
        const matrices = allocateFloats(length);
        joints.forEach((joint, j) => {
          matrices.set(multiply(pose[joint].worldMatrix, inverseBindMatrices, 16 * j), 16 * j);
        });
        return matrices;
      },
    };
  });
}

export function sceneBounds({ scene, nodes, meshes, skins }: Gltf): GltfBounds | null {
  const boxes = meshes.map(({ primitives }) =>
    lazy(() => {
      const box = emptyBounds();
      for (const { bounds } of primitives) if (bounds) extendBounds(box, bounds);
      return boundsOrNull(box);
    }),
  );
  const bounds = emptyBounds();
  for (const index of scene.nodes) {
    const { mesh, skin, worldMatrix, instances } = nodes[index];
    const box = mesh !== null && boxes[mesh]();
    if (!box) continue;
    // A skinned vertex is a weighted mean of where its joints put it, and ignores its own node.
    const placements = skin === null ? (instances?.matrices ?? IDENTITY) : skins[skin].jointMatrices();
    for (let at = 0; at < placements.length; at += 16) {
      extendBounds(bounds, box, multiply(skin === null ? worldMatrix : IDENTITY, placements, at));
    }
  }
  return boundsOrNull(bounds);
}
