// npm test [-- SUITE...]: builds, then runs the named suites, or all of them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { buildDemo } from './lib/build-demo.js';
import { buildPackage } from './lib/build-package.js';
import { buildTargets } from './lib/cmake.js';
import { installDependencies } from './lib/dependencies.js';
import { installTarball } from './lib/install-tarball.js';
import { fail, root } from './lib/shell.js';
import { toolchain } from './lib/toolchain.js';

/** @type {(command: string, args: string[], env?: NodeJS.ProcessEnv) => Promise<boolean>} */
async function passes(command, args, env) {
  const [status] = await once(spawn(command, args, { cwd: root, stdio: 'inherit', env }), 'exit');
  return status === 0;
}

/**
 * @param {string} folder
 * @param {string[]} flags
 * @param {NodeJS.ProcessEnv} [env]
 */
function runNodeTests(folder, flags = [], env = process.env) {
  const files = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.test.js') && !file.includes('node_modules'))
    .map((file) => join(folder, file));
  return passes(process.execPath, ['--test', '--test-reporter=spec', ...flags, ...files.sort()], env);
}

/** Node would leave a core idle. */
const ON_EVERY_CORE = [`--test-concurrency=${availableParallelism()}`];

/** @type {Record<string, () => Promise<boolean>>} */
const suites = {
  native() {
    const { env } = toolchain();
    return passes(join(buildTargets('native', ['splatpack_tests']), 'tests/cpp/splatpack_tests'), [], env);
  },
  wasm: () =>
    passes(process.execPath, [join(buildTargets('wasm', ['splatpack_tests']), 'tests/cpp/splatpack_tests.cjs')]),
  node: () => runNodeTests('tests/node', ON_EVERY_CORE),
  async browser() {
    await buildDemo();
    return runNodeTests('tests/browser');
  },
  package: () =>
    runNodeTests('tests/package', ON_EVERY_CORE, { ...process.env, SPLATPACK_INSTALLED: installTarball() }),
};

/** The suites of a round run together. The C++ tests take one core each; the browser's need all that there are. */
const ROUNDS = [['native', 'wasm', 'node'], ['browser'], ['package']];

/**
 * Gives a line for the summary.
 * @param {string} name
 */
async function runSuite(name) {
  console.log(`\n== ${name} tests`);
  const start = performance.now();
  const passed = await suites[name]();
  if (!passed) process.exitCode = 1;
  return `${name}: ${passed ? 'passed' : 'FAILED'} in ${Math.round((performance.now() - start) / 1000)} s`;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites);
for (const name of chosen)
  if (!(name in suites)) fail(`No suite "${name}". Choose from: ${Object.keys(suites).join(', ')}`);
await buildPackage();
installDependencies('tests/peers');
const outcomes = [];
for (const round of ROUNDS)
  outcomes.push(...(await Promise.all(round.filter((name) => chosen.includes(name)).map(runSuite))));
console.log(`\n${outcomes.join('\n')}`);
