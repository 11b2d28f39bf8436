// Lays out a primitive so that both WebGL2 and WebGPU can draw it. No GPU is needed here.
import type { Accessor, ComponentArray, GltfPrimitive, IndexArray, PackedMorphs } from '../gltf/types.js';
import { allocate, expectArgument } from '../runtime/errors.js';

/** A primitive from `loadGltf`, or one made by hand. */
export type MeshData = Pick<GltfPrimitive, 'attributes'> & Partial<Pick<GltfPrimitive, 'indices' | 'mode'>>;

export interface PrimitiveUploadOptions {
  /**
   * The attributes to upload, each with its shader location. One that the primitive lacks is left out.
   * Default: all but matrices, numbered in the primitive's order with POSITION first.
   */
  locations?: Readonly<Record<string, number>>;
  /** What `primitive.packMorphs()` gave. */
  morphs?: PackedMorphs | null;
}

export interface PlannedAttribute extends Pick<Accessor, 'componentType' | 'normalized'> {
  name: string;
  location: number;
  /** Components that hold data. */
  size: number;
  /** Bytes from one vertex to the next, a multiple of 4. */
  stride: number;
  data: ComponentArray;
}

export const Mode = { lineLoop: 2, triangles: 4, triangleFan: 6 } as const;

const SIZES: Partial<Record<Accessor['type'], number>> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };

/** What reads as 1 in each normalised type. */
const ONES: Partial<Record<Accessor['componentType'], number>> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };

/** Pads each vertex to 4 bytes. A fourth component reads as 1, as it would if it were absent: colours stay opaque. */
function padVertices({ array, componentType, normalized }: Accessor, size: number, count: number): ComponentArray {
  const width = (Math.ceil((size * array.BYTES_PER_ELEMENT) / 4) * 4) / array.BYTES_PER_ELEMENT;
  if (width === size) return array.subarray(0, count * size);
  const padded = allocate(array.constructor as new (length: number) => ComponentArray, count * width);
  const one = (normalized && ONES[componentType]) || 1;
  for (let vertex = 0; vertex < count; vertex++) {
    for (let i = 0; i < size; i++) padded[vertex * width + i] = array[vertex * size + i];
    if (width === 4) padded[vertex * 4 + 3] = one;
  }
  return padded;
}

export function planAttributes(mesh: MeshData, { locations, morphs }: PrimitiveUploadOptions) {
  const attributes = mesh?.attributes;
  expectArgument(typeof attributes === 'object', 'uploadPrimitive takes a primitive: gltf.meshes[0].primitives[0].');
  expectArgument(!morphs || morphs.data instanceof Float32Array, 'morphs must be what packMorphs() resolves to.');
  const names = Object.keys(attributes)
    .filter((name) => (locations ? Object.hasOwn(locations, name) : SIZES[attributes[name].type]))
    .sort((a, b) => Number(b === 'POSITION') - Number(a === 'POSITION'));
  const vertexCount = names.length > 0 ? Math.min(...names.map((name) => attributes[name].count)) : 0;
  const planned = names.map((name, order): PlannedAttribute => {
    const { type, componentType, normalized } = attributes[name];
    const size = SIZES[type];
    const location = locations?.[name] ?? order;
    expectArgument(size !== undefined, `${name} is a ${type}, which does not fit one shader location.`);
    expectArgument(Number.isInteger(location) && location >= 0, `The location of ${name} must be a whole number.`);
    const data = padVertices(attributes[name], size, vertexCount);
    const stride = Math.ceil((size * data.BYTES_PER_ELEMENT) / 4) * 4;
    return { name, location, size, stride, componentType, normalized, data };
  });
  return { attributes: planned, vertexCount };
}

/** The narrowest indices, of `minBytes` or more, in which no vertex has the value that restarts a strip. */
function indexTypeFor(vertexCount: number, minBytes: number): new (length: number) => IndexArray {
  const fits = ({ BYTES_PER_ELEMENT: bytes }: { BYTES_PER_ELEMENT: number }) =>
    bytes >= minBytes && vertexCount < 256 ** bytes;
  return [Uint8Array, Uint16Array].find(fits) ?? Uint32Array;
}

/** Returns the primitive's own indices if their type is suitable, or else wider ones. */
export function planIndices({ indices }: MeshData, vertexCount: number, minBytes: number): IndexArray | null {
  if (!indices) return null;
  const type = indexTypeFor(vertexCount, Math.max(minBytes, indices.array.BYTES_PER_ELEMENT));
  if (indices.array instanceof type) return indices.array;
  const wider = allocate(type, indices.array.length);
  wider.set(indices.array);
  return wider;
}

/** Turns a line loop into a strip, or a fan into a list of triangles. */
export function unrollIndices(mode: number, indices: IndexArray | null, vertexCount: number): IndexArray {
  const count = indices?.length ?? vertexCount;
  const isLoop = mode === Mode.lineLoop;
  const length = isLoop ? count + Math.min(count, 1) : 3 * Math.max(0, count - 2);
  const unrolled = allocate(indexTypeFor(vertexCount, 2), length);
  for (let at = 0; at < length; at++) {
    // The specification orders a fan's triangle i as i + 1, i + 2, 0.
    const corner = isLoop ? at % count : at % 3 === 2 ? 0 : Math.floor(at / 3) + (at % 3) + 1;
    unrolled[at] = indices ? indices[corner] : corner;
  }
  return unrolled;
}
