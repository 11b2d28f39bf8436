// npm run lint [-- FILE.cpp...]: checks everything; named files narrow clang-tidy, the slow part.
// npm run format: rewrites what the formatters can mend.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/build-package.js';
import { installDependencies } from './lib/dependencies.js';
import { fail, root, run, runTool } from './lib/shell.js';
import { tidy } from './lib/tidy.js';
import { toolchain } from './lib/toolchain.js';

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
installDependencies();
const { env } = toolchain();

/** @param {string[]} patterns */
function listFiles(patterns) {
  const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', ...patterns], { cwd: root });
  return String(listed)
    .split('\n')
    .filter((file) => file && existsSync(join(root, file)));
}

const cpp = listFiles(['*.cpp', '*.hpp']);
runTool('biome', ['check', values.write ? '--write' : '--error-on-warnings']);
run('clang-format', [...(values.write ? ['-i'] : ['--dry-run', '--Werror']), ...cpp], { env });
if (!values.write) {
  // The build type-checks js/. The scripts and the demo are checked against what it declares.
  await buildPackage();
  for (const project of listFiles(['*/tsconfig.json'])) runTool('tsc', ['--project', project]);
  const sources = positionals.length > 0 ? positionals : cpp.filter((file) => file.endsWith('.cpp'));
  const complaints = await tidy(sources.map((file) => resolve(root, file)));
  if (complaints.length > 0) fail(complaints.join('\n'));
}
