// Whole command lines, from a file on disk to a file on disk, beside splat-transform's.
//   node tests/bench/write.bench.js [cli] [sog] [steps] [ply] [--rounds N]
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { unzipSync } from 'fflate';
import { convertSplats, loadSplats, readGaussians, writeSplats } from 'splatpack';
import { dataPath } from '../support/data.js';
import { OURS, run, runNative, THEIRS } from './command-line.js';
import { benchPath, race, report, section } from './measure.js';
import { scenePath } from './scene.js';

const SOG_SPLATS = 8000;

const reportAll = (work, [wasm, native, theirs], unit) =>
  report(
    work,
    { splatpack: wasm, 'splatpack, native': native, ...(theirs && { 'splat-transform': theirs }) },
    { unit, against: theirs ? 'splat-transform' : 'splatpack, native' },
  );

/**
 * The npm package, the native tool and the peer write `input` to a file with this ending, taking turns. With
 * `theirs: null` the peer has no such command. Gives the paths.
 */
function compare(work, input, ending, { ours = [], theirs = [], rounds }) {
  const sides = [
    (path) => run(...OURS, ...ours, input, path),
    (path) => runNative(...ours, input, path),
    ...(theirs ? [(path) => run(...THEIRS, input, ...theirs, path)] : []),
  ];
  const paths = sides.map((_, i) => benchPath(`written-${i}${ending}`));
  const runs = Array.from({ length: rounds }, () => sides.map((side, i) => side(paths[i])));
  const best = (measure) => sides.map((_, i) => Math.min(...runs.map((round) => round[i][measure])));
  reportAll(work, best('wall'), 'ms');
  reportAll(`${work}: processor time`, best('cpu'), 'ms');
  reportAll(`${work}: peak memory`, best('memory'), 'MiB');
  if (theirs)
    reportAll(
      `${work}: the file`,
      paths.map((path) => statSync(path).size / 1000),
      'KB',
    );
  return paths;
}

/** The root mean square error of the SH values. Splats are matched by their nearest centre. */
function shError(source, written) {
  const x = (scene, i) => scene.positions[3 * i];
  const byX = Uint32Array.from({ length: written.count }, (_, i) => i).sort((a, b) => x(written, a) - x(written, b));
  const width = source.sh.length / source.count;
  let squares = 0;
  for (let i = 0; i < source.count; i++) {
    let at = 0;
    for (let step = 1 << 24; step > 0; step >>= 1) if (x(written, byX[at + step]) < x(source, i) - 1e-4) at += step;
    let [nearest, min] = [0, Number.POSITIVE_INFINITY];
    for (; x(written, byX[at]) < x(source, i) + 1e-4; at++) {
      const distance = Math.hypot(
        ...[0, 1, 2].map((c) => written.positions[3 * byX[at] + c] - source.positions[3 * i + c]),
      );
      if (distance < min) [nearest, min] = [byX[at], distance];
    }
    for (let k = 0; k < width; k++) squares += (source.sh[width * i + k] - written.sh[width * nearest + k]) ** 2;
  }
  return Math.sqrt(squares / source.sh.length);
}

/**
 * A real capture that has never been through a palette, which a writer could otherwise just find again. With all of
 * its 8,192 splats, both writers would give each splat an entry of its own, and have nothing to cluster.
 */
async function writeCapture(path) {
  const whole = await readGaussians(dataPath('splats/yashica/yashica-t4-top8192.ply'));
  const heights = whole.positions.filter((_, i) => i % 3 === 1).sort();
  const crop = { min: [-Infinity, -Infinity, -Infinity], max: [Infinity, heights[SOG_SPLATS - 1], Infinity] };
  writeFileSync(path, await writeSplats(whole, { type: 'ply', crop }));
  return readGaussians(path);
}

async function compareSog(rounds) {
  const input = benchPath('sog-source.ply');
  const scene = await writeCapture(input);
  section(
    'Writing SOG, with the peer on the CPU',
    `A capture of ${scene.count.toLocaleString('en')} splats at SH degree ${scene.shDegree}, best of ${rounds}. splat-transform ` +
      "has --gpu cpu, where by default it would cluster on a GPU. Ours has --format-version 3, which is the peer's default.",
  );
  const paths = compare('PLY to SOG', input, '.sog', { ours: ['--format-version', '3'], rounds });
  const errors = await Promise.all(paths.map(async (path) => 1000 * shError(scene, await readGaussians(path))));
  reportAll('PLY to SOG: RMS error of SH', errors, 'thousandths');
  const entries = paths.map((path) => JSON.parse(Buffer.from(unzipSync(readFileSync(path))['meta.json'])).shN.count);
  console.log(`  Palette entries: ${entries.join(' against ')}`);
}

/** Reads a conversion to its end, and keeps nothing. */
async function drain(source, options) {
  for await (const _ of convertSplats(source, options));
}

async function comparePlyWithLoad(rounds) {
  section(
    'PLY to PLY',
    `From bytes in memory to chunks that are not kept, beside loadSplats of the same bytes. Best of ${rounds}.`,
  );
  const bytes = readFileSync(scenePath('ply'));
  const times = await race(
    { splatpack: () => drain(bytes, { type: 'ply' }), 'a load': () => loadSplats(bytes) },
    rounds,
  );
  report('PLY to PLY', times, { against: 'a load', target: 0.5 });
}

const { values, positionals } = parseArgs({ options: { rounds: { type: 'string' } }, allowPositionals: true });
const parts = positionals.length > 0 ? positionals : ['cli', 'sog', 'steps', 'ply'];
if (parts.includes('cli')) {
  const rounds = Number(values.rounds ?? 5);
  section('Writing', `Whole command lines, disk to disk, best of ${rounds}. splat-transform has --gpu cpu.`);
  compare('PLY to compressed PLY', scenePath('ply'), '.compressed.ply', { rounds });
  compare('PLY to SPZ', scenePath('ply'), '.spz', { rounds });
}
if (parts.includes('sog')) await compareSog(Number(values.rounds ?? 3));
if (parts.includes('steps')) {
  const rounds = Number(values.rounds ?? 3);
  section('Simplifying and making levels', `Whole command lines, best of ${rounds}. splat-transform has --gpu cpu.`);
  const quarter = { ours: ['--simplify', '25%'], theirs: ['--decimate', '25%'], rounds };
  compare('PLY to a PLY of a quarter', scenePath('ply'), '.ply', quarter);
  compare('PLY to levels', scenePath('ply'), '/lod-meta.json', { ours: ['--levels', 'auto'], theirs: null, rounds });
}
if (parts.includes('ply')) await comparePlyWithLoad(Number(values.rounds ?? 9));
