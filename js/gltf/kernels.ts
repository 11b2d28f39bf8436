// The kernels of src/accessor/dense.hpp, on arrays of any length.
import { allocate } from '../runtime/errors.js';
import type { WasmModule } from '../runtime/wasm.js';
import type { MainModule } from '../wasm/gltf.js';
import {
  ARRAY_TYPES,
  allocateFloats,
  componentsOf,
  copyInto,
  elementBytes,
  type Format,
  storedBytes,
  zeros,
} from './components.js';
import type { ComponentType } from './json-types.js';
import { forEachWindow, KernelModule } from './kernel-module.js';
import type { ComponentArray, IndexArray } from './types.js';

export const gltfModule: WasmModule<MainModule> = {
  file: 'gltf.wasm',
  url: () => new URL('../wasm/gltf.wasm', import.meta.url),
  glue: () => import('../wasm/gltf.js'),
};

export const dense = /* @__PURE__ */ new KernelModule(gltfModule);

/** The distance in bytes between elements, and between the columns of one. */
type Spacing = readonly [element: number, column: number];

const tightSpacing = (format: Format): Spacing => [elementBytes(format), elementBytes(format) / format.columns];
const fileSpacing = (format: Format, stride: number): Spacing => [stride, storedBytes(format) / format.columns];

function restride(source: Uint8Array, from: Spacing, to: Spacing, out: ArrayBufferView, format: Format): void {
  const { job, input, output } = dense;
  const [, columnBytes] = tightSpacing(format);
  forEachWindow(out.byteLength / to[0], Math.max(from[0], to[0]), (first, end) => {
    job.write(input, source.subarray(first * from[0], (end - 1) * from[0] + storedBytes(format)));
    job.api.restride(input, ...from, output, ...to, end - first, format.columns, columnBytes);
    job.read(output, out, first * to[0], (end - first) * to[0]);
  });
}

/** Packs `count` elements that lie `stride` apart. Returns a view of `bytes` if they are already packed and aligned. */
export function gather(bytes: Uint8Array, format: Format, count: number, stride = storedBytes(format)): ComponentArray {
  const type = ARRAY_TYPES[format.componentType];
  const isTight = stride === elementBytes(format);
  if (isTight && bytes.byteOffset % type.BYTES_PER_ELEMENT === 0) {
    return new type(bytes.buffer, bytes.byteOffset, count * componentsOf(format));
  }
  const array = zeros(format, count);
  if (isTight) return copyInto(array, bytes);
  restride(bytes, fileSpacing(format, stride), tightSpacing(format), array, format);
  return array;
}

/** The opposite of `gather`. */
export function spread(array: ComponentArray, format: Format, stride = storedBytes(format)): Uint8Array {
  const tight = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  if (stride === elementBytes(format)) return tight;
  const bytes = allocate(Uint8Array, (tight.length / elementBytes(format)) * stride);
  restride(tight, tightSpacing(format), fileSpacing(format, stride), bytes, format);
  return bytes;
}

/** Converts `array` to the float values that it represents. Floats are returned unchanged. */
export function toFloats(
  array: ComponentArray,
  { componentType, normalized }: { componentType: ComponentType; normalized: boolean | number },
): Float32Array {
  if (array instanceof Float32Array) return array;
  const { job, input, output } = dense;
  const floats = allocateFloats(array.length);
  forEachWindow(array.length, 4, (first, end) => {
    job.write(input, array.subarray(first, end));
    job.api.dequantize(input, componentType, Number(normalized), output, end - first);
    job.read(output, floats, first * 4, (end - first) * 4);
  });
  return floats;
}

export function largestIndex(indices: IndexArray): number {
  const { job, input } = dense;
  let largest = 0;
  forEachWindow(indices.length, indices.BYTES_PER_ELEMENT, (first, end) => {
    job.write(input, indices.subarray(first, end));
    largest = Math.max(largest, job.api.largestIndex(input, end - first, indices.BYTES_PER_ELEMENT));
  });
  return largest;
}

/** Each component's minimum and maximum finite value (infinities if it has none), and how many are not finite. */
export interface ValueRange {
  min: number[];
  max: number[];
  nonFinite: number;
}

export function measure(floats: Float32Array, components: number): ValueRange {
  const { job, input, output } = dense;
  const range = new Float32Array(2 * components).fill(Infinity, 0, components).fill(-Infinity, components);
  let nonFinite = 0;
  job.write(output, range);
  forEachWindow(floats.length / components, 4 * components, (first, end) => {
    job.write(input, floats.subarray(first * components, end * components));
    nonFinite += job.api.extendRange(input, (end - first) * components, output, components);
  });
  job.read(output, range);
  return { min: [...range.subarray(0, components)], max: [...range.subarray(components)], nonFinite };
}

/** Adds each array, times its weight, to `sums`, which has the same length. */
export function addWeighted(sums: Float32Array, terms: readonly { values: Float32Array; weight: number }[]): void {
  const { job, input, output } = dense;
  forEachWindow(terms.length > 0 ? sums.length : 0, 4, (first, end) => {
    job.write(output, sums.subarray(first, end));
    for (const { values, weight } of terms) {
      job.write(input, values.subarray(first, end));
      job.api.addWeighted(input, weight, output, end - first);
    }
    job.read(output, sums, first * 4, (end - first) * 4);
  });
}
