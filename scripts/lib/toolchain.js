import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { installPrefixes, libraryFolder, programFolders } from './conda.js';
import { fail, findOnPath, root, slashed } from './shell.js';

export const ENVIRONMENT_FILES = ['main', 'extra'].map((prefix) => join(root, 'scripts/toolchain', `${prefix}.yml`));

/** The settings of another Emscripten on this machine must not reach ours. Windows spells PATH in any case. */
const NOT_INHERITED = /^(EM_|EMSDK|EMCC_|path$)/i;

/**
 * Installs the compilers if need be, and gives their folders and the environment to run them in. Emscripten keeps its
 * system libraries in its folder, and they take a minute to build.
 */
export function toolchain() {
  const prefixes = installPrefixes(ENVIRONMENT_FILES, 'Emscripten and clang (2.6 GB)');
  const [main, extra] = prefixes.map((prefix) => libraryFolder(prefix));
  const version = readdirSync(join(main, 'lib')).find((name) => name.startsWith('emscripten-'));
  const emscripten = join(main, 'lib', version ?? fail(`${main} has no Emscripten. Remove it, and build again.`));
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  const PATH = [...programFolders(prefixes[0]), process.env.PATH].join(delimiter);
  return { main, extra, emscripten, env: { ...Object.fromEntries(inherited), PATH, EM_BINARYEN_ROOT: extra } };
}

/** Where CMake finds the libraries of a native build, which are installed if need be. */
export function nativePrefixPath() {
  const [prefix] = installPrefixes([join(root, 'scripts/toolchain/native.yml')], 'zlib, zstd, libwebp and simdjson');
  return [libraryFolder(prefix), toolchain().main].map(slashed).join(';');
}

/** The prefix of the Firefox that tests run in, which is installed if need be. */
export const firefoxPrefix = () => installPrefixes([join(root, 'scripts/toolchain/firefox.yml')], 'Firefox')[0];

/**
 * The program and the arguments that run one of Emscripten's tools. Each is a Python script, which on Windows has only
 * a .bat to start it.
 * @param {string} tool
 * @param {string[]} args
 * @returns {[string, string[]]}
 */
export function emscriptenCommand(tool, args) {
  const { emscripten, env } = toolchain();
  const python = findOnPath(['python'], { path: env.PATH }) ?? fail('The toolchain has no Python.');
  return [python, [join(emscripten, `${tool}.py`), ...args]];
}
