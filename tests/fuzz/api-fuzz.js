// node tests/fuzz/api-fuzz.js [--seconds N] [--seed N] [SPECIMEN...]: fuzzes the parsers that are written in TypeScript,
// and all that lies behind them, for N seconds of CPU time. A finding names its specimen and seed; `--seconds 0` with
// those runs it again.
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { specimens } from '../support/specimens.js';
import { trial } from './trial.js';

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '600' }, seed: { type: 'string' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(specimens);
const firstSeed = Number(values.seed ?? Math.floor(Math.random() * 2 ** 31));

/** The seed and the specimen that are being tried. A thread of its own reports a hang, which would block this one. */
const current = new Uint32Array(new SharedArrayBuffer(8));
new Worker(new URL('./watchdog.js', import.meta.url), { workerData: { current, names } }).unref();

const outcomes = Object.fromEntries(names.map((name) => [name, { runs: 0, loaded: 0, findings: 0, codes: new Set() }]));
let seed = firstSeed;
do {
  for (const [index, name] of names.entries()) {
    current.set([seed, index]);
    const seen = outcomes[name];
    const outcome = await trial(specimens[name], seed++).catch((error) => {
      if (seen.findings++ < 5) console.error(`${name}:`, error);
      process.exitCode = 1;
    });
    seen.runs++;
    if (outcome === 'loaded') seen.loaded++;
    else if (outcome) seen.codes.add(outcome);
  }
} while (process.cpuUsage().user < 1e6 * Number(values.seconds));

console.log(`Seeds ${firstSeed} to ${seed - 1}`);
console.table(Object.entries(outcomes).map(([specimen, seen]) => ({ specimen, ...seen, codes: seen.codes.size })));
