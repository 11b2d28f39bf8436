// Replaces a scene of several files, so that at every step its index refers to a complete scene, old or new.

import { constants, copyFileSync, mkdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isObject } from '../runtime/values.js';
import { describeSog } from './asset-json.js';
import { StagedFile, uniqueName } from './staged-file.js';

/** Returns `undefined` for a file that is missing or is not a SOG's JSON. */
function describeIndex(path: string): ReturnType<typeof describeSog> | undefined {
  try {
    const json = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    return isObject(json) ? describeSog(json) : undefined;
  } catch {
    return undefined;
  }
}

/** Compares real paths, since a link in the folder may point outside it. */
function isFileUnder(folder: string, path: string): boolean {
  try {
    const way = relative(realpathSync(folder), realpathSync(dirname(path)));
    return statSync(path).isFile() && way.split(sep)[0] !== '..' && !isAbsolute(way);
  } catch {
    return false;
  }
}

/** The files that an index names under its own folder, and those that they name. */
export function filesOfScene(index: string): string[] {
  const namedBy = (file: string, list: 'companions' | 'indexes'): string[] =>
    (describeIndex(file)?.[list] ?? [])
      .map((uri) => resolve(dirname(file), uri))
      .filter((path) => isFileUnder(dirname(index), path));
  return [index, ...namedBy(index, 'indexes')].flatMap((file) => namedBy(file, 'companions'));
}

/** Removes a folder if it is empty, and returns whether it did. */
export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** Removes files, and the folders that this empties. The folder of the index is never empty. */
function removeFiles(paths: string[]): void {
  for (const path of paths) {
    rmSync(path, { force: true });
    let folder = dirname(path);
    while (removeIfEmpty(folder)) folder = dirname(folder);
  }
}

/** Copies the new scene into a subfolder, and points the index at the copy. Returns the subfolder. */
function commitCopy(index: StagedFile, companions: StagedFile[]): string {
  const [folder, subfolder] = [dirname(index.path), `${uniqueName()}.copy`];
  const uris = new Set<unknown>();
  const indexOfCopy = new StagedFile(index.path);
  try {
    for (const { path, temporary } of companions) {
      const way = relative(folder, path);
      const copy = join(folder, subfolder, way);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(temporary, copy, constants.COPYFILE_FICLONE);
      uris.add(way.replaceAll(sep, '/'));
    }
    const json = JSON.parse(readFileSync(index.temporary, 'utf8'));
    indexOfCopy.append(JSON.stringify(json, (_, value) => (uris.has(value) ? `${subfolder}/${value}` : value)));
    indexOfCopy.commit();
  } catch (error) {
    indexOfCopy.discard();
    rmSync(join(folder, subfolder), { recursive: true, force: true });
    throw error;
  }
  return join(folder, subfolder);
}

/** Gives a new scene's files their final names, and removes the old scene's files. */
export function commitScene(index: StagedFile, companions: StagedFile[]): void {
  const newFiles = new Set([index, ...companions].map(({ path }) => resolve(path)));
  const oldFiles = filesOfScene(resolve(index.path)).filter((path) => !newFiles.has(path));
  // The new files will overwrite old ones, one at a time. Meanwhile, the index refers to a copy of the new scene.
  const copy = index.overwrites ? commitCopy(index, companions) : undefined;
  removeFiles(oldFiles);
  for (const file of [...companions, index]) file.commit();
  if (copy) rmSync(copy, { recursive: true });
}
