// Each scenario runs in a process of its own, which must also end by itself.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { root } from '../../support/data.js';

function inProcess(scenario) {
  const args = ['--expose-gc', '--input-type=module', '-e', `console.log(JSON.stringify(await (${scenario})()))`];
  return JSON.parse(execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8', timeout: 300_000 }));
}

test('a thousand loads, with aborts and failures and twenty at once, leave memory flat and results unmixed', () => {
  const { outcomes, growth, heaps } = inProcess(async () => {
    const { isDeepStrictEqual } = await import('node:util');
    const { loadSplats, writeSplats } = await import('splatpack');
    const { peakHeapBytes } = await import('./dist/runtime/wasm.js');
    const { randomGaussians } = await import('./tests/support/gaussians.js');
    const { inChunks } = await import('./tests/support/ply.js');
    const files = [];
    for (const [i, type] of ['ply', 'compressed-ply', 'spz', 'sog', 'glb'].entries()) {
      const bytes = await writeSplats(randomGaussians(600 + i, i % 4, i), { type });
      files.push({ bytes, expected: await loadSplats(bytes) });
    }
    const outcomes = {};
    async function loadOne(n) {
      const { bytes, expected } = files[n % files.length];
      const controller = new AbortController();
      const onProgress = () => n % 7 === 0 && controller.abort('aborted');
      const source = inChunks(n % 7 === 1 ? bytes.subarray(0, bytes.length >> 1) : bytes, () => 3000);
      const outcome = await loadSplats(source, { signal: controller.signal, onProgress, worker: n % 11 === 0 }).then(
        (splats) => (isDeepStrictEqual(splats, expected) ? 'right' : 'WRONG'),
        (error) => error.name ?? error,
      );
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    }
    const [used, heaps] = [[], []];
    for (let n = 0; n < 1000; n += 20) {
      await Promise.all(Array.from({ length: 20 }, (_, i) => loadOne(n + i)));
      if (n !== 280 && n !== 980) continue;
      // Buffers are freed some time after the collection that finds them.
      for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(resolve, 20, gc()));
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      used.push(heapUsed + arrayBuffers);
      heaps.push(peakHeapBytes());
    }
    return { outcomes, growth: used[1] - used[0], heaps };
  });
  assert.deepEqual(outcomes, { aborted: 143, AssetError: 143, right: 714 });
  // Keeping the results of the last 700 loads would take about 20 MB, and keeping their windows 200 MB.
  assert.ok(growth < 3e6, `JavaScript's memory grew by ${growth} bytes`);
  assert.ok(
    heaps[1] <= 32 * 2 ** 20 && heaps[1] <= heaps[0] * 1.25,
    `the largest heap went from ${heaps.join(' to ')} bytes`,
  );
});

test('a worker that dies rejects its callers, and the next load starts another', () => {
  const outcomes = inProcess(async () => {
    const { loadSplats, writeSplats } = await import('splatpack');
    const { randomGaussians } = await import('./tests/support/gaussians.js');
    const bytes = await writeSplats(randomGaussians(100), { type: 'ply' });
    const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    const stalled = new ReadableStream({ start: (controller) => controller.enqueue(bytes.subarray(0, 4500)) });
    const onProgress = () => workers[0].terminate();
    const code = await loadSplats(stalled, { worker: true, onProgress }).catch((error) => error.code);
    return [code, (await loadSplats(bytes, { worker: true })).count, workers.length];
  });
  assert.deepEqual(outcomes, ['worker-failed', 100, 2]);
});
