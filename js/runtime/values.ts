// Checking and summing plain values, from a caller or from JSON.
import { ArgumentError } from './errors.js';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A copy of an argument that must be `length` finite numbers. */
export function finiteNumbers(given: ArrayLike<number> | undefined, length: number, name: string): number[] {
  const values = new Array<number>(length);
  for (let i = 0; i < length; i++) {
    values[i] = given?.length === length ? given[i] : Number.NaN;
    if (!Number.isFinite(values[i])) throw new ArgumentError(`${name} must be ${length} finite numbers.`, name);
  }
  return values;
}

/** Adds up numbers, or the number that `of` gives for each item. */
export const sum = <T>(items: Iterable<T>, of: (item: T) => number = Number): number =>
  [...items].reduce((total, item) => total + of(item), 0);
