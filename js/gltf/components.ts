import { asBytes } from '../runtime/channel.js';
import { allocate } from '../runtime/errors.js';
import type { ComponentType } from './json-types.js';
import type { ComponentArray } from './types.js';

export const FLOAT = 5126;
export const UINT32 = 5125;

interface ArrayType {
  new (length: number): ComponentArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): ComponentArray;
  readonly BYTES_PER_ELEMENT: number;
}

export const ARRAY_TYPES: Record<ComponentType, ArrayType> = {
  5120: Int8Array,
  5121: Uint8Array,
  5122: Int16Array,
  5123: Uint16Array,
  5125: Uint32Array,
  5126: Float32Array,
};

/** The shape of an accessor's elements. A vector has one column. */
export interface Format {
  componentType: ComponentType;
  rows: number;
  columns: number;
}

export const componentsOf = ({ rows, columns }: Format): number => rows * columns;

export const elementBytes = (format: Format): number =>
  componentsOf(format) * ARRAY_TYPES[format.componentType].BYTES_PER_ELEMENT;

export const padTo4 = (bytes: number): number => Math.ceil(bytes / 4) * 4;

/** The distance between elements that are tightly packed in a file, where a matrix's columns start on 4 bytes. */
export const storedBytes = (format: Format): number =>
  format.columns > 1 ? padTo4(elementBytes(format) / format.columns) * format.columns : elementBytes(format);

export const zeros = (format: Format, count: number): ComponentArray =>
  allocate(ARRAY_TYPES[format.componentType], count * componentsOf(format));

export const allocateFloats = (length: number): Float32Array => allocate<Float32Array>(Float32Array, length);

/** Copies bit for bit, whatever the types and alignment. */
export function copyInto<T extends ComponentArray>(target: T, source: ArrayBufferView): T {
  asBytes(target).set(asBytes(source).subarray(0, target.byteLength));
  return target;
}
