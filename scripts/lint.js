// npm run lint [-- FILE.cpp...]: checks everything; named files narrow clang-tidy, the slow part.
// npm run format: rewrites what the formatters can mend.
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/build-package.js';
import { checkStyle, checkTypes } from './lib/checks.js';
import { installDependencies } from './lib/dependencies.js';
import { listFiles } from './lib/shell.js';
import { tidy, writeCompileCommands } from './lib/tidy.js';

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
installDependencies();
checkStyle(values);
if (!values.write) {
  await buildPackage();
  checkTypes();
  writeCompileCommands();
  await tidy(positionals.length > 0 ? positionals : listFiles(['*.cpp']));
}
