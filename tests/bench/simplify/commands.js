// Whole command lines, from a PLY on disk to a PLY on disk.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { peerPath } from '../../peers/index.js';
import { root } from '../../support/data.js';
import { benchPath } from '../measure.js';
import { plyOf } from './scenes.js';

const REPORT_USAGE = `data:text/javascript,import{isMainThread}from'node:worker_threads';
  if(isMainThread)process.on('exit',()=>console.log(JSON.stringify(process.resourceUsage())))`;
const PEER_VERSION = JSON.parse(readFileSync(peerPath('@playcanvas/splat-transform/package.json'), 'utf8')).version;

/** Processor time in seconds, all threads summed. */
function run(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, ...args], {
    encoding: 'utf8',
    // Node would parse these certificates as it starts, and neither program makes a request.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
  });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime } = JSON.parse(stdout.trim().split('\n').at(-1));
  return { seconds: (userCPUTime + systemCPUTime) / 1e6 };
}

/** What `make` gives, which is kept as JSON for later runs. It is for the peer's results alone. */
export async function kept(name, make) {
  const path = benchPath(`simplify/peer-${PEER_VERSION}/${name}.json`);
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(await make()));
  return JSON.parse(readFileSync(path, 'utf8'));
}

export async function runOurs(scene, percent, quality, more = []) {
  const path = benchPath(`simplify/${scene}-${percent}-${quality}.ply`);
  const flags = ['--force', '--quiet', '--simplify', `${percent}%`, '--quality', quality, ...more];
  return { path, ...run(join(root, 'dist/cli/main.js'), 'convert', await plyOf(scene), path, ...flags) };
}

/** `mode` is `decimate` or `decimate-adaptive`. */
export async function runPeer(scene, percent, mode) {
  const name = `${scene}-${percent}-${mode}`;
  const path = benchPath(`simplify/peer-${PEER_VERSION}/${name}.ply`);
  const cli = [peerPath('@playcanvas/splat-transform/bin/cli.mjs'), '--overwrite', '--quiet', '--gpu', 'cpu'];
  const input = await plyOf(scene);
  return { path, ...(await kept(name, () => run(...cli, input, `--${mode}`, `${percent}%`, path))) };
}
