import { asBytes } from '../../runtime/channel.js';
import { AssetError, allocate } from '../../runtime/errors.js';
import type { Asset, Overrides } from '../asset.js';
import { elementBytes, zeros } from '../components.js';
import { largestIndex } from '../kernels.js';
import type { Pass } from '../resources.js';
import { firstUnsorted, scratch, sparseEngine } from '../sparse-kernels.js';
import type { AccessorRow } from '../tables.js';
import type { IndexArray } from '../types.js';

/** Sorts a broken file's indices once, so that later work can rely on their order. Of equal indices, the last wins. */
function sortOverrides({ indices, values }: Overrides, row: AccessorRow): Overrides {
  const order = allocate<Uint32Array>(Uint32Array, indices.length)
    .map((_, position) => position)
    .sort((a, b) => indices[a] - indices[b] || a - b)
    .filter((position, at, all) => indices[position] !== indices[all[at + 1]]);
  const sorted = { indices: indices.slice(0, order.length), values: zeros(row, order.length) };
  const size = elementBytes(row);
  const [from, to] = [asBytes(values), asBytes(sorted.values)];
  order.forEach((position, at) => {
    sorted.indices[at] = indices[position];
    to.set(from.subarray(position * size, (position + 1) * size), at * size);
  });
  return sorted;
}

function readOverrides(asset: Asset, row: AccessorRow, path: string): Overrides {
  const indexFormat = { componentType: row.indexType, rows: 1, columns: 1 };
  const indices = asset.read(row.indexView, row.indexOffset, indexFormat, row.sparseCount) as IndexArray;
  const overrides = { indices, values: asset.read(row.valueView, row.valueOffset, row, row.sparseCount) };
  const unsorted = firstUnsorted(indices);
  const largest = unsorted < 0 ? indices[indices.length - 1] : largestIndex(indices);
  if (largest >= row.count) {
    const message = `${path} holds the index ${largest}, but the accessor has ${row.count} elements.`;
    throw new AssetError('sparse-index-out-of-range', path, message);
  }
  if (unsorted < 0) return overrides;
  const message = `${path} should increase, but ${indices[unsorted]} follows ${indices[unsorted - 1]}.`;
  asset.context.warn({ code: 'sparse-unsorted', path, message });
  return sortOverrides(overrides, row);
}

/** Checks the indices now. Dense arrays are made when they are asked for. */
export const run: Pass = async (asset) => {
  await scratch.open();
  asset.sparse = sparseEngine;
  asset.forEachAccessor((row, index) => {
    if (row.sparseCount === 0) return;
    asset.overrides.set(index, readOverrides(asset, row, `/accessors/${index}/sparse/indices`));
  });
};
