import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { writeSplats } from 'splatpack';
import { dataPath } from '../support/data.js';
import { randomGaussians } from '../support/gaussians.js';
import { seededRandom } from '../support/random.js';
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

/** A PLY of `count` splats at degree 3, made as it is read: random rows, repeated at ever new places. */
export async function* generatedPly(count) {
  const [rows, stride] = [10_000, 62];
  const file = Buffer.from(await writeSplats({ ...randomGaussians(rows, 3), axes: 'RDF' }, { type: 'ply' }));
  const body = new Float32Array(new Uint8Array(file.subarray(-rows * stride * 4)).buffer);
  yield Buffer.from(file.subarray(0, -body.byteLength).toString().replace(`vertex ${rows}`, `vertex ${count}`));
  const random = seededRandom(1);
  for (let done = 0; done < count; done += rows) {
    for (let i = 0; i < 3 * rows; i++) body[Math.floor(i / 3) * stride + (i % 3)] = 100 * random();
    yield new Uint8Array(body.buffer);
  }
}
