import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, slashed } from './shell.js';
import { emscriptenCommand, nativePrefixPath, toolchain } from './toolchain.js';

/**
 * Configures a folder under build/, unless it has these settings already.
 * @param {'wasm' | 'native' | 'fuzz' | 'tools'} kind
 */
export function configure(kind) {
  const { extra, env } = toolchain();
  const folder = join(root, 'build', kind);
  const common = ['-S', root, '-B', folder, '-GNinja', '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON'];
  const native = () => [...common, '-DCMAKE_CXX_COMPILER=clang++', `-DCMAKE_PREFIX_PATH=${nativePrefixPath()}`];
  const tested = () => [...native(), '-DSPLATPACK_TESTS=ON', '-DSPLATPACK_SANITIZE=ON'];
  const args = {
    wasm: () => [
      ...common,
      '-DSPLATPACK_TESTS=ON',
      '-DCMAKE_BUILD_TYPE=Release',
      '-DCMAKE_CXX_FLAGS=-Wno-version-check',
      `-DSPLATPACK_CATCH2_HEADER=${slashed(join(extra, 'include/catch2/catch.hpp'))}`,
    ],
    // Optimising under the sanitizers takes longer than the tests then save.
    native: () => [...tested(), '-DCMAKE_CXX_FLAGS=-O0 -gline-tables-only'],
    fuzz: () => [...tested(), '-DCMAKE_CXX_FLAGS=-O1 -gline-tables-only -fsanitize=fuzzer-no-link'],
    // As a user without npm builds it: simdjson comes from find_package.
    tools: () => [...native(), '-DSPLATPACK_SIMDJSON_DIR='],
  }[kind]();
  const stamp = join(folder, 'settings.txt');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== args.join('\n')) {
    rmSync(folder, { recursive: true, force: true });
    const [command, all] = kind === 'wasm' ? emscriptenCommand('emcmake', ['cmake', ...args]) : ['cmake', args];
    run(command, all, { env, stdio: ['ignore', 'pipe', 'inherit'] });
    writeFileSync(stamp, args.join('\n'));
  }
  return { folder, env };
}

/**
 * Builds targets, and gives the folder that they are in. Progress goes to stderr: `npm pack --json` owns stdout.
 * @param {'wasm' | 'native' | 'fuzz' | 'tools'} kind
 * @param {string[]} targets
 */
export function buildTargets(kind, targets) {
  const { folder, env } = configure(kind);
  run('cmake', ['--build', folder, '--target', ...targets], { env, stdio: ['ignore', 2, 2] });
  return folder;
}
