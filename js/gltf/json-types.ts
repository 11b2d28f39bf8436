// The JSON of a glTF 2.0 file, as its schema describes it.

/** 5120 and 5121 are 8-bit integers, signed and unsigned; 5122 and 5123 16-bit; 5125 unsigned 32-bit; 5126 floats. */
export type ComponentType = 5120 | 5121 | 5122 | 5123 | 5125 | 5126;
export type ElementType = 'SCALAR' | 'VEC2' | 'VEC3' | 'VEC4' | 'MAT2' | 'MAT3' | 'MAT4';
/** Points, lines, a line loop, a line strip, triangles, a triangle strip, a triangle fan. */
export type PrimitiveMode = 0 | 1 | 2 | 3 | 4 | 5 | 6;
export type Interpolation = 'LINEAR' | 'STEP' | 'CUBICSPLINE';

export interface PropertyJson {
  extensions?: Record<string, unknown>;
  extras?: unknown;
}

export interface NamedJson extends PropertyJson {
  name?: string;
}

export interface AccessorJson extends NamedJson {
  bufferView?: number;
  byteOffset?: number;
  componentType: ComponentType;
  normalized?: boolean;
  count: number;
  type: ElementType;
  min?: number[];
  max?: number[];
  sparse?: PropertyJson & {
    count: number;
    indices: PropertyJson & { bufferView: number; byteOffset?: number; componentType: 5121 | 5123 | 5125 };
    values: PropertyJson & { bufferView: number; byteOffset?: number };
  };
}

export interface BufferViewJson extends NamedJson {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
  byteStride?: number;
  target?: number;
}

export interface PrimitiveJson extends PropertyJson {
  attributes: Record<string, number>;
  indices?: number;
  material?: number;
  mode?: PrimitiveMode;
  targets?: Record<string, number>[];
}

export interface MeshJson extends NamedJson {
  primitives: PrimitiveJson[];
  weights?: number[];
}

export interface NodeJson extends NamedJson {
  camera?: number;
  children?: number[];
  skin?: number;
  mesh?: number;
  matrix?: number[];
  translation?: number[];
  rotation?: number[];
  scale?: number[];
  weights?: number[];
}

export interface SkinJson extends NamedJson {
  inverseBindMatrices?: number;
  skeleton?: number;
  joints: number[];
}

export interface ChannelJson extends PropertyJson {
  sampler: number;
  target: PropertyJson & { node?: number; path: string };
}

export interface AnimationJson extends NamedJson {
  channels: ChannelJson[];
  samplers: (PropertyJson & { input: number; output: number; interpolation?: Interpolation })[];
}

export interface TextureInfoJson extends PropertyJson {
  index: number;
  texCoord?: number;
}

export interface MaterialJson extends NamedJson {
  pbrMetallicRoughness?: PropertyJson & {
    baseColorFactor?: number[];
    baseColorTexture?: TextureInfoJson;
    metallicFactor?: number;
    roughnessFactor?: number;
    metallicRoughnessTexture?: TextureInfoJson;
  };
  normalTexture?: TextureInfoJson & { scale?: number };
  occlusionTexture?: TextureInfoJson & { strength?: number };
  emissiveTexture?: TextureInfoJson;
  emissiveFactor?: number[];
  alphaMode?: 'OPAQUE' | 'MASK' | 'BLEND';
  alphaCutoff?: number;
  doubleSided?: boolean;
}

export interface CameraJson extends NamedJson {
  type: 'perspective' | 'orthographic';
  perspective?: PropertyJson & { aspectRatio?: number; yfov: number; zfar?: number; znear: number };
  orthographic?: PropertyJson & { xmag: number; ymag: number; zfar: number; znear: number };
}

/** Materials, textures, samplers and cameras pass through unchecked: their types say what a valid file holds. */
export interface GltfJson extends PropertyJson {
  asset: PropertyJson & { version: string; minVersion?: string; generator?: string; copyright?: string };
  extensionsUsed?: string[];
  extensionsRequired?: string[];
  accessors?: AccessorJson[];
  animations?: AnimationJson[];
  buffers?: (NamedJson & { uri?: string; byteLength: number })[];
  bufferViews?: BufferViewJson[];
  cameras?: CameraJson[];
  images?: (NamedJson & { uri?: string; mimeType?: string; bufferView?: number })[];
  materials?: MaterialJson[];
  meshes?: MeshJson[];
  nodes?: NodeJson[];
  samplers?: (NamedJson & { magFilter?: number; minFilter?: number; wrapS?: number; wrapT?: number })[];
  scene?: number;
  scenes?: (NamedJson & { nodes?: number[] })[];
  skins?: SkinJson[];
  textures?: (NamedJson & { sampler?: number; source?: number })[];
}
