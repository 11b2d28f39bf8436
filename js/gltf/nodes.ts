import { IDENTITY, multiply } from '../math/matrix.js';
import { type Accessors, nameOf } from './accessors.js';
import { allocateFloats } from './components.js';
import type { GltfJson, NodeJson } from './json-types.js';
import { withLazyMembers } from './lazy.js';
import type { GltfInstances, GltfMesh, GltfNode, GltfScene, GltfSkin } from './types.js';

type Numbers = ArrayLike<number>;

/** The nodes under `roots`, each once and after its parent. A loop, because a chain may be deeper than the stack. */
function descendants(nodes: readonly { children?: readonly number[] }[], roots: readonly number[]): number[] {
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

/** Scales, then rotates, then translates. The quaternion need not have unit length, as quantized ones do not. */
function compose(translation?: Numbers | null, rotation?: Numbers | null, scale?: Numbers | null): number[] {
  const [t, q, s] = [translation ?? [0, 0, 0], rotation ?? [0, 0, 0, 1], scale ?? [1, 1, 1]];
  const [x, y, z, w] = [q[0], q[1], q[2], q[3]];
  const k = 2 / (x * x + y * y + z * z + w * w || 1);
  // biome-ignore format: a column a line
  return [
    s[0] * (1 - k * (y * y + z * z)), s[0] * k * (x * y + z * w), s[0] * k * (x * z - y * w), 0,
    s[1] * k * (x * y - z * w), s[1] * (1 - k * (x * x + z * z)), s[1] * k * (y * z + x * w), 0,
    s[2] * k * (x * z + y * w), s[2] * k * (y * z - x * w), s[2] * (1 - k * (x * x + y * y)), 0,
    t[0], t[1], t[2], 1,
  ];
}

/** A node's matrix, with the parts that an animation has `moved`. */
export function localMatrix(json: NodeJson, moved: NodeJson = {}): readonly number[] {
  const { matrix } = json;
  const { translation, rotation, scale } = matrix ? moved : { ...json, ...moved };
  if (!matrix) return compose(translation, rotation, scale);
  // glTF forbids moving a node that has a matrix, but exporters do it. Its other parts stay as they are.
  const rotated = rotation && compose(null, rotation);
  return matrix.map((value, i) => {
    if (i >= 12) return translation?.[i - 12] ?? value;
    const length = Math.hypot(...matrix.slice(i & 12, (i & 12) + 3));
    const size = scale?.[i >> 2] ?? length;
    return rotated ? rotated[i] * size : value * (size / length || 0);
  });
}

function createInstances(accessors: Accessors, { extensions }: NodeJson): GltfInstances | null {
  const indices = (extensions?.EXT_mesh_gpu_instancing as { attributes: Record<string, number> })?.attributes;
  const [first] = Object.values(indices ?? {});
  if (first === undefined) return null;
  const { count } = accessors.asset.tables.accessors[first];
  const matrices = (): Float32Array => {
    const [t, r, s] = ['TRANSLATION', 'ROTATION', 'SCALE'].map((name) =>
      name in indices ? accessors.floats(indices[name]) : undefined,
    );
    const all = allocateFloats(16 * count);
    const part = (array: Float32Array | undefined, size: number, i: number) =>
      array?.subarray(size * i, size * i + size);
    for (let i = 0; i < count; i++) all.set(compose(part(t, 3, i), part(r, 4, i), part(s, 3, i)), 16 * i);
    return all;
  };
  return withLazyMembers({ count, attributes: accessors.byName(indices) }, { matrices });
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
      weights: json.weights?.length === weights.length ? json.weights : weights,
      instances: createInstances(accessors, json),
      visible: (json.extensions?.KHR_node_visibility as { visible?: unknown } | undefined)?.visible !== false,
    };
  });
  nodes.forEach(({ children }, index) => {
    for (const child of children) nodes[child].parent = index;
  });
  for (const index of parentsFirst(nodes)) {
    const node = nodes[index];
    const parent = nodes[node.parent ?? -1];
    node.worldMatrix = parent ? multiply(parent.worldMatrix, node.matrix) : node.matrix;
    node.visible &&= parent?.visible ?? true;
  }
  return nodes;
}

/** Many scenes may share one large tree, so each lists its nodes only when asked. */
export const createScenes = ({ scenes }: GltfJson, nodes: readonly GltfNode[]): GltfScene[] =>
  (scenes ?? []).map(({ name, nodes: roots }) =>
    withLazyMembers({ name: nameOf(name) }, { nodes: () => descendants(nodes, roots ?? []) }),
  );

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
