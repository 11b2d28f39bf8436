// Loads that meet trouble: a failing request, a listener that throws, a file that is far from zero.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadSplats, writeSplats } from 'splatpack';
import { centresOf } from '../../../dist/splat/layouts.js';
import { randomGaussians } from '../../support/gaussians.js';
import { FRONT, open, pause, row } from './rig.js';

const ADDRESS = 'https://splats.invalid/scene.ply';
const plyOf = (gaussians) => writeSplats(gaussians, { type: 'ply', axes: 'RUB' });

/** A server that has one file, and answers 503 as often as `failures` says. */
function serverOf(bytes) {
  const server = { bytes, failures: 0, requests: 0 };
  server.fetch = async () => {
    server.requests++;
    return server.failures-- > 0 ? new Response(null, { status: 503 }) : new Response(server.bytes);
  };
  return server;
}

test('a request that fails while a lost context is restored is made again', async (t) => {
  const errors = [];
  const { scheduler, renderer, drawn } = open(t, { onError: (error) => errors.push(error) });
  const server = serverOf(await plyOf(row(3)));
  await renderer.add(ADDRESS, { fetch: server.fetch }).loaded;
  server.failures = 1;
  scheduler.recover();
  await renderer.add(ADDRESS, { fetch: server.fetch }).loaded;
  assert.equal(server.requests, 3, 'the second placement has waited for the second try');
  await scheduler.settle(FRONT);
  assert.deepEqual([drawn(), errors], [[2, 2, 1, 1, 0, 0], []]);
});

test('a scene that could not be restored is reported, and comes back with a new add', async (t) => {
  const errors = [];
  const { scheduler, renderer, drawn } = open(t, { onError: (error) => errors.push(error.code) });
  const server = serverOf(await plyOf(row(2)));
  await renderer.add(ADDRESS, { fetch: server.fetch }).loaded;
  server.failures = Number.POSITIVE_INFINITY;
  const { setTimeout: wait } = globalThis;
  const hurried = t.mock.method(globalThis, 'setTimeout', (work, ms) => wait(work, ms % 250 === 0 ? ms / 250 : ms));
  scheduler.recover();
  await scheduler.settle(FRONT);
  hurried.mock.restore();
  assert.deepEqual([drawn(), errors, server.requests], [[], ['read-failed'], 7]);
  server.failures = 0;
  await renderer.add(ADDRESS, { fetch: server.fetch }).loaded;
  await scheduler.settle(FRONT);
  assert.deepEqual(drawn(), [1, 1, 0, 0]);
});

test('a file that has changed since its context was lost can be added again', async (t) => {
  const errors = [];
  const { scheduler, renderer, drawn } = open(t, { onError: (error) => errors.push(error.code) });
  const server = serverOf(await plyOf(row(2)));
  await renderer.add(ADDRESS, { fetch: server.fetch }).loaded;
  server.bytes = await plyOf(row(3));
  scheduler.recover();
  while (errors.length === 0) await pause();
  await renderer.add(ADDRESS, { fetch: server.fetch }).loaded;
  await scheduler.settle(FRONT);
  assert.deepEqual([drawn(), errors], [[2, 1, 0], ['invalid-data']]);
});

for (const listener of ['onProgress', 'onWarning']) {
  test(`an ${listener} that throws fails its own placement, and no other of the file`, async (t) => {
    const { scheduler, renderer, drawn } = open(t);
    // The bytes behind the splats bring a warning.
    const file = new Blob([await plyOf(row(2)), 'more']);
    const fault = new Error('A fault of the page.');
    const throwing = () => {
      throw fault;
    };
    const [faulty, sound] = [renderer.add(file, { [listener]: throwing }), renderer.add(file)];
    await Promise.all([assert.rejects(faulty.loaded, fault), sound.loaded]);
    await scheduler.settle(FRONT);
    assert.deepEqual([renderer.placements, drawn()], [[sound], [1, 0]]);
  });
}

/** Small splats within a few metres of `x`, on a grid that floats hold exactly as far as 4e6. */
function patchAt(x, count) {
  const gaussians = row(count);
  gaussians.positions = gaussians.positions.map((_, i) => (i % 3 === 0 ? x + ((i / 3) % 9) / 4 : ((i * 7) % 64) / 61));
  gaussians.scales.fill(0.01);
  return gaussians;
}

for (const x of [5000, 4e6]) {
  test(`tight holds a file at x = ${x} as finely as one at zero, from any source`, async (t) => {
    const gaussians = patchAt(x, 40_000);
    const bytes = await plyOf(gaussians);
    for (const source of [bytes, new Response(bytes)]) {
      const { scheduler, renderer } = open(t, { dataFormat: 'tight' });
      await renderer.add(source).loaded;
      const centreAt = centresOf('tight', scheduler.update().transformA.data);
      const [{ origin }] = scheduler.world.instances;
      const errorOf = (value, i) => Math.abs(origin[i % 3] + centreAt(Math.floor(i / 3))[i % 3] - value);
      const worst = gaussians.positions.reduce((max, value, i) => Math.max(max, errorOf(value, i)), 0);
      // Half a step of Y, two metres from the origin.
      assert.ok(worst <= 2 ** -17, `${worst}`);
      assert.equal(renderer.stats.bytes.sources, 0);
    }
  });
}

test('near zero, the renderer gives tight the words that loadSplats does', async (t) => {
  const bytes = await plyOf(randomGaussians(3000));
  const { scheduler, renderer } = open(t, { dataFormat: 'tight' });
  await renderer.add(bytes).loaded;
  const { transformA } = await loadSplats(bytes, { format: 'tight' });
  assert.deepEqual(scheduler.update().transformA.data.subarray(0, transformA.length), transformA);
});
