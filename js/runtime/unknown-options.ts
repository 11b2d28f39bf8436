import type { Problem } from './errors.js';
import { type IgnoredKey, warnOfIgnored } from './schema.js';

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
