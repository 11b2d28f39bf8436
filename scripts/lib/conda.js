import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { fail, findOnPath, run } from './shell.js';

function findConda() {
  const conda = findOnPath(['micromamba', 'mamba', 'conda']) ?? process.env.MAMBA_EXE ?? process.env.CONDA_EXE;
  return conda ?? fail('This needs micromamba (or mamba or conda) on PATH. See docs/contributing.md.');
}

/**
 * The folders of a prefix that hold programs, as `conda activate` puts them on PATH.
 * @param {string} prefix
 */
export function programFolders(prefix, platform = process.platform) {
  const folders = platform === 'win32' ? ['', 'Library/bin', 'Scripts', 'bin'] : ['bin'];
  return folders.map((folder) => join(prefix, folder));
}

/**
 * The folder of a prefix that holds the `bin`, `include` and `lib` of its C and C++ packages.
 * @param {string} prefix
 */
export const libraryFolder = (prefix, platform = process.platform) =>
  platform === 'win32' ? join(prefix, 'Library') : prefix;

/**
 * Installs each environment file NAME.yml as a prefix, unless that has been done, and gives the prefixes. They live in
 * the user's cache, under a hash of the files, so that all clones share them.
 * @param {string[]} files
 * @param {string} what for the message that says why the command is slow
 */
export function installPrefixes(files, what) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(file));
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const folder = join(cache, 'splatpack', hash.digest('hex').slice(0, 12));
  const prefixes = files.map((file) => join(folder, basename(file, '.yml')));
  if (existsSync(join(folder, 'ready'))) return prefixes;

  const conda = findConda();
  console.error(`Installing ${what} into ${folder}, once for all clones.`);
  rmSync(folder, { recursive: true, force: true });
  const create = basename(conda, '.exe') === 'micromamba' ? ['create'] : ['env', 'create'];
  for (const [i, file] of files.entries())
    run(conda, [...create, '--yes', '--quiet', '--prefix', prefixes[i], '--file', file], { stdio: ['ignore', 2, 2] });
  writeFileSync(join(folder, 'ready'), '');
  return prefixes;
}
