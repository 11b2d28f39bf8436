import { existsSync, renameSync } from 'node:fs';
import { dataPath } from '../support/data.js';
import { splatTransform } from '../support/splat-transform.js';
import { benchPath } from './measure.js';

/**
 * The path of the benchmark scene, PLAYBOT level 0 (500,000 splats at SH degree 2), as splat-transform writes it to a
 * file with this ending, such as 'compressed.ply'. `options` go to splat-transform. Written once, then kept.
 */
export function scenePath(ending, ...options) {
  const path = benchPath(`playbot.${ending}`);
  if (!existsSync(path)) {
    const source = ending === 'ply' ? dataPath('splats/playbot/0_0/meta.json') : scenePath('ply');
    splatTransform(...options, source, benchPath(`unfinished.${ending}`));
    renameSync(benchPath(`unfinished.${ending}`), path);
  }
  return path;
}
