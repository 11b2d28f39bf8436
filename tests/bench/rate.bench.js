// Rate control beside splat-transform: the bytes of each side's SOG files, and their dB against the input.
//   node tests/bench/rate.bench.js [SCENE | FILE]... [--seconds N] [--only splatpack | splat-transform] [--resume JSON]
//   node tests/bench/rate.bench.js --report JSON
// It writes results.json, report.md and chart.svg in build/bench/rate, and updates them after every run. `--seconds`
// stops it after that time. `--resume` keeps the runs that a results.json has, and `--report` measures nothing.
// SPLATPACK_PLACES is the folder of the scenes that rate/scenes.js names. Without a GPU, splat-transform takes hours
// over an SH palette, so its runs on scenes with SH are left out.
import { setMaxListeners } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { benchPath, report, section } from './measure.js';
import { chartOf } from './rate/chart.js';
import { findGpu, SceneCommands } from './rate/commands.js';
import { reportOf } from './rate/report.js';
import { betterDecimation, MIN_PSNRS, MODES, PEER, PERCENTS, RUN } from './rate/results.js';
import { SCENES, sceneNamed } from './rate/scenes.js';

const options = Object.fromEntries(['seconds', 'only', 'resume', 'report'].map((name) => [name, { type: 'string' }]));
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const saved = values.report ?? values.resume;
const results = saved ? JSON.parse(readFileSync(saved, 'utf8')) : { scenes: {} };

function save() {
  writeFileSync(benchPath('rate/results.json'), `${JSON.stringify(results, null, 1)}\n`);
  writeFileSync(benchPath('rate/report.md'), reportOf(results));
  writeFileSync(benchPath('rate/chart.svg'), chartOf(results));
}

const waiting = [];
let freeCores = availableParallelism();

async function onFreeCore(work) {
  if (--freeCores < 0) await new Promise((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    freeCores++;
    waiting.shift()?.();
  }
}

const signal = values.seconds ? AbortSignal.timeout(1000 * Number(values.seconds)) : undefined;
if (signal) setMaxListeners(0, signal);

function log(...words) {
  console.log(`${process.uptime().toFixed(0).padStart(4)} s`, ...words);
}

const reasonOf = (error) =>
  signal?.aborted
    ? 'The time ran out.'
    : (error.stderr?.trim() || error.message).split('\n').slice(-3).join(' ').slice(0, 300);

async function measureScene(scene, gpu) {
  const commands = new SceneCommands(scene, gpu, signal);
  const input = await onFreeCore(() => commands.prepare());
  const runs = results.scenes[scene.name]?.runs ?? {};
  results.scenes[scene.name] = { ...input, isHeldOut: scene.isHeldOut, runs };

  /** A run that fails is saved with its error, and the others go on. */
  async function measure(name, work) {
    const isWanted = name.startsWith(values.only ?? '') && (gpu || input.shDegree === 0 || !name.startsWith(PEER));
    if (!isWanted || (runs[name] && !runs[name].error)) return;
    runs[name] = await onFreeCore(() => work(name)).catch((error) => ({ error: reasonOf(error) }));
    const { bytes, far, close, error } = runs[name];
    log(
      `${scene.name}, ${name}:`,
      error ?? (bytes ? `${bytes} bytes, ${far.toFixed(1)} and ${close.toFixed(1)} dB` : 'done'),
    );
    save();
  }

  async function measureAtPeersBytes(percent) {
    await Promise.all(
      MODES.map((mode) => measure(RUN.decimated(mode, percent), (name) => commands.decimate(name, mode, percent))),
    );
    const maxBytes = betterDecimation(runs, percent)?.bytes;
    if (maxBytes) await measure(RUN.maxBytes(percent), (name) => commands.encode(name, { maxBytes }));
  }

  await Promise.all([
    ...PERCENTS.map(measureAtPeersBytes),
    measure(RUN.full, (name) => commands.encodeWithPeer(name)),
    measure(RUN.plain, (name) => commands.encode(name, {})),
    measure(RUN.simplified, (name) => commands.simplify(name)),
    ...MIN_PSNRS.map((minPsnr) => measure(RUN.minPsnr(minPsnr), (name) => commands.encode(name, { minPsnr }))),
  ]);
}

async function measureAll() {
  const gpu = await findGpu();
  results.machine = `${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${gpu ?? 'no GPU'}`;
  log(results.machine);
  const scenes = (positionals.length > 0 ? positionals : Object.keys(SCENES)).map(sceneNamed);
  await Promise.all(
    scenes.map((scene) =>
      measureScene(scene, gpu).catch((error) => log(`${scene.name} is left out: ${reasonOf(error)}`)),
    ),
  );
  const order = scenes.map(({ name }) => name);
  results.scenes = Object.fromEntries(
    Object.entries(results.scenes).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b)),
  );
}

if (!values.report) await measureAll();
save();
section('Rate control', `A SOG with minPsnr: 40, beside ${PEER}'s SOG of every splat.`);
for (const [name, { runs }] of Object.entries(results.scenes)) {
  const [ours, theirs] = [runs[RUN.minPsnr(40)]?.bytes, runs[RUN.full]?.bytes];
  if (ours && theirs) report(name, { splatpack: ours / 1e6, [PEER]: theirs / 1e6 }, { unit: 'MB', against: PEER });
}
console.log(`\n${reportOf(results)}`);
