import type { LoadOptions } from '../runtime/options.js';
import type {
  ChannelJson,
  ComponentType,
  ElementType,
  GltfJson,
  Interpolation,
  PrimitiveJson,
  PrimitiveMode,
} from './json-types.js';

export interface GltfOptions extends LoadOptions {
  /** Gives normalised and quantized data as `Float32Array`. Indices and joints stay integers. */
  dequantize?: boolean;
  /** `false` fetches no external image, and leaves its `bytes` null. */
  images?: boolean;
  /**
   * Reads every value, to find wrong bounds, NaNs, weights that do not sum to 1 and the like.
   * Default: only when `strict` or `onWarning` is given.
   */
  checkValues?: boolean;
  /** Ignores sparse overrides, as a loader without sparse support would. Useful for seeing their effect. */
  ignoreSparse?: boolean;
  /** Required extensions that the caller handles itself, so that they are not refused. */
  extensions?: readonly string[];
}

export type IndexArray = Uint8Array | Uint16Array | Uint32Array;
export type ComponentArray = IndexArray | Int8Array | Int16Array | Float32Array;

/** Dense and tightly packed. `array` may be a view of the input, so treat it as read-only. */
export interface Accessor {
  array: ComponentArray;
  /** The number of elements, each of which has as many components as `type` says. */
  count: number;
  type: ElementType;
  componentType: ComponentType;
  normalized: boolean;
}

/** A sparse accessor as the file stores it. */
export interface SparseAccessor {
  /** The elements that are replaced, strictly increasing. */
  indices: IndexArray;
  /** Their values, tightly packed. */
  values: ComponentArray;
  /** All elements before replacement, tightly packed; `null` for zeros. */
  base: ComponentArray | null;
}

export interface GltfBounds {
  min: [number, number, number];
  max: [number, number, number];
}

/** Accessors by attribute name. Each is made dense when it is first read. */
export type Attributes = Readonly<Record<string, Accessor>>;

export interface GltfPrimitive {
  /** The primitive's JSON, which has the accessors' indices for `gltf.sparse()`. */
  readonly json: PrimitiveJson;
  readonly mode: PrimitiveMode;
  readonly material: number | null;
  readonly vertexCount: number;
  readonly attributes: Attributes;
  readonly indices: Accessor | null;
  readonly targets: readonly Attributes[];
  /** The bounds of POSITION's actual values, in the mesh's space and before morphing. `null` if there are none. */
  readonly bounds: GltfBounds | null;
  /**
   * An attribute as floats, with each morph target added at its weight. Sparse targets stay sparse.
   *
   * @example
   * const positions = primitive.morph([0.5, 1]);
   * primitive.morph([0, 1], 'POSITION', positions); // again, into the same array
   */
  morph(weights: ArrayLike<number>, attribute?: string, out?: Float32Array): Float32Array;
  /**
   * The morph targets for a vertex shader, without their zeros; `null` if none moves any of the attributes.
   *
   * @example
   * const mesh = uploadPrimitive(gl, primitive, { morphs: await primitive.packMorphs() });
   */
  packMorphs(options?: MorphOptions): Promise<PackedMorphs | null>;
}

export interface MorphOptions {
  /** At most three. Default: POSITION, NORMAL and TANGENT. */
  attributes?: readonly string[];
  /** Gives `null` if more than this share of the deltas are not zero. Default 1. */
  maxDensity?: number;
}

/** Morph targets arranged by vertex: for each vertex, the deltas that move it. */
export interface PackedMorphs {
  /** A shader refers to each attribute by its index in this list. */
  attributes: string[];
  vertexCount: number;
  targetCount: number;
  deltaCount: number;
  /**
   * Texels of four floats. Texel `v` has the first texel of vertex `v`'s deltas for each attribute, and the end of the
   * last. A delta is x, y, z and its target.
   */
  data: Float32Array;
  /** The width of `data` as a texture. */
  width: number;
  height: number;
}

export interface GltfMesh {
  readonly name: string;
  readonly primitives: readonly GltfPrimitive[];
  /** One for each morph target. */
  readonly weights: readonly number[];
  /** From `extras.targetNames`, or empty strings. */
  readonly targetNames: readonly string[];
}

/** EXT_mesh_gpu_instancing. */
export interface GltfInstances {
  readonly count: number;
  readonly attributes: Attributes;
  /** 16 floats for each instance, applied before the node's own matrix. */
  readonly matrices: Float32Array;
}

/** Other objects are named by their index in `gltf.nodes`, `meshes` and `skins`. Matrices are column-major. */
export interface GltfNode {
  readonly name: string;
  readonly parent: number | null;
  readonly children: readonly number[];
  readonly mesh: number | null;
  readonly skin: number | null;
  readonly matrix: readonly number[];
  readonly worldMatrix: readonly number[];
  /** The node's own morph weights, or else its mesh's. */
  readonly weights: readonly number[];
  readonly instances: GltfInstances | null;
  /** False where KHR_node_visibility hides the node, or one above it. */
  readonly visible: boolean;
}

export interface GltfScene {
  readonly name: string;
  /** Every node of the scene, parents before their children. */
  readonly nodes: readonly number[];
}

/** Where each node is and how it is morphed, by node index. `gltf.nodes` is the pose at rest. */
export type GltfPose = readonly Pick<GltfNode, 'worldMatrix' | 'weights'>[];

export interface GltfSkin {
  readonly name: string;
  readonly joints: readonly number[];
  /** 16 floats for each joint. */
  readonly inverseBindMatrices: Float32Array;
  /**
   * 16 floats for each joint, which take the mesh's vertices to world space.
   *
   * @example
   * const palette = gltf.skins[0].jointMatrices(gltf.animations[0].sample(seconds));
   */
  jointMatrices(pose?: GltfPose): Float32Array;
}

export interface GltfChannel {
  readonly json: ChannelJson;
  readonly node: number | null;
  /** `translation`, `rotation`, `scale`, `weights`, or an extension's. */
  readonly path: string;
  readonly interpolation: Interpolation;
  /** In seconds. */
  readonly times: Float32Array;
  /** For each keyframe its value; for a cubic spline its in-tangent, value and out-tangent. */
  readonly values: Float32Array;
  /**
   * The value at `time`, which is clamped to the keyframes.
   *
   * @example
   * const [x, y, z, w] = channel.sample(0.25);
   */
  sample(time: number): number[];
}

export interface GltfAnimation {
  readonly name: string;
  /** The time of the last keyframe, in seconds. */
  readonly duration: number;
  readonly channels: readonly GltfChannel[];
  /**
   * Every node at `time`.
   *
   * @example
   * const { worldMatrix, weights } = animation.sample(seconds % animation.duration)[nodeIndex];
   */
  sample(time: number): GltfPose;
}

export interface GltfImage {
  readonly name: string;
  /** Detected from the image's first bytes, or else taken from the file's JSON. */
  readonly mimeType: string | null;
  /** Still encoded. `null` for an external file that was skipped, or that was missing and got a warning. */
  readonly bytes: Uint8Array | null;
}

export interface GlbOptions {
  /** Stores an accessor sparse wherever that is smaller. */
  sparse?: boolean;
}

/** A loaded glTF asset. Each list is built on first use, in the file's order. */
export interface Gltf {
  /** The file's own JSON, parsed on first use. */
  readonly json: GltfJson;
  readonly meshes: readonly GltfMesh[];
  readonly nodes: readonly GltfNode[];
  readonly scenes: readonly GltfScene[];
  /** The scene to show: the file's default, or else its first, or else all nodes. */
  readonly scene: GltfScene;
  readonly skins: readonly GltfSkin[];
  readonly animations: readonly GltfAnimation[];
  readonly images: readonly GltfImage[];
  /** A box around the visible nodes of `scene` at rest, with skins and instances but without morphing; `null` if it has no vertices. */
  readonly bounds: GltfBounds | null;
  /**
   * An accessor's data, made on first use and kept.
   *
   * @example
   * const { array, count, type } = gltf.accessor(3);
   */
  accessor(index: number): Accessor;
  /**
   * A sparse accessor without making it dense; `null` for any other accessor.
   *
   * @example
   * const { indices, values } = gltf.sparse(primitive.json.targets[0].POSITION);
   */
  sparse(index: number): SparseAccessor | null;
  /**
   * A buffer view's bytes, decompressed, for extensions that keep their data in one.
   *
   * @example
   * const bytes = gltf.bufferView(extension.bufferView);
   */
  bufferView(index: number): Uint8Array;
  /**
   * A self-contained GLB with sparse accessors, meshopt and Draco resolved.
   *
   * @example
   * await writeFile('plain.glb', await gltf.toGlb());
   */
  toGlb(options?: GlbOptions): Promise<Uint8Array<ArrayBuffer>>;
}
