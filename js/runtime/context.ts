import { AssetError, adviceOnLimit, errorOf, type Problem, plainProblem } from './errors.js';
import type { Limits, LoadOptions } from './options.js';

export const DEFAULT_LIMITS: Limits = {
  splats: 2 ** 26,
  splatsPerByte: 100,
  inputBytes: 2 ** 35,
  outputBytes: 2 ** 33,
  headerBytes: 2 ** 20,
  jsonBytes: 2 ** 29,
  jsonDepth: 256,
};

/** What one load shares among its files: limits, warnings, progress and the abort signal. */
export class LoadContext {
  readonly limits = { ...DEFAULT_LIMITS };
  readonly signal: AbortSignal | undefined;
  readonly strict: boolean;
  /** The option that sets a file's type, for messages. A conversion uses another, since its `type` is the output's. */
  typeOption = 'type';
  /** The name of the input that is being read, which its warnings get as their `file`. */
  file: string | undefined;
  readonly #options: LoadOptions;
  #loaded = 0;
  #expected = 0;
  #unsized = 0;

  /** The options have been checked by the function that was given them. */
  constructor(options: LoadOptions, file?: string) {
    for (const name of Object.keys(this.limits) as (keyof Limits)[])
      this.limits[name] = options.limits?.[name] ?? this.limits[name];
    this.file = file;
    this.signal = options.signal;
    this.strict = options.strict ?? false;
    this.#options = options;
    this.signal?.throwIfAborted();
  }

  /** Reports a broken rule that has one clear meaning. Throws under `strict`. */
  warn(problem: Problem): void {
    if (this.strict) throw errorOf(problem);
    this.notify(problem);
  }

  /** Reports something that is not the file's fault, such as lost precision. Never throws. */
  notify(problem: Problem): void {
    this.#options.onWarning?.(plainProblem(problem, this.file));
  }

  /** Throws if `value` exceeds the named limit. `what` is the subject of the message, such as "The splat count". */
  limit(name: keyof Limits, value: number, what: string, path = ''): void {
    const limit = this.limits[name];
    if (value <= limit) return;
    throw new AssetError(
      'limit-exceeded',
      path,
      `${what} is ${value}, past the limit of ${limit}.`,
      adviceOnLimit(name),
    );
  }

  /** Counts a file that was opened; `size` is what it should hold, if known. */
  fileOpened(size: number | undefined): void {
    if (size === undefined) this.#unsized++;
    else this.#expected += size;
    this.limit('inputBytes', this.#expected, 'The size of the input in bytes');
  }

  /** Replaces the size that a file was opened with by the one it turned out to have. */
  fileEnded(expected: number | undefined, actual: number): void {
    if (expected === actual) return;
    if (expected === undefined) this.#unsized--;
    this.#expected += actual - (expected ?? 0);
    this.bytesRead(0);
  }

  bytesRead(count: number): void {
    this.#loaded += count;
    this.limit('inputBytes', this.#loaded, 'The number of bytes read');
    const known = this.#unsized === 0 && this.#loaded <= this.#expected;
    this.#options.onProgress?.({ loaded: this.#loaded, total: known ? this.#expected : null });
    this.signal?.throwIfAborted();
  }
}
