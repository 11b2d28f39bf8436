// The benchmark scene, as others write it. Each is written once into build/bench, and then kept.
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { dataPath } from '../support/data.js';
import { splatTransform } from '../support/splat-transform.js';
import { benchPath } from './measure.js';

/**
 * The path of the benchmark scene, PLAYBOT level 0 (500,000 splats at SH degree 2), as splat-transform writes it to a
 * file with this ending, such as 'compressed.ply'. `options` go to splat-transform.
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
  const path = benchPath('playbot.sog');
  if (!existsSync(path)) {
    const folder = dataPath('splats/playbot/0_0');
    const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`)]));
    writeFileSync(path, zipSync(files, { level: 0 }));
  }
  return path;
}
