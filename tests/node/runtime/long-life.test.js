// Each scenario runs in a process of its own, which must also end by itself.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

function inProcess(scenario) {
  const file = fileURLToPath(new URL('long-life-scenarios.js', import.meta.url));
  return JSON.parse(
    execFileSync(process.execPath, ['--expose-gc', file, scenario], { encoding: 'utf8', timeout: 300_000 }),
  );
}

test('a thousand loads, with aborts and failures and twenty at once, leave memory flat and results unmixed', () => {
  const { outcomes, early, late, holdingOpen } = inProcess('thousandLoads');
  assert.deepEqual(outcomes, { aborted: 143, AssetError: 143, right: 714 });
  // Keeping the results of the last 700 loads would take about 20 MB, and keeping their windows 200 MB.
  assert.ok(late.bytes - early.bytes < 3e6, `JavaScript's memory went from ${early.bytes} to ${late.bytes} bytes`);
  assert.ok(
    late.heap <= Math.min(32 << 20, early.heap * 1.25),
    `the largest heap went from ${early.heap} to ${late.heap}`,
  );
  assert.deepEqual([early.openFiles, late.openFiles, holdingOpen], [0, 0, []]);
});

test('a worker that dies rejects all of its callers and no others, and the next load starts another', () => {
  const { shared, sliceWorker } = inProcess('dyingWorkers');
  // Eight loads share four workers.
  assert.deepEqual(shared.sort(), [...Array(6).fill('loaded'), 'worker-failed', 'worker-failed']);
  assert.deepEqual(sliceWorker, ['worker-failed', 'loaded']);
});

test('a level of many files has few of them open at once, and an abort closes those that were opening', () => {
  const { maxOpen, aborted, openFiles } = inProcess('manyFiles');
  assert.ok(
    maxOpen.every((count) => count > 0 && count <= 24),
    `${maxOpen} were open`,
  );
  assert.deepEqual([aborted, openFiles], ['AbortError', 0]);
});

test('a finished conversion lets go of its source, though its signal lives on', () => {
  assert.deepEqual(inProcess('conversions'), { kept: 0, aborted: false });
});
