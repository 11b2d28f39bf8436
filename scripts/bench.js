// npm run bench [-- NAME...]: runs tests/bench/NAME.bench.js, or all of them, each in a process of its own.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { buildPackage } from './lib/build-package.js';
import { installDependencies } from './lib/dependencies.js';
import { fail, root, run } from './lib/shell.js';

const all = readdirSync(join(root, 'tests/bench')).flatMap((file) => file.match(/^(.*)\.bench\.js$/)?.[1] ?? []);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
for (const name of chosen) if (!all.includes(name)) fail(`No benchmark "${name}". Choose from: ${all.join(', ')}`);
await buildPackage();
installDependencies('tests/peers');
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
for (const name of chosen) run(process.execPath, ['--expose-gc', `tests/bench/${name}.bench.js`]);
run(process.execPath, ['tests/bench/chart.js']);
