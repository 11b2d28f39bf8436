import { AssetError, expectArgument, type Problem } from './errors.js';
import type { Limits, LoadOptions } from './options.js';

const DEFAULT_LIMITS: Limits = {
  splats: 2 ** 26,
  inputBytes: 2 ** 35,
  outputBytes: 2 ** 33,
  headerBytes: 2 ** 20,
  jsonBytes: 2 ** 29,
  jsonDepth: 256,
};

function resolveLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given)) {
    expectArgument(name in limits, `limits.${name} is not a limit; they are ${Object.keys(limits).join(', ')}.`);
    if (value === undefined) continue;
    expectArgument(typeof value === 'number' && value >= 0, `limits.${name} must be a number, zero or more.`);
    limits[name as keyof Limits] = value;
  }
  return limits;
}

/** What one load shares among its files: limits, warnings, progress and the abort signal. */
export class LoadContext {
  readonly limits: Limits;
  readonly signal: AbortSignal | undefined;
  readonly strict: boolean;
  /** For messages: the option that names a file's type. A conversion has another, since its `type` is the output's. */
  typeOption = 'type';
  readonly #options: LoadOptions;
  #loaded = 0;
  #expected = 0;
  #unsized = 0;

  constructor(options: LoadOptions) {
    expectArgument(typeof options === 'object' && options !== null, 'Options must be an object.');
    for (const name of ['onProgress', 'onWarning', 'fetch', 'resolve'] as const) {
      expectArgument(options[name] === undefined || typeof options[name] === 'function', `${name} must be a function.`);
    }
    this.limits = resolveLimits(options.limits);
    this.signal = options.signal;
    this.strict = options.strict ?? false;
    this.#options = options;
    this.signal?.throwIfAborted();
  }

  /** Reports a broken rule that has one clear meaning. Throws under `strict`. */
  warn(problem: Problem): void {
    if (this.strict) throw new AssetError(problem.code, problem.path, problem.message);
    this.notify(problem);
  }

  /** Reports something that is not the file's fault, such as lost precision. Never throws. */
  notify({ code, path, message }: Problem): void {
    this.#options.onWarning?.({ code, path, message });
  }

  /** Refuses `value` if it is past the named limit. `what` completes "… is 123": "The splat count". */
  limit(name: keyof Limits, value: number, what: string, path = ''): void {
    const limit = this.limits[name];
    if (value <= limit) return;
    const message = `${what} is ${value}, past the limit of ${limit}. Raise limits.${name} if you trust the file.`;
    throw new AssetError('limit-exceeded', path, message);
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
