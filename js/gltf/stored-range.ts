import type { Asset } from './asset.js';
import { componentsOf, UINT32 } from './components.js';
import type { ValueRange } from './kernels.js';

/** What an accessor's `min` and `max` should be: its stored values, after sparse substitution. */
export function storedRange(asset: Asset, index: number): ValueRange {
  const row = asset.tables.accessors[index];
  const range = asset.range(index, false);
  // The kernel works in floats, which hold whole numbers exactly only this far.
  if (row.componentType !== UINT32 || range.max.every((high) => high < 2 ** 24)) return range;
  const { min, max } = range;
  min.fill(Infinity);
  max.fill(0);
  asset.distinct(index).forEach((value, at) => {
    const component = at % componentsOf(row);
    min[component] = Math.min(min[component], value);
    max[component] = Math.max(max[component], value);
  });
  return range;
}

/** Whether a bound in the JSON equals the measured one, after it has been rounded like the data. */
export const agrees = (declared: readonly number[], measured: readonly number[]): boolean =>
  measured.every(
    (value, i) => declared[i] === value || (Number.isFinite(declared[i]) && Math.fround(declared[i]) === value),
  );
