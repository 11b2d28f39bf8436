// Whole command lines, from a PLY on disk to a PLY on disk.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { peerPath } from '../../peers/index.js';
import { OURS, run, THEIRS } from '../command-line.js';
import { benchPath } from '../measure.js';
import { plyOf } from './scenes.js';

const PEER_VERSION = JSON.parse(readFileSync(peerPath('@playcanvas/splat-transform/package.json'), 'utf8')).version;

/** Processor time, all threads summed. */
const timed = (...args) => ({ seconds: run(...args).cpu / 1000 });

/** What `make` gives, which is kept as JSON for later runs. It is for the peer's results alone. */
export async function kept(name, make) {
  const path = benchPath(`simplify/peer-${PEER_VERSION}/${name}.json`);
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(await make()));
  return JSON.parse(readFileSync(path, 'utf8'));
}

export async function runOurs(scene, percent, quality, more = []) {
  const path = benchPath(`simplify/${scene}-${percent}-${quality}.ply`);
  const flags = ['--simplify', `${percent}%`, '--quality', quality, ...more];
  return { path, ...timed(...OURS, await plyOf(scene), path, ...flags) };
}

/** `mode` is `decimate` or `decimate-adaptive`. */
export async function runPeer(scene, percent, mode) {
  const name = `${scene}-${percent}-${mode}`;
  const path = benchPath(`simplify/peer-${PEER_VERSION}/${name}.ply`);
  const input = await plyOf(scene);
  return { path, ...(await kept(name, () => timed(...THEIRS, input, `--${mode}`, `${percent}%`, path))) };
}
