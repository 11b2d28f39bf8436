import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The read, write and execute bits for the owner, the group and others. */
const PERMISSIONS = 0o777;

/** A part of a name that no other run will choose. */
export const uniqueName = (): string => `splatpack-${process.pid}-${Math.random().toString(36).slice(2)}`;

/** Resolves a path's links, even if the target does not exist yet. The caller has ruled out a cycle of links. */
function followLinks(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

function copyAccess(descriptor: number, { mode, uid, gid }: Stats): void {
  try {
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may change a file's owner.
  }
  fchmodSync(descriptor, mode & PERMISSIONS);
}

/** A file that is written under a temporary name, and then takes the place and the permissions of any old one. */
export class StagedFile {
  /** The path that the caller gave, before links were resolved. */
  readonly path: string;
  readonly temporary: string;
  readonly overwrites: boolean;
  readonly #place: string;
  #descriptor: number | undefined;

  constructor(path: string) {
    const old = statSync(path, { throwIfNoEntry: false });
    this.path = path;
    this.overwrites = old !== undefined;
    this.#place = followLinks(resolve(path));
    this.temporary = join(dirname(this.#place), `.${uniqueName()}.tmp`);
    this.#descriptor = openSync(this.temporary, 'wx', old && old.mode & PERMISSIONS);
    if (old) copyAccess(this.#descriptor, old);
  }

  append(bytes: Uint8Array | string): void {
    if (this.#descriptor === undefined) throw new Error('The file has already been closed.');
    writeFileSync(this.#descriptor, bytes);
  }

  end(): void {
    if (this.#descriptor === undefined) return;
    // A rename can reach the disk before the data does, and a power cut would then lose both files.
    if (this.overwrites) fsyncSync(this.#descriptor);
    this.#close();
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  commit(): void {
    this.end();
    renameSync(this.temporary, this.#place);
  }

  discard(): void {
    this.#close();
    rmSync(this.temporary, { force: true });
  }
}
