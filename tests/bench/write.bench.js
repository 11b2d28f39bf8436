// Whole command lines, from a file on disk to a file on disk, beside splat-transform's.
// Arguments choose among the parts: cli, sog and, only when named, sog-noisy. The peer takes minutes over each SOG.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { readGaussians, writeSplats } from 'splatpack';
import { peerPath } from '../peers/index.js';
import { dataPath, root } from '../support/data.js';
import { seededRandom } from '../support/random.js';
import { benchPath, report } from './measure.js';
import { scenePath } from './scene.js';

const OURS = [join(root, 'dist/cli/main.js'), 'convert', '--force', '--quiet'];
const THEIRS = [peerPath('@playcanvas/splat-transform/bin/cli.mjs'), '--overwrite', '--quiet', '--gpu', 'cpu'];
const REPORT_USAGE = `data:text/javascript,import{isMainThread}from'node:worker_threads';
  if(isMainThread)process.on('exit',()=>console.log(JSON.stringify(process.resourceUsage())))`;

/** Wall and processor time in milliseconds, and peak memory in MiB. */
function run(...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, ...args], {
    encoding: 'utf8',
    // Node would parse these certificates as it starts, and neither program makes a request.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
  });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stdout.trim().split('\n').at(-1));
  return { wall: performance.now() - start, cpu: (userCPUTime + systemCPUTime) / 1000, memory: maxRSS / 1024 };
}

/** Both write `input` to a file with this ending, taking turns. Gives the paths. */
function compare(work, input, ending, { target, ours = [], rounds = 5, theirRounds = rounds }) {
  const paths = ['ours', 'theirs'].map((whose) => benchPath(`${whose}.${ending}`));
  const runs = [[], []];
  for (let round = 0; round < rounds; round++) {
    runs[0].push(run(...OURS, ...ours, input, paths[0]));
    if (round < theirRounds) runs[1].push(run(...THEIRS, input, paths[1]));
  }
  const best = (measure) => runs.map((all) => Math.min(...all.map((one) => one[measure])));
  const [wall, cpu, memory] = ['wall', 'cpu', 'memory'].map(best);
  report(work, { splatpack: wall[0], 'splat-transform': wall[1] }, { against: 'splat-transform', target });
  console.log(`  processor time ${cpu.map(Math.round).join(' against ')} ms → ${(cpu[1] / cpu[0]).toFixed(1)}×`);
  console.log(`  peak memory ${memory.map(Math.round).join(' against ')} MiB`);
  console.log(`  bytes ${paths.map((path) => statSync(path).size).join(' against ')}`);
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
    let [nearest, least] = [0, Number.POSITIVE_INFINITY];
    for (; x(written, byX[at]) < x(source, i) + 1e-4; at++) {
      const distance = Math.hypot(
        ...[0, 1, 2].map((c) => written.positions[3 * byX[at] + c] - source.positions[3 * i + c]),
      );
      if (distance < least) [nearest, least] = [byX[at], distance];
    }
    for (let k = 0; k < width; k++) squares += (source.sh[width * i + k] - written.sh[width * nearest + k]) ** 2;
  }
  return Math.sqrt(squares / source.sh.length);
}

async function compareSog(work, scene) {
  const input = benchPath('sog-source.ply');
  writeFileSync(input, await writeSplats(scene, { type: 'ply' }));
  const paths = compare(work, input, 'sog', { target: 20, ours: ['--format-version', '3'], theirRounds: 1 });
  const entries = paths.map((path) => JSON.parse(Buffer.from(unzipSync(readFileSync(path))['meta.json'])).shN.count);
  const errors = await Promise.all(paths.map(async (path) => shError(scene, await readGaussians(path))));
  const ratios = [statSync(paths[0]).size / statSync(paths[1]).size, errors[0] / errors[1]];
  console.log(
    `  palette entries ${entries.join(' against ')}; SH error ${errors.map((e) => e.toPrecision(3)).join(' against ')}`,
  );
  console.log(
    `  ${ratios[0].toFixed(3)}× the bytes, ${ratios[1].toFixed(3)}× the error (target 1.1×: ${Math.max(...ratios) <= 1.1 ? 'met' : 'MISSED'})`,
  );
}

const parts = process.argv.length > 2 ? process.argv.slice(2) : ['cli', 'sog'];
if (parts.includes('cli')) {
  compare('Command line, PLY to compressed PLY', scenePath('ply'), 'compressed.ply', { target: 4 });
  compare('Command line, PLY to SPZ', scenePath('ply'), 'spz', { target: 3 });
}
const smallScene = () => readGaussians(dataPath('splats/playbot/3_0/meta.json'));
if (parts.includes('sog')) await compareSog('Writing SOG, 31,000 splats', await smallScene());
if (parts.includes('sog-noisy')) {
  // That scene has been through a palette already. With noise, no two splats are alike, as in a fresh capture.
  const [scene, random] = [await smallScene(), seededRandom(1)];
  const sh = scene.sh.map((value) => value + 0.05 * (random() - 0.5));
  await compareSog('Writing SOG, 31,000 splats with noisy SH', { ...scene, sh });
}
