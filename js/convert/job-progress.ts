import { LoadContext } from '../runtime/context.js';
import type { Problem } from '../runtime/errors.js';
import type { LoadOptions, Progress } from '../runtime/options.js';
import type { Caller } from './caller.js';

/** The pipeline counts splats, and sees none while a file that must arrive whole is downloading. So bytes count too. */
const SHARE_OF_BYTES = 0.1;

/** Reports to a job's caller: the bytes that were read, the pipeline's own progress, and warnings. */
export class JobProgress {
  readonly #caller: Caller;
  readonly #options: LoadOptions;
  readonly #passes: { context: LoadContext; bytes: Progress }[] = [];
  readonly #warned = new Set<string>();
  #passCount = 1;
  #work = 0;
  #encoded: number | undefined;
  #fraction = 0;

  constructor(caller: Caller, options: Pick<LoadOptions, 'limits' | 'strict' | 'signal'>) {
    this.#caller = caller;
    this.#options = options;
  }

  /** The readers of one pass share their limits and their count of bytes. */
  contextOf(pass: number): LoadContext {
    if (!this.#passes[pass]) {
      const bytes: Progress = { loaded: 0, total: 0 };
      const onProgress = (progress: Progress): void => {
        Object.assign(bytes, progress);
        this.#tell();
      };
      // A reader warns when it rounds doubles. A conversion shifts them first, and measures the remaining error itself.
      const onWarning = (warning: Problem): unknown => warning.code === 'precision-lost' || this.warn(warning);
      const context = new LoadContext({ ...this.#options, onProgress, onWarning });
      context.typeOption = 'sourceType';
      this.#passes[pass] = { context, bytes };
    }
    return this.#passes[pass].context;
  }

  expectSecondPass(): void {
    this.#passCount = 2;
  }

  report(work: number, encoded: number | undefined): void {
    this.#work = work;
    this.#encoded = encoded;
    this.#tell();
  }

  /** A file may be opened more than once, but each of its warnings is reported only once. */
  warn(warning: Problem): void {
    const key = JSON.stringify(warning);
    if (!this.#warned.has(key)) this.#caller.onWarning(warning);
    this.#warned.add(key);
  }

  #tell(): void {
    const [first = { loaded: 0, total: 0 }, second] = this.#passes.map(({ bytes }) => bytes);
    const loaded = first.loaded + (second?.loaded ?? 0);
    const once = second ? first.loaded : first.total;
    const total = once && once * this.#passCount;
    const fraction = this.#work + (total ? SHARE_OF_BYTES * (1 - this.#work) * Math.min(1, loaded / total) : 0);
    this.#fraction = Math.max(this.#fraction, fraction);
    const encoded = this.#encoded;
    this.#caller.onProgress({ loaded, total, fraction: this.#fraction, ...(encoded !== undefined && { encoded }) });
  }
}
