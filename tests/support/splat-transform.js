import { execFileSync } from 'node:child_process';
import { peerPath } from '../peers/index.js';

/** Runs splat-transform's command line, as in `splatTransform('in.sog', 'out.ply')`. */
export function splatTransform(...args) {
  const cli = peerPath('@playcanvas/splat-transform/bin/cli.mjs');
  return execFileSync(process.execPath, [cli, '--overwrite', '--quiet', ...args], { stdio: 'pipe', encoding: 'utf8' });
}
