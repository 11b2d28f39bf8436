// A primitive's attributes, as the windows of src/formats/glb/reader.hpp take them.
import { FLOAT } from '../../gltf/components.js';
import type { Gltf, GltfPrimitive } from '../../gltf/types.js';
import { asBytes } from '../../runtime/channel.js';
import { badProperty } from '../containers/json.js';

const BYTES = { SCALAR: 4, VEC3: 12, VEC4: 16 };
type Type = keyof typeof BYTES;

/** An attribute's name and its allowed types, or `null` for an attribute that the reader does not need. */
export type Wanted = [key: string, ...types: Type[]] | null;

export interface AttributeData {
  /** Tightly packed floats for each attribute, or the rows that all of them share. */
  arrays: Uint8Array[];
  /** The stride of those rows, or 0. */
  rowBytes: number;
  /** The offset of each attribute within a row. */
  offsets: Uint8Array;
}

/** Floats that are interleaved in one buffer view are read in place. Separating them would double the memory. */
function interleaved(gltf: Gltf, { json, vertexCount }: GltfPrimitive, wanted: Wanted[]): AttributeData | undefined {
  const accessorOf = (key: string) => gltf.json.accessors?.[json.attributes[key]];
  const view = accessorOf('POSITION')?.bufferView ?? -1;
  const rowBytes = gltf.json.bufferViews?.[view]?.byteStride ?? 0;
  const starts = wanted.map((one) => accessorOf(one?.[0] ?? 'POSITION')?.byteOffset ?? 0);
  const first = Math.min(...starts);
  const liesInRow = (one: Wanted, i: number): boolean => {
    if (!one) return true;
    const [key, ...types] = one;
    const { bufferView, componentType, count, sparse, type } = accessorOf(key) ?? {};
    const isPlain = bufferView === view && componentType === FLOAT && count === vertexCount && !sparse;
    return isPlain && types.includes(type as Type) && starts[i] - first + BYTES[type as Type] <= rowBytes;
  };
  if (!(rowBytes < 256 && wanted.every(liesInRow))) return undefined;
  const offsets = Uint8Array.from(starts, (start) => start - first);
  return { arrays: [gltf.bufferView(view).subarray(first)], rowBytes, offsets };
}

function packedFloats(primitive: GltfPrimitive, wanted: Wanted, path: string): Uint8Array {
  if (!wanted) return new Uint8Array();
  const [key, ...types] = wanted;
  const at = `${path}/attributes/${key}`;
  if (!(key in primitive.json.attributes)) throw badProperty(undefined, at, 'an attribute that every splat needs');
  const { array, type, count } = primitive.attributes[key];
  if (!types.includes(type as Type) || count !== primitive.vertexCount) {
    throw badProperty(`${count} × ${type}`, at, `${primitive.vertexCount} × ${types.join(' or ')}`);
  }
  return asBytes(array instanceof Float32Array ? array : new Float32Array(array));
}

export function attributeData(gltf: Gltf, primitive: GltfPrimitive, wanted: Wanted[], path: string): AttributeData {
  return (
    interleaved(gltf, primitive, wanted) ?? {
      arrays: wanted.map((one) => packedFloats(primitive, one, path)),
      rowBytes: 0,
      offsets: new Uint8Array(),
    }
  );
}
