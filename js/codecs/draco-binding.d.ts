/** The part of Draco's WebIDL binding that we use. */
declare module 'draco3dgltf/draco_decoder_gltf_nodejs.js' {
  export interface Mesh {
    num_points(): number;
    num_faces(): number;
  }
  export interface Attribute {
    ptr: number;
    num_components(): number;
  }
  export interface IntegerList {
    size(): number;
    GetValue(index: number): number;
  }
  export interface Decoder {
    DecodeArrayToMesh(bytes: number, length: number, mesh: Mesh): { ok(): boolean; error_msg(): string };
    DecodeArrayToPointCloud: Decoder['DecodeArrayToMesh'];
    GetAttributeByUniqueId(mesh: Mesh, id: number): Attribute;
    GetAttributeDataArrayForAllPoints(mesh: Mesh, from: Attribute, type: number, bytes: number, to: number): boolean;
    GetTrianglesUInt32Array(mesh: Mesh, bytes: number, to: number): boolean;
    GetTriangleStripsFromMesh(mesh: Mesh, strips: IntegerList): number;
  }
  export interface Draco extends Record<`DT_${string}`, number> {
    HEAPU8: Uint8Array;
    Decoder: new () => Decoder;
    Mesh: new () => Mesh;
    /** Has no `num_faces`. */
    PointCloud: new () => Mesh;
    DracoInt32Array: new () => IntegerList;
    _malloc(bytes: number): number;
    _free(address: number): void;
    destroy(object: object): void;
  }
  export default function createDraco(options: object): Promise<Draco>;
}

declare module 'draco3d/draco_decoder_nodejs.js' {
  export { default } from 'draco3dgltf/draco_decoder_gltf_nodejs.js';
}
