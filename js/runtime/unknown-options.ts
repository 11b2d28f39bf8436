import type { Problem } from './errors.js';

/** Given the keys that a list lacks, compiles only if there are none: a new option must not be reported as unknown. */
export type NoneUnlisted<Keys extends never> = Keys;

/**
 * Gives `warn` an `unknown-option` for each key that would be ignored, and for `limits` that are no object. It is never
 * an error, even under `strict`. `path` names the option that holds `options`, such as `'crop'`.
 */
export async function warnOfUnknownOptions(
  options: object,
  knownKeys: readonly string[],
  warn: ((warning: Problem) => void) | undefined,
  path = '',
): Promise<void> {
  const ignored = Object.entries(options).filter(
    ([key, value]) =>
      value !== undefined && (!knownKeys.includes(key) || (key === 'limits' && typeof value !== 'object')),
  );
  if (typeof warn !== 'function' || ignored.length === 0) return;
  // Advice that cannot be fetched is not worth failing for.
  const advice = await import('./option-advice.js').catch(() => {});
  if (advice) for (const [key] of ignored) warn(advice.adviseOn(key, knownKeys, path));
}
