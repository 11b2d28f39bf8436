// npm test [-- SUITE...]: builds, then runs the named suites, or all of them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildDemo } from './lib/build-demo.js';
import { buildPackage } from './lib/build-package.js';
import { buildTargets } from './lib/cmake.js';
import { installDependencies } from './lib/dependencies.js';
import { fail, root, run } from './lib/shell.js';
import { toolchain } from './lib/toolchain.js';

/**
 * @param {string} folder
 * @param {string[]} flags
 */
function runNodeTests(folder, ...flags) {
  const files = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.test.js') && !file.includes('node_modules'))
    .map((file) => join(folder, file));
  if (files.length > 0) run(process.execPath, ['--test', '--test-reporter=spec', ...flags, ...files.sort()]);
}

/** @type {Record<string, () => void | Promise<void>>} */
const suites = {
  native() {
    const { env } = toolchain();
    run(join(buildTargets('native', ['splatpack_tests']), 'tests/cpp/splatpack_tests'), [], { env });
  },
  wasm: () => run(process.execPath, [join(buildTargets('wasm', ['splatpack_tests']), 'tests/cpp/splatpack_tests.cjs')]),
  node: () => runNodeTests('tests/node'),
  async browser() {
    await buildDemo();
    runNodeTests('tests/browser');
  },
  // One file at a time: npm 10 builds again whenever it packs.
  package: () => runNodeTests('tests/package', '--test-concurrency=1'),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites);
for (const name of chosen)
  if (!(name in suites)) fail(`No suite "${name}". Choose from: ${Object.keys(suites).join(', ')}`);
await buildPackage();
installDependencies('tests/peers');
for (const name of chosen) {
  console.log(`\n== ${name} tests`);
  await suites[name]();
}
