import type { Progress } from '../../runtime/options.js';
import type { WriteProgress } from './types.js';

/** Joins the progress of files, arrays, a second pass and encoding. Two passes are one of twice the length. */
export class ProgressMeter {
  readonly #report: (progress: WriteProgress) => void;
  #files: Progress = { loaded: 0, total: 0 };
  #arrays = { loaded: 0, total: 0 };
  #passes = 1;
  /** Once the second has begun. */
  #firstPassBytes: number | undefined;
  #encoded: number | undefined;

  constructor(report: (progress: WriteProgress) => void) {
    this.#report = report;
  }

  get #loaded(): number {
    return this.#files.loaded + this.#arrays.loaded;
  }

  #tell(): void {
    const before = this.#firstPassBytes;
    const once = before ?? (this.#files.total === null ? null : this.#files.total + this.#arrays.total);
    const encoded = this.#encoded;
    this.#report({
      loaded: (before ?? 0) + this.#loaded,
      total: once && once * this.#passes,
      ...(encoded !== undefined && { encoded }),
    });
  }

  filesRead(progress: Progress): void {
    this.#files = progress;
    this.#tell();
  }

  arraysOpened(bytes: number): void {
    this.#arrays.total += bytes;
  }

  arraysRead(bytes: number): void {
    this.#arrays.loaded += bytes;
    this.#tell();
  }

  expectSecondPass(): void {
    this.#passes = 2;
  }

  startSecondPass(): void {
    this.#firstPassBytes = this.#loaded;
    this.#files = { loaded: 0, total: 0 };
    this.#arrays = { loaded: 0, total: 0 };
  }

  /** Counts a share of the work that is left when the input has been read. */
  advance(share: number): void {
    // Only `finish` reaches 1.
    this.#encoded = Math.min(0.999, (this.#encoded ?? 0) + share);
    this.#tell();
  }

  finish(): void {
    if (this.#encoded === undefined) return;
    this.#encoded = 1;
    this.#tell();
  }
}
