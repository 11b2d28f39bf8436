// npm test [-- SUITE...]: builds, then runs the named suites, or all but `slow`.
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
import { fail, root, slashed } from './lib/shell.js';
import { toolchain } from './lib/toolchain.js';

/** @type {(command: string, args: string[], env?: NodeJS.ProcessEnv) => Promise<boolean>} */
async function passes(command, args, env) {
  const [status] = await once(spawn(command, args, { cwd: root, stdio: 'inherit', env }), 'exit');
  return status === 0;
}

/** These would take CI past its half hour, so the slow suite runs them in place of their folder's. */
const SLOW_FILES = {
  browser: [
    ...['viewer', 'model', 'engines', 'all-pages'].map((page) => `tests/browser/demo/first-visit/${page}.test.js`),
    ...['editor', 'hosts', 'property-tour', 'recovery'].map((name) => `tests/browser/viewer/${name}.test.js`),
  ],
  hosts: ['tests/hosts/next.test.js', 'tests/hosts/oldest-three.test.js'],
};
const isSlow = (/** @type {string} */ path) => Object.values(SLOW_FILES).flat().includes(slashed(path));

/**
 * @param {string} folder
 * @returns {string[]}
 */
function testsIn(folder) {
  const entries = readdirSync(join(root, folder), { withFileTypes: true });
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : testsIn(path);
    return path.endsWith('.test.js') && !isSlow(path) ? [path] : [];
  });
}

/**
 * @param {string[]} files
 * @param {string[]} [flags]
 * @param {NodeJS.ProcessEnv} [env] beside this process's own
 */
function runNodeTests(files, flags = [], env = {}) {
  const args = ['--test', '--test-reporter=spec', ...flags, ...files.sort()];
  return passes(process.execPath, args, { ...process.env, ...env });
}

/** @type {string | undefined} */
let installed;

/**
 * Runs tests of the packed tarball, which is installed once for them all.
 * @param {string[]} files
 */
function runOnTarball(files) {
  installed ??= installTarball();
  return runNodeTests(files, ON_EVERY_CORE, { SPLATPACK_INSTALLED: installed });
}

/** The tests of loading, of pictures and of a published site, which tests/support/browser.js can run in any browser. */
const IN_EVERY_BROWSER = ['formats/formats', 'render/scenes', 'viewer/site'];
const SLOW_IN_EVERY_BROWSER = ['render/pictures', 'stream/stream', 'write/write'];

/**
 * @param {string} browser
 * @param {string[]} names
 */
function runInBrowser(browser, names) {
  const files = names.map((name) => `tests/browser/${name}.test.js`);
  return runNodeTests(files, [], { SPLATPACK_BROWSER: browser });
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
  node: () => runNodeTests(testsIn('tests/node'), ON_EVERY_CORE),
  async browser() {
    await buildDemo();
    return runNodeTests(testsIn('tests/browser'), ON_EVERY_CORE);
  },
  package: () => runOnTarball(testsIn('tests/package')),
  hosts() {
    installDependencies('tests/hosts');
    return runOnTarball(testsIn('tests/hosts'));
  },
  firefox: () => runInBrowser('firefox', IN_EVERY_BROWSER),
  webkit: () => runInBrowser('webkit', IN_EVERY_BROWSER),
  async slow() {
    for (const folder of ['tests/hosts', 'tests/slow']) installDependencies(folder);
    const passed = [await runOnTarball([...testsIn('tests/slow'), ...SLOW_FILES.hosts])];
    await buildDemo();
    passed.push(await runNodeTests(SLOW_FILES.browser));
    passed.push(await runNodeTests(['tests/package/native.test.js'], [], { SPLATPACK_NATIVE: 'tools' }));
    for (const browser of ['firefox', 'webkit']) passed.push(await runInBrowser(browser, SLOW_IN_EVERY_BROWSER));
    return passed.every(Boolean);
  },
};

/** The suites of a round run together. The C++ tests take one core each; Chromium's need all that there are. */
const ROUNDS = [['native', 'wasm', 'node'], ['browser'], ['firefox', 'webkit'], ['package'], ['hosts'], ['slow']];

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

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites).filter((name) => name !== 'slow');
for (const name of chosen)
  if (!(name in suites)) fail(`No suite "${name}". Choose from: ${Object.keys(suites).join(', ')}`);
await buildPackage();
installDependencies('tests/peers');
const outcomes = [];
for (const round of ROUNDS)
  outcomes.push(...(await Promise.all(round.filter((name) => chosen.includes(name)).map(runSuite))));
console.log(`\n${outcomes.join('\n')}`);
