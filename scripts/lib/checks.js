// The checks of `npm run lint`, apart from clang-tidy. Each ends this process if it fails.
import { listFiles, run, runTool } from './shell.js';
import { toolchain } from './toolchain.js';

/** Runs Biome and clang-format. With `write`, they mend what they can. */
export function checkStyle({ write = false } = {}) {
  runTool('biome', ['check', write ? '--write' : '--error-on-warnings']);
  const flags = write ? ['-i'] : ['--dry-run', '--Werror'];
  run('clang-format', [...flags, ...listFiles(['*.cpp', '*.hpp'])], { env: toolchain().env });
}

/** The build type-checks js/. This checks the scripts and the demo against what it declares, so it needs a build. */
export function checkTypes() {
  for (const project of listFiles(['*/tsconfig.json'])) runTool('tsc', ['--project', project]);
}
