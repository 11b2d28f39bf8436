import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { zipSync } from 'fflate';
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

/** The scene comes as a SOG's files already, and writing it again would take splat-transform hours without a GPU. */
export function sogPath() {
  const folder = dataPath('splats/playbot/0_0');
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`)]));
  writeFileSync(benchPath('playbot.sog'), zipSync(files, { level: 0 }));
  return benchPath('playbot.sog');
}
