// The one way to check options. This file has what every load needs; rules.ts has the rules for ranges and nested values.
import { DEFAULT_LIMITS } from './context.js';
import { expectArgument, type Problem } from './errors.js';
import type { LoadOptions } from './options.js';

/** An ignored key, the keys that are valid in its place, and the option that contains it (`''` at the top level). */
export type IgnoredKey = [key: string, knownKeys: readonly string[], path: string];

/** Checks one value. */
export interface Rule {
  /** The `typeof` of the value, which says how to parse a flag's text. A rule that takes several kinds has none. */
  kind?: 'boolean' | 'number' | 'string' | 'function' | 'object';
  /** Throws an `ArgumentError` that names `path` if the value is wrong. Adds unknown keys within it to `ignored`. */
  check(value: unknown, path: string, ignored: IgnoredKey[]): unknown;
}

/** A rule for each key of an interface, so that a key without a rule does not compile. */
export type Schema<Options> = { readonly [Key in keyof Options]-?: Rule };

/** A rule for a value of one kind. `expected` completes the sentence "width must be …". */
export const rule = <Value>(kind: Rule['kind'], expected: string, test?: (value: Value) => boolean): Rule => ({
  kind,
  check: (value, path) =>
    expectArgument(typeof value === kind && (!test || test(value as Value)), `${path} must be ${expected}.`, path),
});

export const BOOLEAN = rule('boolean', 'a boolean');
export const STRING = rule('string', 'a string');
const FUNCTION = rule('function', 'a function');

export const oneOf = (...choices: string[]): Rule =>
  rule('string', `one of ${choices.join(', ')}`, (value: string) => choices.includes(value));

/** Checks each option that is not `undefined`. Returns the ignored keys, with those that `ignored` had already. */
export function checkFields(
  options: unknown,
  schema: Record<string, Rule>,
  path = '',
  ignored: IgnoredKey[] = [],
): IgnoredKey[] {
  expectArgument(typeof options === 'object' && options !== null, `${path || 'Options'} must be an object.`, path);
  const knownKeys = Object.keys(schema);
  for (const key of new Set([...Object.keys(options), ...knownKeys])) {
    const value = options[key as keyof object];
    if (value === undefined) continue;
    if (knownKeys.includes(key)) schema[key].check(value, path ? `${path}.${key}` : key, ignored);
    else ignored.push([key, knownKeys, path]);
  }
  return ignored;
}

type Warn = ((warning: Problem) => void) | undefined;

/** Gives `warn` an `unknown-option` warning for each key. Its wording is downloaded only if there is one. */
export async function warnOfIgnored(ignored: IgnoredKey[], warn: Warn): Promise<void> {
  // If the advice cannot be fetched, the load continues without it.
  if (warn && ignored.length > 0) (await import('./option-advice.js').catch(() => {}))?.adviseOn(ignored, warn);
}

/** Throws for a wrong option at once, and then warns of unknown keys. Those are never an error, even under `strict`. */
export const checkOptions = (options: { onWarning?: Warn }, schema: Record<string, Rule>): Promise<void> =>
  warnOfIgnored(checkFields(options, schema), options.onWarning);

export const LIMIT = rule('number', 'a number, zero or more', (n: number) => n >= 0);

/** A misspelt limit is an error and not a warning, because the caller relies on it for safety. */
const LIMITS: Rule = {
  check(limits, path, ignored) {
    if (typeof limits !== 'object') return void ignored.push([path, [path], '']);
    for (const [name, value] of Object.entries(limits ?? {})) {
      expectArgument(
        name in DEFAULT_LIMITS,
        `${path} has no ${name}, only ${Object.keys(DEFAULT_LIMITS).join(', ')}.`,
        path,
      );
      if (value !== undefined) LIMIT.check(value, `${path}.${name}`, ignored);
    }
  },
};

export const LOAD_SCHEMA: Schema<LoadOptions> = {
  // As for fetch, null stands for no signal.
  signal: rule('object', 'an AbortSignal', (signal: object | null) => !signal || 'aborted' in signal),
  limits: LIMITS,
  strict: BOOLEAN,
  onProgress: FUNCTION,
  onWarning: FUNCTION,
  fetch: FUNCTION,
  resolve: FUNCTION,
  root: STRING,
};

/** The warnings of `checkOptions`, for a caller that has a list of keys and no schema. */
export function warnOfUnknownOptions(
  options: object,
  knownKeys: readonly string[],
  warn: ((warning: Problem) => void) | undefined,
  path = '',
): Promise<void> {
  const ignored = Object.entries(options)
    .filter(
      ([key, value]) =>
        value !== undefined && (!knownKeys.includes(key) || (key === 'limits' && typeof value !== 'object')),
    )
    .map(([key]): IgnoredKey => [key, knownKeys, path]);
  return warnOfIgnored(ignored, typeof warn === 'function' ? warn : undefined);
}
