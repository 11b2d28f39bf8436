// npm run lint [-- FILE.cpp...]: checks everything; named files narrow clang-tidy, the slow part.
// npm run format: rewrites what the formatters can mend.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/build-package.js';
import { configure } from './lib/cmake.js';
import { installDependencies } from './lib/dependencies.js';
import { root, run, runTool } from './lib/shell.js';
import { toolchain } from './lib/toolchain.js';

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
installDependencies();
const { env } = toolchain();

/** The native commands name them, and clang-tidy is faster with them. */
const PRECOMPILED_HEADERS = ['CMakeFiles/splatpack_core.dir', 'tests/cpp/CMakeFiles/splatpack_tests.dir'].map(
  (folder) => `${folder}/cmake_pch.hxx.pch`,
);

/** @param {string[]} patterns */
function listFiles(patterns) {
  const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', ...patterns], { cwd: root });
  return String(listed)
    .split('\n')
    .filter((file) => file && existsSync(join(root, file)));
}

/** Gives clang-tidy one database: native commands, and for the files that only Emscripten compiles, its own. */
function writeTidyDatabase() {
  const target = execFileSync('em++', ['--cflags', '-Wno-version-check'], { env, encoding: 'utf8' })
    // Code generation flags, one of which contradicts the tests' own.
    .replace(/-mllvm \S+/g, '')
    .trim();
  /** @type {Map<string, { file: string, command: string }>} */
  const entries = new Map();
  for (const kind of /** @type {const} */ (['wasm', 'native'])) {
    const { folder } = configure(kind);
    const targets = ['build.ninja', ...(kind === 'native' ? PRECOMPILED_HEADERS : [])];
    run('cmake', ['--build', folder, '--target', ...targets], { env, stdio: 'pipe' });
    for (const entry of JSON.parse(readFileSync(join(folder, 'compile_commands.json'), 'utf8'))) {
      const command =
        kind === 'wasm'
          ? entry.command.replace(/^\S+/, `clang++ ${target} -Wno-unknown-warning-option`)
          : entry.command;
      entries.set(entry.file, { ...entry, command });
    }
  }
  writeFileSync(join(root, 'build/compile_commands.json'), JSON.stringify([...entries.values()]));
}

const cpp = listFiles(['*.cpp', '*.hpp']);
runTool('biome', ['check', values.write ? '--write' : '--error-on-warnings']);
run('clang-format', [...(values.write ? ['-i'] : ['--dry-run', '--Werror']), ...cpp], { env });
if (!values.write) {
  // The build type-checks js/. The scripts and the demo are checked against what it declares.
  await buildPackage();
  for (const project of listFiles(['*/tsconfig.json'])) runTool('tsc', ['--project', project]);
  writeTidyDatabase();
  const sources = positionals.length > 0 ? positionals : cpp.filter((file) => file.endsWith('.cpp'));
  run('run-clang-tidy', ['-p', 'build', '-quiet', ...sources], { env });
}
