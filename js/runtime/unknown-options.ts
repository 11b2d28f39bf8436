import type { Problem } from './errors.js';

/** Compiles only if `Keys` names every key of `Options`, so that a new option cannot be reported as unknown. */
export type ListsEveryKey<
  Options,
  Keys extends readonly string[] & ([keyof Options] extends [Keys[number]] ? unknown : never),
> = Keys;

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
