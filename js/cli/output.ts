import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe } from '../runtime/errors.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs file operations. Their errors come to name `path`, and not a temporary file. */
function forPath<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`Could not write "${path}": ${describe(cause).replace(/, \w+( '.*)?$/s, '')}`, { cause });
  }
}

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) || dirname(path) === path ? dirname(path) : nearestFolder(dirname(path));

/**
 * Files that take their names together, once all are whole. Until then each is a temporary file beside its place.
 * Every step is synchronous, so a signal never finds one half done.
 */
export class Output {
  bytes = 0;
  readonly #force: boolean;
  readonly #files = new Map<string, { temporary: string; descriptor: number | undefined }>();
  readonly #madeFolders: string[] = [];

  constructor(force: boolean) {
    this.#force = force;
  }

  /** Refuses a path that may not be written. Called early too, so that no work is wasted. */
  check(path: string): void {
    const stats = forPath(path, () => {
      // The slash refuses a file that stands where a folder must.
      accessSync(`${nearestFolder(resolve(path))}/`, constants.W_OK);
      return lstatSync(path, { throwIfNoEntry: false });
    });
    if (stats && !stats.isFile() && !stats.isSymbolicLink()) throw new Error(`"${path}" exists, and is not a file.`);
    if (stats && !this.#force) throw new Error(`"${path}" exists. Add --force to overwrite it.`);
  }

  readonly #onSignal = (signal: NodeJS.Signals): void => {
    this.discard();
    // With no listener left, this ends the process as the signal would have.
    process.kill(process.pid, signal);
  };

  #makeFolder(folder: string): void {
    if (lstatSync(folder, { throwIfNoEntry: false })) return;
    this.#makeFolder(dirname(folder));
    mkdirSync(folder);
    this.#madeFolders.unshift(folder);
  }

  #closeAll(): void {
    for (const file of this.#files.values()) {
      if (file.descriptor !== undefined) closeSync(file.descriptor);
      file.descriptor = undefined;
    }
  }

  /** Appends to a file. Starting another file ends the one before. */
  write(path: string, bytes: Uint8Array): void {
    let descriptor = this.#files.get(path)?.descriptor;
    if (descriptor === undefined) {
      this.check(path);
      // Until now there was nothing to clean up, and a signal could end even a long synchronous step at once.
      if (this.#files.size === 0) for (const signal of SIGNALS) process.on(signal, this.#onSignal);
      this.#closeAll();
      const folder = dirname(resolve(path));
      forPath(path, () => this.#makeFolder(folder));
      const temporary = join(folder, `.splatpack-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
      descriptor = forPath(path, () => openSync(temporary, 'wx'));
      this.#files.set(path, { temporary, descriptor });
    }
    forPath(path, () => writeFileSync(descriptor, bytes));
    this.bytes += bytes.length;
  }

  /** Gives the files their names, in the order that they were written. */
  commit(): void {
    this.#closeAll();
    for (const path of this.#files.keys()) this.check(path);
    for (const [path, { temporary }] of this.#files) forPath(path, () => renameSync(temporary, path));
    this.#files.clear();
    this.#madeFolders.length = 0;
  }

  /** Removes all that was not committed. */
  discard(): void {
    for (const signal of SIGNALS) process.off(signal, this.#onSignal);
    this.#closeAll();
    for (const { temporary } of this.#files.values()) rmSync(temporary, { force: true });
    this.#files.clear();
    for (const folder of this.#madeFolders.splice(0)) {
      try {
        rmdirSync(folder);
      } catch {
        // Something else has been put there since.
      }
    }
  }
}
