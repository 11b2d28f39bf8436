// npm test [-- SUITE...]: builds, then runs the named suites, or all of them.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { buildDemo } from './lib/build-demo.js';
import { buildPackage } from './lib/build-package.js';
import { buildTargets } from './lib/cmake.js';
import { installDependencies } from './lib/dependencies.js';
import { fail, root } from './lib/shell.js';
import { toolchain } from './lib/toolchain.js';

/** @type {(command: string, args: string[], env?: NodeJS.ProcessEnv) => boolean} */
const passes = (command, args, env) => spawnSync(command, args, { cwd: root, stdio: 'inherit', env }).status === 0;

/**
 * @param {string} folder
 * @param {string[]} flags
 */
function runNodeTests(folder, ...flags) {
  const files = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.test.js') && !file.includes('node_modules'))
    .map((file) => join(folder, file));
  return passes(process.execPath, ['--test', '--test-reporter=spec', ...flags, ...files.sort()]);
}

/** @type {Record<string, () => boolean | Promise<boolean>>} */
const suites = {
  native() {
    const { env } = toolchain();
    return passes(join(buildTargets('native', ['splatpack_tests']), 'tests/cpp/splatpack_tests'), [], env);
  },
  wasm: () =>
    passes(process.execPath, [join(buildTargets('wasm', ['splatpack_tests']), 'tests/cpp/splatpack_tests.cjs')]),
  // Node would leave a core idle.
  node: () => runNodeTests('tests/node', `--test-concurrency=${availableParallelism()}`),
  async browser() {
    await buildDemo();
    return runNodeTests('tests/browser');
  },
  // One file at a time: npm 10 builds again whenever it packs.
  package: () => runNodeTests('tests/package', '--test-concurrency=1'),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites);
for (const name of chosen)
  if (!(name in suites)) fail(`No suite "${name}". Choose from: ${Object.keys(suites).join(', ')}`);
await buildPackage();
installDependencies('tests/peers');
const outcomes = [];
for (const name of chosen) {
  console.log(`\n== ${name} tests`);
  const start = performance.now();
  const passed = await suites[name]();
  outcomes.push(`${name}: ${passed ? 'passed' : 'FAILED'} in ${Math.round((performance.now() - start) / 1000)} s`);
  if (!passed) process.exitCode = 1;
}
console.log(`\n${outcomes.join('\n')}`);
