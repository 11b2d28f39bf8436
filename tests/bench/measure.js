import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/data.js';

/** Where benchmarks keep the files that they generate, and their results. */
export function benchPath(name) {
  mkdirSync(join(root, 'build/bench'), { recursive: true });
  return join(root, 'build/bench', name);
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

/**
 * Prints one row and saves it for the chart. `times` has `splatpack`, its peers and any floor, in milliseconds.
 * The target is to be `target` times as fast as `against`, one of the peers.
 */
export function report(work, times, { against, target } = {}) {
  const ratio = against && times[against] / times.splatpack;
  const cells = Object.entries(times).map(([name, ms]) => `${name} ${ms.toFixed(ms < 100 ? 1 : 0)} ms`);
  const goal = target ? ` (target ${target}×: ${ratio >= target ? 'met' : 'MISSED'})` : '';
  console.log(`${work}\n  ${cells.join(', ')}${against ? ` → ${ratio.toFixed(2)}× ${against}${goal}` : ''}`);
  writeFileSync(benchPath(`${work.replace(/\W+/g, '-')}.row.json`), JSON.stringify({ work, times, against, target }));
}
