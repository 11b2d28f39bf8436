import { accessSync, constants, existsSync, lstatSync, mkdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { describe } from '../runtime/errors.js';
import { expectUnlocked, lockFolder, removeLeftovers } from './folder-lock.js';
import { WriteError } from './problems.js';
import { commitScene, removeIfEmpty } from './scene-folder.js';
import { StagedFile } from './staged-file.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs file operations, and rewrites their errors to name `path` instead of a temporary file. */
function forPath<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof WriteError) throw cause;
    throw new WriteError(`Could not write "${path}": ${describe(cause).replace(/, \w+( '.*)?$/s, '')}`, { cause });
  }
}

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) || dirname(path) === path ? dirname(path) : nearestFolder(dirname(path));

const isTaken = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/**
 * The files that a command writes: one file, or a scene's files and then its index. They get their final names
 * together, once all are complete. Every step is synchronous, so a signal never interrupts one.
 */
export class Output {
  bytes = 0;
  /** The bytes written to each path. */
  readonly sizes = new Map<string, number>();
  readonly #force: boolean;
  readonly #files: StagedFile[] = [];
  readonly #madeFolders: string[] = [];
  readonly #sceneFolder: string | undefined;
  #unlock: (() => void) | undefined;

  /** `sceneFolder` is for an output of several files, which all lie under it. */
  constructor(force: boolean, sceneFolder?: string) {
    this.#force = force;
    this.#sceneFolder = sceneFolder;
  }

  /** Throws if the path may not be written. It is also called before the work starts, so that none is wasted. */
  check(path: string): void {
    const stats = forPath(path, () => {
      // The trailing slash makes this fail if a file is where a folder must be.
      accessSync(`${nearestFolder(resolve(path))}/`, constants.W_OK);
      return statSync(path, { throwIfNoEntry: false });
    });
    if (this.#sceneFolder && !this.#unlock) expectUnlocked(this.#sceneFolder);
    if (stats && !stats.isFile()) throw new WriteError(`"${path}" exists, and is not a file.`);
    if (isTaken(path) && !this.#force) throw new WriteError(`"${path}" exists. Add --force to overwrite it.`);
  }

  readonly #onSignal = (signal: NodeJS.Signals): void => {
    this.discard();
    // With no listener left, this ends the process as the signal would have.
    process.kill(process.pid, signal);
  };

  #makeFolder(folder: string): void {
    if (isTaken(folder)) return;
    this.#makeFolder(dirname(folder));
    mkdirSync(folder);
    this.#madeFolders.unshift(folder);
  }

  #start(path: string): StagedFile {
    this.check(path);
    // Until now there was nothing to clean up, and a signal could end even a long synchronous step at once.
    if (this.#files.length === 0) for (const signal of SIGNALS) process.on(signal, this.#onSignal);
    return forPath(path, () => {
      this.#files.at(-1)?.end();
      this.#makeFolder(dirname(resolve(path)));
      if (this.#sceneFolder) this.#unlock ??= lockFolder(this.#sceneFolder);
      const file = new StagedFile(path);
      this.#files.push(file);
      return file;
    });
  }

  /** Appends to a file. Starting another file ends the one before. */
  write(path: string, bytes: Uint8Array): void {
    const last = this.#files.at(-1);
    const file = last?.path === path ? last : this.#start(path);
    forPath(path, () => file.append(bytes));
    this.bytes += bytes.length;
    this.sizes.set(path, (this.sizes.get(path) ?? 0) + bytes.length);
  }

  /**
   * Gives the files their final names. The last file is the index of the others, which may have the names of an old
   * scene's files. With `areHashed` no name can clash, so the files are simply renamed in order.
   */
  commit({ areHashed = false } = {}): void {
    const [companions, main] = [this.#files.slice(0, -1), this.#files.at(-1)];
    if (!main) return;
    for (const { path } of this.#files) this.check(path);
    if (companions.length > 0 && !areHashed) forPath(main.path, () => commitScene(main, companions));
    else for (const file of this.#files) forPath(file.path, () => file.commit());
    const folders = new Set(this.#sceneFolder ? this.#files.map(({ path }) => dirname(path)) : []);
    for (const folder of folders) forPath(folder, () => removeLeftovers(folder));
    this.#files.length = 0;
    this.#madeFolders.length = 0;
  }

  /** Writes and commits an output that is one file. */
  writeOnlyFile(path: string, bytes: Uint8Array): void {
    try {
      this.write(path, bytes);
      this.commit();
    } finally {
      this.discard();
    }
  }

  /** Removes all that was not committed. */
  discard(): void {
    for (const signal of SIGNALS) process.off(signal, this.#onSignal);
    for (const file of this.#files.splice(0)) file.discard();
    this.#unlock?.();
    for (const folder of this.#madeFolders.splice(0)) removeIfEmpty(folder);
  }
}
