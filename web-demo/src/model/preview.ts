// What to draw for a model in a pose. The two painters turn it into GPU calls.
import type { Accessor, Gltf, GltfPose, GltfPrimitive } from 'splatpack';
import type { MeshData } from 'splatpack/webgl2';
import { multiply, type Vec3 } from '../shared/math.js';
import type { Material } from './materials.js';

/** Both shaders declare the attributes that a part has under these names. */
export const LOCATIONS = {
  POSITION: 0,
  NORMAL: 1,
  TEXCOORD: 2,
  COLOR_0: 3,
  JOINTS_0: 4,
  WEIGHTS_0: 5,
  JOINTS_1: 6,
  WEIGHTS_1: 7,
};

/** Vectors in the uniforms of one draw; see `Preview.update`. */
export const UNIFORM_VECTORS = 9;

/** A primitive to upload once. */
export interface Part {
  mesh: MeshData;
  material: Material;
  /** Attributes that morphing has changed since they were uploaded. */
  stale: Set<string>;
}

export interface Draw {
  part: Part;
  instances: number;
  uniforms: Float32Array<ArrayBuffer>;
}

export interface Painter {
  /** Draws into the frame that has begun. WebGPU needs its pass. */
  paint(pass?: GPURenderPassEncoder): void;
  dispose(): void;
}

interface Placement {
  node: number;
  /** Where its joints' or instances' matrices start. */
  first: number;
  skin: number | null;
  /** The weights that its parts were last morphed with. */
  weights: string;
  parts: { primitive: GltfPrimitive; draw: Draw; morphed: string[] }[];
}

/** A node's primitives, by what places them: its skin moves only those that have joints. */
function groupsOf(gltf: Gltf, node: number) {
  const { mesh, skin } = gltf.nodes[node];
  const drawn = mesh === null ? [] : gltf.meshes[mesh].primitives.filter(({ bounds }) => bounds);
  const skinOf = ({ attributes }: GltfPrimitive) => ('JOINTS_0' in attributes ? skin : null);
  return [...new Set(drawn.map(skinOf))].map((own) => ({
    node,
    skin: own,
    primitives: drawn.filter((primitive) => skinOf(primitive) === own),
  }));
}

function shownAttributes({ attributes }: GltfPrimitive, material: Material, isSkinned: boolean) {
  const shown: Record<string, Accessor> = {};
  const show = (name: string, from = name): void => {
    if (attributes[from]?.type.startsWith('VEC')) shown[name] = attributes[from];
  };
  for (const name of ['POSITION', 'NORMAL', 'COLOR_0']) show(name);
  if (material.picture) show('TEXCOORD', `TEXCOORD_${material.texCoord}`);
  for (const set of isSkinned ? [0, 1] : []) {
    if (!(`JOINTS_${set}` in attributes && `WEIGHTS_${set}` in attributes)) break;
    show(`JOINTS_${set}`);
    show(`WEIGHTS_${set}`);
  }
  return shown;
}

export class Preview {
  readonly gltf: Gltf;
  readonly draws: Draw[] = [];
  /** Of every node, joint and instance that is drawn. They put `centre` at the origin, where floats are finest. */
  readonly matrices: Float32Array<ArrayBuffer>;
  readonly #centre: Vec3;
  readonly #placements: Placement[] = [];

  constructor(gltf: Gltf, materials: readonly Material[], centre: Vec3) {
    this.gltf = gltf;
    this.#centre = centre;
    const shared = new Map<GltfPrimitive, Part>();
    let first = 0;
    for (const { node, skin, primitives } of gltf.scene.nodes.flatMap((node) => groupsOf(gltf, node))) {
      const isSkinned = skin !== null;
      const copies = isSkinned ? 1 : (gltf.nodes[node].instances?.count ?? 1);
      const parts = primitives.map((primitive) => {
        const material = materials[primitive.material ?? materials.length - 1];
        const attributes = shownAttributes(primitive, material, isSkinned);
        const isMorphed = (name: string): boolean => primitive.targets.some((target) => name in target);
        const morphed = ['POSITION', 'NORMAL', 'COLOR_0'].filter((name) => name in attributes && isMorphed(name));
        for (const name of morphed) {
          const array = primitive.morph([], name);
          attributes[name] = { ...attributes[name], array, componentType: 5126, normalized: false };
        }
        const { indices, mode } = primitive;
        const own: Part = { mesh: { attributes, indices, mode }, material, stale: new Set() };
        // Each node morphs and skins a mesh in its own way; otherwise one upload serves them all.
        const isShared = morphed.length === 0 && !isSkinned;
        if (isShared && !shared.has(primitive)) shared.set(primitive, own);
        const part = (isShared && shared.get(primitive)) || own;
        const draw = { part, instances: copies, uniforms: new Float32Array(4 * UNIFORM_VECTORS) };
        this.draws.push(draw);
        return { primitive, draw, morphed };
      });
      this.#placements.push({ node, first, skin, weights: '', parts });
      first += isSkinned ? gltf.skins[skin].joints.length : copies;
    }
    this.matrices = new Float32Array(16 * Math.max(1, first));
  }

  #place({ node, first, skin }: Placement, pose: GltfPose): void {
    const { instances } = this.gltf.nodes[node];
    if (skin !== null) {
      this.matrices.set(this.gltf.skins[skin].jointMatrices(pose), 16 * first);
    } else if (instances) {
      for (let at = 0; at < instances.matrices.length; at += 16) {
        this.matrices.set(multiply(pose[node].worldMatrix, instances.matrices.subarray(at, at + 16)), 16 * first + at);
      }
    } else {
      this.matrices.set(pose[node].worldMatrix, 16 * first);
    }
  }

  setPose(pose: GltfPose): void {
    const centred = pose.map(({ worldMatrix, weights }) => ({
      worldMatrix: worldMatrix.map((value, i) => value - (this.#centre[i - 12] ?? 0)),
      weights,
    }));
    for (const placement of this.#placements) {
      this.#place(placement, centred);
      const { weights } = pose[placement.node];
      if (placement.weights === String(weights)) continue;
      placement.weights = String(weights);
      for (const { primitive, draw, morphed } of placement.parts) {
        for (const name of morphed) {
          primitive.morph(weights, name, draw.part.mesh.attributes[name].array as Float32Array);
          draw.part.stale.add(name);
        }
      }
    }
  }

  /** Uniforms are the camera's matrix, the colour, two rows for texture coordinates, the eye, and three settings. */
  update(viewProjection: Float32Array, eye: Readonly<Vec3>): void {
    for (const { first, parts } of this.#placements) {
      for (const { primitive, draw } of parts) {
        const { color, uvTransform, cutoff, lit } = draw.part.material;
        // Points and lines have no surface to find a normal from.
        const isLit = lit && (primitive.mode >= 4 || 'NORMAL' in draw.part.mesh.attributes);
        draw.uniforms.set(viewProjection);
        draw.uniforms.set([...color, ...uvTransform, ...eye, 0, first, cutoff, Number(isLit)], 16);
      }
    }
  }
}

/** Gives `make`'s result for each key, making it once. */
export function cached<Key, Value>(make: (key: Key) => Value): { get(key: Key): Value; all: Map<Key, Value> } {
  const all = new Map<Key, Value>();
  return {
    all,
    get(key) {
      if (!all.has(key)) all.set(key, make(key));
      return all.get(key) as Value;
    },
  };
}
