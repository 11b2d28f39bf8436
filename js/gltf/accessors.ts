import type { Asset } from './asset.js';
import { FLOAT } from './components.js';
import type { ElementType } from './json-types.js';
import { toFloats } from './kernels.js';
import { lazyList, withLazyMembers } from './lazy.js';
import type { Accessor, Attributes, ComponentArray, SparseAccessor } from './types.js';

/** The accessors of an asset as users and consumers see them. Each array is made once. */
export interface Accessors {
  asset: Asset;
  get(index: number): Accessor;
  sparse(index: number): SparseAccessor | null;
  floats(index: number): Float32Array;
  byName(indices: Record<string, number>): Attributes;
}

export function createAccessors(asset: Asset): Accessors {
  const rows = asset.tables.accessors;
  const present = (array: ComponentArray, index: number): ComponentArray =>
    asset.wantsFloats(rows[index]) ? toFloats(array, rows[index]) : array;

  const get = lazyList('accessor', rows.length, (index): Accessor => {
    const row = rows[index];
    const asFloats = asset.wantsFloats(row);
    return {
      array: present(asset.dense(index), index),
      count: row.count,
      type: (row.rows === 1 ? 'SCALAR' : `${row.columns > 1 ? 'MAT' : 'VEC'}${row.rows}`) as ElementType,
      componentType: asFloats ? FLOAT : row.componentType,
      normalized: !asFloats && row.normalized > 0,
    };
  });
  return {
    asset,
    get,
    sparse: lazyList('accessor', rows.length, (index) => {
      const overrides = asset.overrides.get(index);
      if (!overrides) return null;
      const base = asset.base(index);
      return { ...overrides, values: present(overrides.values, index), base: base && present(base, index) };
    }),
    floats: lazyList('accessor', rows.length, (index) => toFloats(get(index).array, rows[index])),
    byName: (indices) =>
      withLazyMembers({}, Object.fromEntries(Object.entries(indices).map(([name, index]) => [name, () => get(index)]))),
  };
}

/** A name as text, whatever the file has in its place. */
export const nameOf = (name: unknown): string => (typeof name === 'string' ? name : '');
