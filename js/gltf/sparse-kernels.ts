// The kernels of src/accessor/sparse.hpp, on arrays of any length. Only sparse files and the sparse writer load this.
import { asBytes } from '../runtime/channel.js';
import { concatenate } from '../runtime/input.js';
import type { MainModule } from '../wasm/sparse.js';
import type { Overrides, SparseEngine } from './asset.js';
import { ARRAY_TYPES, componentsOf, copyInto, elementBytes, type Format, zeros } from './components.js';
import { forEachWindow, KernelModule, WINDOW_BYTES } from './kernel-module.js';
import type { AccessorRow } from './tables.js';
import type { ComponentArray, IndexArray } from './types.js';

export const scratch = /* @__PURE__ */ new KernelModule<MainModule>({
  file: 'sparse.wasm',
  url: () => new URL('../wasm/sparse.wasm', import.meta.url),
  glue: () => import('../wasm/sparse.js'),
});

/** The position of the first of the sorted `indices` that is `min` or more. */
function lowerBound(indices: IndexArray, min: number): number {
  let low = 0;
  for (let high = indices.length; low < high; ) {
    const middle = Math.floor((low + high) / 2);
    if (indices[middle] < min) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The position of the first index that is not above the one before it, or -1. */
export function firstUnsorted(indices: IndexArray): number {
  const { job, input } = scratch;
  const size = indices.BYTES_PER_ELEMENT;
  // Each window starts with the last index of the one before.
  for (let first = 0; first < indices.length; first += WINDOW_BYTES / size - 1) {
    const piece = indices.subarray(first, first + WINDOW_BYTES / size);
    job.write(input, piece);
    const position = job.api.firstUnsorted(input, piece.length, size);
    if (position < piece.length) return first + position;
  }
  return -1;
}

/** Copies the overrides of elements `first` to `end` into the heap, and returns their number. */
function stage({ indices, values }: Overrides, first: number, end: number): number {
  const from = lowerBound(indices, first);
  const to = Math.min(lowerBound(indices, end), from + end - first);
  const components = values.length / indices.length;
  if (to <= from) return 0;
  scratch.job.write(scratch.extra, indices.subarray(from, to));
  scratch.job.write(scratch.input, values.subarray(from * components, to * components));
  return to - from;
}

function densifyInWindows(overrides: Overrides, base: ComponentArray | null, row: AccessorRow): ComponentArray {
  const { job, input, output, extra } = scratch;
  const size = elementBytes(row);
  const indexBytes = overrides.indices.BYTES_PER_ELEMENT;
  const array = zeros(row, row.count);
  forEachWindow(row.count, Math.max(size, indexBytes), (first, end) => {
    const count = stage(overrides, first, end);
    const bytes = (end - first) * size;
    if (base) job.write(output, base.subarray(first * componentsOf(row), end * componentsOf(row)));
    else if (count > 0) job.api.clear(output, bytes);
    else return;
    job.api.scatter(extra, count, indexBytes, input, size, first, output, bytes);
    job.read(output, array, first * size, bytes);
  });
  return array;
}

/**
 * The size of a staging block in the heap. Its first `zeroed` bytes are zero between uses. Untouched pages cost
 * nothing.
 */
const STAGING_BYTES = 16 << 20;
let staging: { job: unknown; address: number; zeroed: number } | undefined;

/**
 * Writes each byte of the result only once. A JavaScript engine zeroes every new array unless it is a copy, so the
 * result is built in the heap, where only the overridden elements are set and then erased. Returns `undefined` if there
 * is not enough memory.
 */
function densifyInStaging({ indices, values }: Overrides, row: AccessorRow): ComponentArray | undefined {
  const { job, input, extra } = scratch;
  const [size, components] = [elementBytes(row), componentsOf(row)];
  const bytes = row.count * size;
  if (bytes <= WINDOW_BYTES || bytes > STAGING_BYTES) return undefined;
  if (staging?.job !== job) staging = { job, address: job.api.reserve(STAGING_BYTES), zeroed: 0 };
  const { address, zeroed } = staging;
  if (!address) return undefined;
  staging.zeroed = Math.max(zeroed, bytes);
  job.api.clear(address + zeroed, staging.zeroed - zeroed);

  const scatterAll = (erase: boolean): void =>
    forEachWindow(indices.length, Math.max(size, indices.BYTES_PER_ELEMENT), (first, end) => {
      job.write(extra, indices.subarray(first, end));
      if (!erase) job.write(input, values.subarray(first * components, end * components));
      else if (first === 0) job.api.clear(input, end * size);
      job.api.scatter(extra, end - first, indices.BYTES_PER_ELEMENT, input, size, 0, address, bytes);
    });
  scatterAll(false);
  try {
    return new ARRAY_TYPES[row.componentType](job.copy(address, bytes), 0, row.count * components);
  } catch {
    return undefined;
  } finally {
    scatterAll(true);
  }
}

export const sparseEngine: SparseEngine = {
  densify: (overrides, base, row) =>
    (!base && densifyInStaging(overrides, row)) || densifyInWindows(overrides, base, row),

  addWeighted(sums, width, terms) {
    const { job, input, output, extra } = scratch;
    forEachWindow(sums.length / width, 4 * width, (first, end) => {
      const floats = (end - first) * width;
      let touched = false;
      for (const term of terms) {
        const count = stage(term, first, end);
        if (count === 0) continue;
        if (!touched) job.write(output, sums.subarray(first * width, end * width));
        touched = true;
        const { indices, values, weight } = term;
        const components = values.length / indices.length;
        job.api.addWeighted(
          extra,
          count,
          indices.BYTES_PER_ELEMENT,
          input,
          components,
          weight,
          first,
          width,
          output,
          floats,
        );
      }
      if (touched) job.read(output, sums, first * width * 4, floats * 4);
    });
  },
};

/** Returns the elements whose bits are not all zero, and their indices. */
export function sparsify(array: ComponentArray, format: Format): { indices: Uint32Array; values: ComponentArray } {
  const { job, input, output } = scratch;
  const size = elementBytes(format);
  const numbers: Uint8Array[] = [];
  const elements: Uint8Array[] = [];
  forEachWindow(array.byteLength / size, Math.max(size, 4), (first, end) => {
    job.write(input, asBytes(array).subarray(first * size, end * size));
    const kept = job.api.sparsify(input, (end - first) * size, size, first, output);
    numbers.push(new Uint8Array(job.copy(output, kept * 4)));
    elements.push(new Uint8Array(job.copy(input, kept * size)));
  });
  const indices = new Uint32Array(concatenate(numbers).buffer);
  return { indices, values: copyInto(zeros(format, indices.length), concatenate(elements)) };
}
