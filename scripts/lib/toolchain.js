import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { fail, findOnPath, root, run } from './shell.js';

const PREFIXES = ['main', 'extra'];

/** @param {string} prefix */
const environmentFile = (prefix) => join(root, 'scripts/toolchain', `${prefix}.yml`);

/** @param {string} folder */
function install(folder) {
  const conda = findOnPath(['micromamba', 'mamba', 'conda']) ?? process.env.MAMBA_EXE ?? process.env.CONDA_EXE;
  if (!conda) {
    fail('Building needs micromamba (or mamba or conda). Install it with: bash <(curl -L micro.mamba.pm/install.sh)');
  }
  console.error(`Installing Emscripten and clang into ${folder}: 2.6 GB, once for all clones.`);
  rmSync(folder, { recursive: true, force: true });
  const create = basename(conda) === 'micromamba' ? ['create'] : ['env', 'create'];
  for (const prefix of PREFIXES) {
    const args = [...create, '--yes', '--quiet', '--prefix', join(folder, prefix), '--file', environmentFile(prefix)];
    run(conda, args, { stdio: ['ignore', 2, 2] });
  }
  writeFileSync(join(folder, 'ready'), '');
}

/**
 * Installs the compilers if need be, and gives their folders and the environment to run them in. They live in the
 * user's cache, under a hash of their package lists: Emscripten keeps its system libraries there, which take a minute
 * to build.
 */
export function toolchain() {
  const hash = createHash('sha256');
  for (const prefix of PREFIXES) hash.update(readFileSync(environmentFile(prefix)));
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const folder = join(cache, 'splatpack', hash.digest('hex').slice(0, 12));
  if (!existsSync(join(folder, 'ready'))) install(folder);

  const main = join(folder, 'main');
  const extra = join(folder, 'extra');
  // The settings of another Emscripten on this machine must not reach ours.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(EM_|EMSDK|EMCC_)/.test(name));
  const PATH = [join(main, 'bin'), process.env.PATH].join(delimiter);
  return { main, extra, env: { ...Object.fromEntries(inherited), PATH, EM_BINARYEN_ROOT: extra } };
}
