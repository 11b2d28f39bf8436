// Rules for numbers in a range and for values that hold other values. See schema.ts.
import { expectArgument } from './errors.js';
import { checkFields, type Rule, rule, type Schema } from './schema.js';

export const range = (min: number, max: number): Rule =>
  rule('number', `a number from ${min} to ${max}`, (value: number) => value >= min && value <= max);

export const wholeRange = (min: number, max: number): Rule =>
  rule('number', `a whole number from ${min} to ${max}`, (n: number) => Number.isInteger(n) && n >= min && n <= max);

export const positive = (): Rule => rule('number', 'a positive number', (n: number) => n > 0 && Number.isFinite(n));

/** Whether `value` is an array, typed or not, of `length` numbers that pass `test`. */
export function areNumbers(value: unknown, length: number, test: (n: number) => boolean = Number.isFinite): boolean {
  const values = value as ArrayLike<unknown> | null;
  return values?.length === length && Array.from(values).every((n) => typeof n === 'number' && test(n));
}

export const numbers = (length: number, test?: (n: number) => boolean, which = 'finite'): Rule =>
  rule('object', `${length} numbers that are ${which}`, (value) => areNumbers(value, length, test));

/**
 * An object with a rule for each key. Keys are optional unless `required` lists them.
 * `checkTogether` then checks how their values relate to each other.
 */
export function fields<Value>(
  schema: Schema<Value>,
  required: (keyof Value & string)[] = [],
  checkTogether?: (value: Value, path: string) => void,
): Rule {
  return {
    kind: 'object',
    check(value, path, ignored) {
      expectArgument(!Array.isArray(value), `${path} must be an object.`, path);
      checkFields(value, schema, path, ignored);
      for (const key of required) expectArgument((value as Value)[key] !== undefined, `${path} needs ${key}.`, path);
      checkTogether?.(value as Value, path);
    },
  };
}

export const listOf = (item: Rule): Rule => ({
  kind: 'object',
  check(values, path, ignored) {
    expectArgument(Array.isArray(values), `${path} must be an array.`, path);
    for (const value of values) item.check(value, path, ignored);
  },
});

/** For an option that has several forms. `choose` tells from a value which of them it is meant to be. */
export const either = (choose: (value: unknown) => Rule): Rule => ({
  check: (value, path, ignored) => choose(value).check(value, path, ignored),
});
