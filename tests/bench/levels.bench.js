// Making a streamed SOG's levels from a generated stream of SH degree 3, each run in a process of its own.
//   node tests/bench/levels.bench.js [--millions 3,30]
// On Linux, the first is repeated with worker: false, held to one core. The larger run needs 15 GB in the temporary folder.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { writeStreamedSog } from 'splatpack';
import { generatedPly } from './generated.js';
import { report, section } from './measure.js';

async function makeLevels(count, worker) {
  const start = performance.now();
  for await (const _ of writeStreamedSog([generatedPly(count)], { levels: 'auto', worker }));
  return { seconds: (performance.now() - start) / 1000, peak: process.resourceUsage().maxRSS / 1024 };
}

function inProcess(count, isOnOneCore) {
  const line = [process.execPath, fileURLToPath(import.meta.url), '--job', JSON.stringify([count, !isOnOneCore])];
  const [program, ...args] = isOnOneCore ? ['taskset', '--cpu-list', '0', ...line] : line;
  return JSON.parse(execFileSync(program, args));
}

const { values } = parseArgs({ options: { job: { type: 'string' }, millions: { type: 'string', default: '3,30' } } });
if (values.job) {
  console.log(JSON.stringify(await makeLevels(...JSON.parse(values.job))));
} else {
  section('Making levels', `Wall time on ${availableParallelism()} cores, the generator's included; one run each.`);
  for (const [i, millions] of values.millions.split(',').entries()) {
    const { seconds, peak } = inProcess(millions * 1e6);
    const onOne = i === 0 && process.platform === 'linux' && { 'one core': inProcess(millions * 1e6, true).seconds };
    report(`${millions} million`, { splatpack: seconds, ...onOne }, { unit: 's', against: 'one core', target: 1.7 });
    report(`${millions} million: peak memory`, { splatpack: peak }, { unit: 'MiB', max: 1536 });
  }
}
