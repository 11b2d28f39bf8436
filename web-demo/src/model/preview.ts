// What to draw for a model in a pose. The two renderers turn it into GPU calls.
import type { Accessor, Gltf, GltfPose, GltfPrimitive, PackedMorphs } from 'splatpack';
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

/** The attributes that both shaders morph, in the order in which they ask for them. */
const MORPHED = ['POSITION', 'NORMAL', 'COLOR_0'];

/** Vectors in the uniforms of one draw; see `Preview.update`. */
export const UNIFORM_VECTORS = 9;

/** A primitive to upload once. */
export interface MeshPart {
  mesh: MeshData;
  material: Material;
  morphs: PackedMorphs | null;
}

export interface Draw {
  part: MeshPart;
  instances: number;
  uniforms: Float32Array<ArrayBuffer>;
}

export interface MeshRenderer {
  /** Draws into the frame that has begun. WebGPU needs its pass. */
  render(pass?: GPURenderPassEncoder): void;
  dispose(): void;
}

interface Placement {
  node: number;
  /** Where its joints' or instances' matrices start. */
  first: number;
  skin: number | null;
  /** Where its morph weights start, in floats. They are stored among the matrices, 16 in the space of one matrix. */
  firstWeight: number;
  draws: Draw[];
}

/** Groups a node's primitives by how they are placed, since its skin moves only those that have joints. */
function groupsOf(gltf: Gltf, node: number) {
  const { mesh, skin, visible } = gltf.nodes[node];
  const drawn = mesh === null || !visible ? [] : gltf.meshes[mesh].primitives.filter(({ bounds }) => bounds);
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

function partOf(
  primitive: GltfPrimitive,
  material: Material,
  isSkinned: boolean,
  morphs: PackedMorphs | null,
): MeshPart {
  const { indices, mode } = primitive;
  return { mesh: { attributes: shownAttributes(primitive, material, isSkinned), indices, mode }, material, morphs };
}

export class Preview {
  readonly gltf: Gltf;
  readonly draws: Draw[] = [];
  /** The matrices of every node, joint and instance that is drawn. They put `centre` at the origin, for precision. */
  readonly matrices: Float32Array<ArrayBuffer>;
  readonly #centre: Vec3;
  readonly #placements: Placement[] = [];

  static async of(gltf: Gltf, materials: readonly Material[], centre: Vec3): Promise<Preview> {
    const primitives = gltf.meshes.flatMap((mesh) => mesh.primitives).filter(({ targets }) => targets.length > 0);
    const packed = await Promise.all(primitives.map((primitive) => primitive.packMorphs({ attributes: MORPHED })));
    return new Preview(gltf, materials, centre, new Map(primitives.map((primitive, i) => [primitive, packed[i]])));
  }

  private constructor(
    gltf: Gltf,
    materials: readonly Material[],
    centre: Vec3,
    morphs: Map<GltfPrimitive, PackedMorphs | null>,
  ) {
    this.gltf = gltf;
    this.#centre = centre;
    // One upload serves every node with a skin, and another every node without.
    const [rigid, skinned] = [false, true].map((isSkinned) =>
      cached((primitive: GltfPrimitive) => {
        const material = materials[primitive.material ?? materials.length - 1];
        return partOf(primitive, material, isSkinned, morphs.get(primitive) ?? null);
      }),
    );
    let first = 0;
    for (const { node, skin, primitives } of gltf.scene.nodes.flatMap((node) => groupsOf(gltf, node))) {
      const { instances, mesh } = gltf.nodes[node];
      const copies = skin === null ? (instances?.count ?? 1) : 1;
      const draws = primitives.map((primitive) => ({
        part: (skin === null ? rigid : skinned).get(primitive),
        instances: copies,
        uniforms: new Float32Array(4 * UNIFORM_VECTORS),
      }));
      const end = first + (skin === null ? copies : gltf.skins[skin].joints.length);
      this.draws.push(...draws);
      this.#placements.push({ node, first, skin, firstWeight: 16 * end, draws });
      first = end + Math.ceil(gltf.meshes[mesh as number].weights.length / 16);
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
      const { node, firstWeight } = placement;
      const { length } = this.gltf.meshes[this.gltf.nodes[node].mesh as number].weights;
      this.matrices.set(pose[node].weights.slice(0, length), firstWeight);
    }
  }

  /** Uniforms are the camera's matrix, the colour, two rows for texture coordinates, the eye, and four settings. */
  update(viewProjection: Float32Array, eye: Readonly<Vec3>): void {
    for (const { first, firstWeight, draws } of this.#placements) {
      for (const { part, uniforms } of draws) {
        const { color, uvTransform, cutoff, lit } = part.material;
        // Points and lines have no surface to find a normal from.
        const isLit = lit && ((part.mesh.mode ?? 4) >= 4 || 'NORMAL' in part.mesh.attributes);
        uniforms.set(viewProjection);
        uniforms.set([...color, ...uvTransform, ...eye, 0, first, cutoff, Number(isLit), firstWeight], 16);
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
