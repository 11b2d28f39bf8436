// npm run fuzz [-- --seconds N] [TARGET...]: runs libFuzzer on each C++ parser, under ASan and UBSan. Findings and the
// growing corpus stay in build/fuzz. The target `api` reaches the parsers that are TypeScript, through the public API.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/build-package.js';
import { buildTargets } from './lib/cmake.js';
import { generateDemoAssets } from './lib/demo-assets.js';
import { fail, root, run } from './lib/shell.js';
import { toolchain } from './lib/toolchain.js';

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '600' } },
  allowPositionals: true,
});
await buildPackage();
await generateDemoAssets();
/** @type {{ seeds: Record<string, () => Uint8Array[] | Promise<Uint8Array[]>> }} */
const { seeds } = await import(pathToFileURL(join(root, 'tests/fuzz/seeds.js')).href);

/** @param {string} name */
async function runLibFuzzer(name) {
  const folder = buildTargets('fuzz', [`${name}_fuzz`]);
  const corpus = join(folder, 'corpus', name);
  mkdirSync(corpus, { recursive: true });
  for (const [i, bytes] of (await seeds[name]()).entries()) writeFileSync(join(corpus, `seed-${i}`), bytes);
  const options = [
    `-max_total_time=${values.seconds}`,
    '-timeout=20',
    '-print_final_stats=1',
    `-artifact_prefix=${folder}/${name}-`,
  ];
  run(join(folder, `tests/fuzz/${name}_fuzz`), [...options, corpus], { env: toolchain().env });
}

const targets = [...Object.keys(seeds), 'api'];
for (const name of positionals.length > 0 ? positionals : targets) {
  if (!targets.includes(name)) fail(`No fuzz target "${name}". Choose from: ${targets.join(', ')}`);
  if (name === 'api') run(process.execPath, ['tests/fuzz/api-fuzz.js', '--seconds', values.seconds]);
  else await runLibFuzzer(name);
}
