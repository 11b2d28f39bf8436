// node scripts/step.js [--background] STEP: runs one step of .ci/run or of scripts/test.js, which run several at once.
// With --background the step gets only the processor time that other programs leave idle.
import { writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { checkTypes } from './lib/checks.js';
import { buildTargets } from './lib/cmake.js';
import { installDependencies } from './lib/dependencies.js';
import { fail, listFiles, root, run } from './lib/shell.js';
import { tidy } from './lib/tidy.js';
import { firefoxPrefix, nativePrefixPath, toolchain } from './lib/toolchain.js';

/** @type {Record<string, () => unknown>} */
const STEPS = {
  'install-npm'() {
    for (const folder of ['.', 'scripts/zstd', 'tests/peers', 'tests/hosts']) installDependencies(folder);
  },
  'install-conda'() {
    toolchain();
    nativePrefixPath();
    if (!process.env.FIREFOX_PATH) firefoxPrefix();
  },
  'native-build': () => buildTargets('native', ['splatpack_tests', 'splatpack_api', 'splatpack_tool', 'pack_ply']),
  'native-tests': () => run(join(root, 'build/native/tests/cpp/splatpack_tests'), [], { env: toolchain().env }),
  'wasm-tests'() {
    run(process.execPath, [join(buildTargets('wasm', ['splatpack_tests']), 'tests/cpp/splatpack_tests.cjs')]);
  },
  types: checkTypes,
  'clang-tidy': () => tidy(listFiles(['*.cpp'])),
};

function lowerPriority() {
  setPriority(constants.priority.PRIORITY_LOW);
  try {
    // Linux may share time among sessions first. Each browser has a session of its own, and so has a background step.
    writeFileSync('/proc/self/autogroup', String(constants.priority.PRIORITY_LOW), { flag: 'r+' });
  } catch {
    // Other systems go by the priority alone.
  }
}

const { values, positionals } = parseArgs({ options: { background: { type: 'boolean' } }, allowPositionals: true });
const step = STEPS[positionals[0]] ?? fail(`No such step. Choose from: ${Object.keys(STEPS).join(', ')}`);
if (values.background) lowerPriority();
await step();
