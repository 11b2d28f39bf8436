// npm test [-- SUITE...]: builds, then runs the named suites, or all but `slow`.
// With --lint it also makes the checks of `npm run lint`, on the same build and while the tests run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildDemo } from './lib/build-demo.js';
import { buildPackage } from './lib/build-package.js';
import { checkStyle } from './lib/checks.js';
import { installDependencies } from './lib/dependencies.js';
import { installTarball } from './lib/install-tarball.js';
import { startProcessTree } from './lib/process-tree.js';
import { fail, root, slashed } from './lib/shell.js';
import { writeCompileCommands } from './lib/tidy.js';
import { nativePrefixPath, toolchain } from './lib/toolchain.js';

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

/** The project that has installed the tarball. */
let installed = '';

/**
 * Runs tests of the packed tarball, which is installed once for them all.
 * @param {string[]} files
 */
function runOnTarball(files) {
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

/**
 * Runs a step of step.js on the processor time that the tests leave idle. Its output is printed when it ends.
 * @param {string} step
 */
async function runInBackground(step) {
  const { child, log, stop } = startProcessTree(process.execPath, ['scripts/step.js', '--background', step], {
    cwd: root,
  });
  const [status] = await once(child, 'exit');
  await stop();
  console.log(`\n== ${step}, in the background\n${log()}`);
  return status === 0;
}

/** @type {Promise<boolean> | undefined} */
let nativeBuild;
const buildNative = () => (nativeBuild ??= runInBackground('native-build'));

const NATIVE_TOOL_TESTS = 'tests/package/native.test.js';

/** @type {Record<string, () => Promise<boolean>>} */
const suites = {
  native: async () => (await buildNative()) && runInBackground('native-tests'),
  wasm: () => runInBackground('wasm-tests'),
  node: () => runNodeTests(testsIn('tests/node'), ON_EVERY_CORE),
  async browser() {
    await buildDemo();
    return runNodeTests(testsIn('tests/browser'), ON_EVERY_CORE);
  },
  async package() {
    const passed = await runOnTarball(testsIn('tests/package').filter((path) => slashed(path) !== NATIVE_TOOL_TESTS));
    return (await buildNative()) && (await runNodeTests([NATIVE_TOOL_TESTS])) && passed;
  },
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
    passed.push(await runNodeTests([NATIVE_TOOL_TESTS], [], { SPLATPACK_NATIVE: 'tools' }));
    for (const browser of ['firefox', 'webkit']) passed.push(await runInBrowser(browser, SLOW_IN_EVERY_BROWSER));
    return passed.every(Boolean);
  },
};

/** The suites of a round run together. The C++ suites run in the background, beside every round. */
const ROUNDS = [['node'], ['browser'], ['firefox', 'webkit'], ['hosts'], ['package'], ['slow']];

/**
 * Gives a line for the summary.
 * @param {string} name
 * @param {() => Promise<boolean>} [check]
 */
async function runSuite(name, check = suites[name]) {
  console.log(`\n== ${name} tests`);
  const start = performance.now();
  const passed = await check();
  if (!passed) process.exitCode = 1;
  const [seconds, end] = [performance.now() - start, performance.now()].map((ms) => Math.round(ms / 1000));
  return `${name}: ${passed ? 'passed' : 'FAILED'} in ${seconds} s, ending at ${end} s`;
}

const { values, positionals } = parseArgs({ options: { lint: { type: 'boolean' } }, allowPositionals: true });
const chosen = positionals.length > 0 ? positionals : Object.keys(suites).filter((name) => name !== 'slow');
for (const name of chosen)
  if (!(name in suites)) fail(`No suite "${name}". Choose from: ${Object.keys(suites).join(', ')}`);
const isChosen = (/** @type {string} */ name) => chosen.includes(name);
/** @param {string[]} names */
const startSuites = (names) => names.filter(isChosen).map((name) => runSuite(name));
/** @param {string} step */
const startLint = (step) => (values.lint ? [runSuite(step, () => runInBackground(step))] : []);

// Whatever two steps share is installed or configured before either starts.
const needsNativeBuild = ['native', 'package'].some(isChosen);
installDependencies();
toolchain();
if (needsNativeBuild) nativePrefixPath();
if (values.lint) {
  checkStyle();
  writeCompileCommands();
}

// These steps use neither build/wasm nor dist/, so they can start before the package is built.
if (needsNativeBuild) void buildNative();
const background = [...startSuites(['native']), ...startLint('clang-tidy')];
await buildPackage();
// Packing may build the package again.
if (['hosts', 'package', 'slow'].some(isChosen)) installed = installTarball();
background.push(...startSuites(['wasm']), ...startLint('types'));

installDependencies('tests/peers');
const outcomes = [];
for (const round of ROUNDS) outcomes.push(...(await Promise.all(startSuites(round))));
outcomes.push(...(await Promise.all(background)));
console.log(`\n${outcomes.join('\n')}`);
