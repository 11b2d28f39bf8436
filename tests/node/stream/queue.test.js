import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { FetchQueue } from '../../../dist/stream/fetch-queue.js';
import { FileCache } from '../../../dist/stream/file-cache.js';
import { gridIndex, levelsShown, look, mockFiles, Stage } from './rig.js';

/** Mocks timers. `pass(ms)` moves time on in steps, between which promises settle. */
function mockClock(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const clock = {
    now: 0,
    async pass(milliseconds) {
      await nextTask();
      for (const end = clock.now + milliseconds; clock.now < end; await nextTask()) {
        clock.now += 250;
        t.mock.timers.tick(250);
      }
    },
  };
  return clock;
}

test('the wait before each new try doubles, up to half a minute, and after six nothing waits', async (t) => {
  const clock = mockClock(t);
  const tries = [];
  const item = { load: () => Promise.reject(tries.push(clock.now)), failed() {} };
  const queue = new FetchQueue(() => {});
  queue.want([item]);
  await clock.pass(7500);
  assert.equal(queue.busy, true);
  await clock.pass(90_000);
  assert.deepEqual(tries, [0, 250, 750, 1750, 3750, 7750, 15_750, 31_750, 61_750, 91_750]);
  assert.equal(queue.busy, false);
  assert.deepEqual(queue.counts, { loading: 0, queued: 1, failing: 1 });
  queue.forget(item);
});

test('a file that keeps failing is reported once, the next coarser one stands in, and settling tries it again', async (t) => {
  const one = gridIndex({ columns: 1, counts: [400, 200, 100], fileSplats: 400 });
  let down = true;
  const stage = new Stage();
  t.after(() => stage.close());
  const gate = (name) => down && name[0] === '0' && Promise.reject(new Error('Down.'));
  const clock = mockClock(t);
  const host = stage.add(mockFiles(one, gate));
  stage.frame(look([0.5, 0.5, -1], [0.5, 0.5, 0]));
  await host.stream.loaded;
  await clock.pass(5000);
  assert.deepEqual([levelsShown(host, one), host.stream.busy], [[[2]], true]);
  await clock.pass(5000);
  assert.deepEqual([levelsShown(host, one), host.stream.busy], [[[1]], false]);
  await stage.settle();
  down = false;
  await stage.settle();
  assert.deepEqual(levelsShown(host, one), [[0]]);
  assert.deepEqual(host.warnings, [
    { code: 'read-failed', path: '/filenames/0', message: 'In "0_0/meta.json": Down.' },
  ]);
});

test('the cache evicts what has been out of use the longest, and never what is pinned', () => {
  const evicted = [];
  const cache = new FileCache();
  const [a, b, c, huge] = [10, 20, 30, 500].map((bytes) => ({ bytes, pinned: true, evict: () => evicted.push(bytes) }));
  for (const file of [a, b, c, huge]) cache.add(file);
  cache.trim(0);
  assert.deepEqual([evicted, cache.pinnedBytes, cache.cachedBytes], [[], 560, 0]);
  for (const [file, pinned] of [
    [a, false],
    [b, false],
    [a, true],
    [a, false],
    [huge, false],
    [c, false],
  ]) {
    file.pinned = pinned;
    cache.trim(45);
  }
  assert.deepEqual([evicted, cache.pinnedBytes, cache.cachedBytes], [[500, 20], 0, 40]);
});
