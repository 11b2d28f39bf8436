// Compiles Zstandard to two standalone WASM modules, which js/codecs drives through the functions of zstd.h.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { installDependencies } from './dependencies.js';
import { root } from './shell.js';
import { emscriptenCommand, toolchain } from './toolchain.js';

export const zstdSource = join(root, 'scripts/zstd/node_modules/zstd-napi/deps/zstd');

const FLAGS = [
  ...['-msimd128', '-DNDEBUG', '-DZSTD_STRIP_ERROR_STRINGS', '-DZSTD_TRACE=0', '-Wno-version-check'],
  ...['--no-entry', '-sSTANDALONE_WASM', '-sALLOW_MEMORY_GROWTH', '-sINITIAL_MEMORY=2MB', '-sMALLOC=emmalloc'],
  '-Wl,--stack-first',
];

const MODULES = [
  {
    file: 'zstd_decoder.wasm',
    folder: 'decompress',
    functions: ['ZSTD_createDCtx', 'ZSTD_freeDCtx', 'ZSTD_decompressStream'],
    flags: ['-O2'],
  },
  {
    file: 'zstd.wasm',
    folder: 'compress',
    functions: ['ZSTD_compressBound', 'ZSTD_compress', 'ZSTD_isError'],
    flags: ['-Oz'],
  },
];

/** @param {string} folder */
const sourcesIn = (folder) =>
  readdirSync(join(zstdSource, 'lib', folder))
    .filter((file) => file.endsWith('.c'))
    .sort()
    .map((file) => `lib/${folder}/${file}`);

/**
 * The result lies beside Emscripten's own cache, so that all clones share it.
 * @param {typeof MODULES[number]} module
 */
async function compileModule({ file, folder, functions, flags }) {
  const { emscripten, env } = toolchain();
  const exported = ['malloc', 'free', ...functions].map((name) => `_${name}`);
  const args = [...['common', folder].flatMap(sourcesIn), ...FLAGS, ...flags, `-sEXPORTED_FUNCTIONS=${exported}`];
  const lock = readFileSync(join(root, 'scripts/zstd/package-lock.json'));
  const key = createHash('sha256').update(lock).update(args.join('\n')).digest('hex');
  const output = join(emscripten, 'cache/splatpack-zstd', key, file);
  if (existsSync(output)) return output;

  const unfinished = join(dirname(output), `${process.pid}.wasm`);
  mkdirSync(dirname(output), { recursive: true });
  await promisify(execFile)(...emscriptenCommand('emcc', [...args, '-o', unfinished]), { cwd: zstdSource, env });
  renameSync(unfinished, output);
  return output;
}

/** Gives the paths of the modules. */
export function compileZstd() {
  installDependencies('scripts/zstd');
  return Promise.all(MODULES.map(compileModule));
}
