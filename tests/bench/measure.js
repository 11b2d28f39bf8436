import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { root } from '../support/data.js';

/** Where benchmarks keep the files that they generate, and their results. */
export function benchPath(name) {
  const path = join(root, 'build/bench', name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

/**
 * The best time of each contender in milliseconds. They take turns, so that a noisy spell hits them alike, and each
 * starts with the garbage of the others collected.
 */
export async function race(contenders, rounds = 7) {
  const best = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries(contenders)) {
      globalThis.gc?.();
      const start = performance.now();
      await work();
      best[name] = Math.min(best[name] ?? Number.POSITIVE_INFINITY, performance.now() - start);
    }
  }
  return best;
}

/** The sections that this process has reported. They replace those of the same benchmark's last run. */
const sections = [];

/** Begins a group of rows. `conditions` says how they were measured, in the output and in the chart. */
export function section(title, conditions = '') {
  sections.push({ title, conditions, rows: [] });
  console.log(`\n${title}${conditions && `\n${conditions}`}`);
}

export const verdict = (target, isMet) => `(target ${target}: ${isMet ? 'met' : 'MISSED'})`;

/** The verdict on a figure that has a ceiling, if it has one. */
export const atMost = (value, max) => (max === undefined ? '' : ` ${verdict(`at most ${max}`, value <= max)}`);

export function formatValue(value, unit) {
  if (typeof value === 'string') return `(${value})`;
  return `${value.toFixed(Number.isInteger(value) || value >= 100 ? 0 : value < 10 ? 2 : 1)} ${unit}`;
}

/**
 * Prints one row and saves it for the chart. `values` has `splatpack`, its peers and any floor, each a figure of which
 * less is better, or words that say why there is none. Ours is compared with `against`, one of the peers. Its target,
 * if it has one, is to be `target` times as good as that, or to stay within `max`.
 */
export function report(work, values, { unit = 'ms', against, target, max } = {}) {
  const cells = Object.entries(values).map(([name, value]) => `${name} ${formatValue(value, unit)}`);
  const [ours, theirs] = [values.splatpack, values[against]];
  let outcome = '';
  if (ours > 0 && theirs > 0) outcome += ` → ${(theirs / ours).toFixed(2)}× ${against}`;
  if (outcome && target) outcome += ` ${verdict(`${target}×`, theirs / ours >= target)}`;
  if (typeof ours === 'number') outcome += atMost(ours, max);
  console.log(`${work}\n  ${cells.join(', ')}${outcome}`);

  const benchmark = basename(process.argv[1], '.bench.js');
  if (sections.length === 0) sections.push({ title: benchmark, conditions: '', rows: [] });
  sections.at(-1).rows.push({ work, values, unit, against });
  writeFileSync(benchPath(`rows/${benchmark}.json`), JSON.stringify(sections));
}

/** The name of the peer with the smallest figure in a row. */
export const leanestPeer = (values) =>
  Object.keys(values)
    .filter((name) => !name.startsWith('splatpack') && typeof values[name] === 'number')
    .sort((a, b) => values[a] - values[b])[0];
