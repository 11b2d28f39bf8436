// clang-tidy spends most of its time on the standard headers of each file, so it is given files joined in batches.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { configure } from './cmake.js';
import { fail, root, run } from './shell.js';
import { emscriptenCommand, toolchain } from './toolchain.js';

/** @typedef {{ file: string, command: string }} Entry */

/** The native commands name them, and clang-tidy is faster with them. */
const PRECOMPILED_HEADERS = [
  ...['core', 'coordinating', 'native'].map((part) => `CMakeFiles/splatpack_${part}.dir`),
  'tests/cpp/CMakeFiles/splatpack_tests.dir',
].map((target) => `${target}/cmake_pch.hxx.pch`);

/**
 * Gives each fuzzer's entry a name of its own. After a macro, the check for duplicate includes also starts afresh.
 * @param {number} index
 */
const linesBeforeFile = (index) => [
  '#undef LLVMFuzzerTestOneInput',
  `#define LLVMFuzzerTestOneInput LLVMFuzzerTestOneInput${index}`,
];

const DATABASE = join(root, 'build/compile_commands.json');

/** Lists each file's native command, or for a file that only Emscripten compiles, that one as clang takes it. */
export function writeCompileCommands() {
  const { env } = toolchain();
  const target = execFileSync(...emscriptenCommand('em++', ['--cflags', '-Wno-version-check']), {
    env,
    encoding: 'utf8',
  })
    // Code generation flags, one of which contradicts the tests' own.
    .replace(/-mllvm \S+/g, '')
    .trim();
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  for (const kind of /** @type {const} */ (['wasm', 'native'])) {
    const { folder: built } = configure(kind);
    const targets = ['build.ninja', ...(kind === 'native' ? PRECOMPILED_HEADERS : [])];
    run('cmake', ['--build', built, '--target', ...targets], { env, stdio: 'pipe' });
    for (const entry of JSON.parse(readFileSync(join(built, 'compile_commands.json'), 'utf8'))) {
      const command =
        kind === 'wasm'
          ? entry.command.replace(/^\S+/, `clang++ ${target} -Wno-unknown-warning-option`)
          : entry.command;
      entries.set(resolve(entry.file), { ...entry, command });
    }
  }
  writeFileSync(DATABASE, JSON.stringify([...entries.values()]));
}

/** @type {(entry: Entry) => string} */
const flagsOf = ({ command }) => command.replace(/ -o .*/, '');

/**
 * Gives what clang-tidy has against a file, or nothing.
 * @param {string} file
 * @param {string} database the folder of its compile_commands.json
 */
function complaintAbout(file, database) {
  return promisify(execFile)('clang-tidy', ['-p', database, '--quiet', file], { env: toolchain().env }).then(
    () => '',
    (error) => error.stdout || error.message,
  );
}

/**
 * Checks files with the same flags as one text, since some checks skip what is only included. Gives those that had errors.
 * @param {Entry[]} batch
 * @param {string} folder
 */
async function findSuspects(batch, folder) {
  const lines = batch.flatMap((entry, index) =>
    [...linesBeforeFile(index), ...readFileSync(entry.file, 'utf8').split('\n')].map((text) => ({ text, entry })),
  );
  const file = join(folder, 'batch.cpp');
  const ownFolders = new Set(batch.map((entry) => `-iquote "${dirname(entry.file)}"`));
  const command = [flagsOf(batch[0]), ...ownFolders, '-ferror-limit=0', `-c "${file}"`].join(' ');
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, lines.map(({ text }) => text).join('\n'));
  writeFileSync(join(folder, 'compile_commands.json'), JSON.stringify([{ ...batch[0], file, command }]));

  const complaint = await complaintAbout(file, folder);
  if (!complaint) return [];
  const blamed = [...complaint.matchAll(/batch\.cpp:(\d+):\d+: error/g)].map(
    ([, line]) => lines[Number(line) - 1].entry,
  );
  // An error in a header could be any file's.
  return blamed.length > 0 ? [...new Set(blamed)] : batch;
}

/**
 * Takes suspects out of a batch until the rest pass together. A suspect may only share a private name with another file,
 * so each is then judged alone.
 * @param {Entry[]} batch
 * @param {string} folder
 * @returns {Promise<string[]>}
 */
async function checkBatch(batch, folder) {
  const suspects = batch.length > 1 ? await findSuspects(batch, folder) : batch;
  if (suspects.length === 0) return [];
  const rest = batch.filter((entry) => !suspects.includes(entry));
  const complaints = await checkBatch(rest, folder);
  for (const { file } of suspects) complaints.push(await complaintAbout(file, join(root, 'build')));
  return complaints.filter(Boolean);
}

/**
 * Ends this process if clang-tidy complains about some files. `writeCompileCommands` must have run.
 * @param {string[]} files relative to the project's root
 */
export async function tidy(files) {
  /** @type {Entry[]} */
  const commands = JSON.parse(readFileSync(DATABASE, 'utf8'));
  const entries = files.map(
    (file) =>
      commands.find((entry) => resolve(entry.file) === resolve(root, file)) ?? fail(`No build compiles ${file}.`),
  );
  const batches = [...new Set(entries.map(flagsOf))]
    .map((flags) => entries.filter((entry) => flagsOf(entry) === flags))
    .sort((a, b) => b.length - a.length);

  /** @type {string[]} */
  const complaints = [];
  const waiting = batches.entries();
  async function work() {
    for (const [index, batch] of waiting)
      complaints.push(...(await checkBatch(batch, join(root, `build/tidy/${index}`))));
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (complaints.length > 0) fail(complaints.join('\n'));
}
