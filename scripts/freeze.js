// npm run freeze: records the commit that is checked out as a release, which every later build is tested against.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildPackage } from './lib/build-package.js';
import { fail, root, run } from './lib/shell.js';

/** @param {string[]} args */
const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' }).trim();

const commit = git('rev-parse', '--short=7', 'HEAD');
const folder = `tests/fixtures/releases/${commit}`;
if (existsSync(join(root, folder))) fail(`${folder} exists already.`);
if (git('status', '--porcelain')) fail('A release is named by its commit. Commit or remove your changes first.');
await buildPackage();
run(process.execPath, ['tests/releases/record.js', commit]);
console.log(`Recorded ${folder}. Commit it.`);
