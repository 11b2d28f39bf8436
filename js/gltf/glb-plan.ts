// How each accessor is to be stored in a GLB that we write.
import type { Asset, Overrides } from './asset.js';
import { ARRAY_TYPES, padTo4, storedBytes } from './components.js';
import { type AccessorRow, Usage } from './tables.js';
import type { ComponentArray } from './types.js';

/** About what an accessor's `sparse` object adds to the JSON. */
const SPARSE_JSON_BYTES = 128;

/** How an accessor is rewritten: as sparse over zeros, as sparse over the data of its `twin`, or as dense. */
export interface Rewrite {
  overrides?: Overrides;
  twin?: number;
}

export const indexTypeFor = (largest: number) => (largest < 2 ** 8 ? 5121 : largest < 2 ** 16 ? 5123 : 5125);

/**
 * Whether an accessor holds vertices, which start on 4 bytes. A stride also reveals those that only an extension uses.
 */
export function isVertex(asset: Asset, { usage, view }: AccessorRow): boolean {
  return usage ? (usage & Usage.vertex) > 0 : asset.tables.views[view]?.stride > 0;
}

export function strideOf(asset: Asset, row: AccessorRow): number {
  return isVertex(asset, row) ? padTo4(storedBytes(row)) : storedBytes(row);
}

function isSmaller(asset: Asset, row: AccessorRow, { indices }: Overrides): boolean {
  const indexBytes = ARRAY_TYPES[indexTypeFor(indices[indices.length - 1])].BYTES_PER_ELEMENT;
  const bytes = indices.length * (indexBytes + storedBytes(row)) + SPARSE_JSON_BYTES;
  return indices.length === 0 || bytes < row.count * strideOf(asset, row);
}

/** Chooses the accessors that cannot, or should not, keep their bytes. */
export function planRewrites(
  asset: Asset,
  sparsify?: (array: ComponentArray, row: AccessorRow) => Overrides,
): Map<number, Rewrite> {
  const rows = asset.tables.accessors;
  const rewrites = new Map<number, Rewrite>();
  const plain = new Map<string, number>();
  const placeOf = (row: AccessorRow): string =>
    `${[row.view, row.offset, row.componentType, row.rows, row.columns, row.count, row.usage]}`;
  rows.forEach((row, index) => {
    const overrides = row.count > 0 ? sparsify?.(asset.dense(index), row) : undefined;
    if (overrides && isSmaller(asset, row, overrides)) rewrites.set(index, { overrides });
    else if (row.view < 0 || row.sparseCount > 0 || asset.decoded.has(index)) rewrites.set(index, {});
    else plain.set(placeOf(row), index);
  });
  for (const [index, overrides] of sparsify ? asset.overrides : []) {
    const row = rows[index];
    const twin = asset.decoded.has(index) ? undefined : plain.get(placeOf(row));
    const plannedCount = rewrites.get(index)?.overrides?.indices.length ?? Infinity;
    if (twin !== undefined && overrides.indices.length < plannedCount && isSmaller(asset, row, overrides)) {
      rewrites.set(index, { overrides, twin });
    }
  }
  // A view's bytes can be dropped only if every accessor in it moves out.
  const left = new Set(
    [...rewrites.keys()].flatMap((index) => {
      const { view, indexView, valueView } = rows[index];
      return rewrites.get(index)?.twin === undefined ? [view, indexView, valueView] : [];
    }),
  );
  rows.forEach(({ view }, index) => {
    if (left.has(view) && !rewrites.has(index)) rewrites.set(index, {});
  });
  return rewrites;
}
