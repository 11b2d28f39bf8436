// The renderer's memory under a stream of many small files, each of which is shown whole.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeSplats } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import { FRONT, open, row } from './rig.js';

/** The most splats of a file. Splat `i` of file `n` has `n * MAX_COUNT + i` as its x, which a float holds exactly. */
const MAX_COUNT = 16_000;
const PAGE_BYTES = 2 ** 22;

function fileOf(number, count, paletteEntries) {
  const centres = new Float32Array(4 * count);
  for (let i = 0; i < count; i++) centres[4 * i] = number * MAX_COUNT + i;
  const words = () => new Uint32Array(count);
  const part = { first: 0, count, color: words(), transformA: new Uint32Array(centres.buffer), transformB: words() };
  const header = { format: 'compact', count, origin: [0, 0, 0], axes: 'RUB', antialiased: false, colorSpace: 'srgb' };
  if (!paletteEntries)
    return { ...header, shDegree: 0, shKind: 'layout', parts: [{ ...part, sh: null }], palette: null };
  const palette = { entries: paletteEntries, labelMask: 0xffff, words: new Uint32Array(13 * paletteEntries) };
  return { ...header, shDegree: 3, shKind: 'labels', parts: [{ ...part, sh: words() }], palette };
}

for (const [kind, paletteEntries, groups] of [
  ['without SH', 0, 1],
  ['with palettes', 256, 3],
]) {
  test(`small files ${kind} share planes, and memory follows what is held`, async (t) => {
    const { backend, scheduler, renderer, drawn } = open(t, {}, 2 ** 22);
    await renderer.add(await encodeSplats(row(0))).loaded;
    const [host] = scheduler.registry.placers;
    const random = seededRandom(1);
    let [shown, files] = [[], 0];
    const total = (figure) => shown.reduce((sum, range) => sum + figure(range), 0);

    function fillUpTo(budget) {
      while (total(({ count }) => count) + MAX_COUNT <= budget) {
        const count = 2000 + Math.floor(random() * (MAX_COUNT - 2000));
        const set = scheduler.stage.upload(fileOf(files, count, paletteEntries));
        shown.push({ set, first: 0, count, number: files++ });
      }
    }
    function drop(share) {
      const dropped = shown.filter(() => random() < share);
      shown = shown.filter((range) => !dropped.includes(range));
      for (const { set } of dropped) set.release();
    }
    async function expectAtRest(when) {
      void host.show(shown);
      await scheduler.settle(FRONT);
      const expected = shown.flatMap(({ number, count }) =>
        Array.from({ length: count }, (_, i) => number * MAX_COUNT + i),
      );
      assert.deepEqual(Float32Array.from(drawn()).sort(), Float32Array.from(expected), when);
      const { slots, bytes } = renderer.stats;
      assert.ok(slots <= 1.25 * expected.length + 2048, `${when}: ${slots} slots for ${expected.length} splats`);
      assert.ok(bytes.order <= 4 * slots + 16, `${when}: an order of ${bytes.order} bytes`);
      return { pooled: bytes.sources + bytes.sh, held: total(({ set }) => set.bytes) };
    }

    fillUpTo(700_000);
    const loaded = await expectAtRest('once loaded');
    assert.ok(loaded.pooled < 1.05 * loaded.held + groups * PAGE_BYTES, `${loaded.pooled} for ${loaded.held}`);
    // Each plane costs a wait for the GPU on WebGL2. Without sharing there would be three or five for each file.
    assert.ok(backend.created < 0.7 * files, `${backend.created} planes for ${files} files`);

    const exchange = async () => {
      drop(0.1);
      fillUpTo(700_000);
      await host.show(shown);
      scheduler.frame(scheduler.viewpoint(FRONT));
    };
    const before = { files, planes: backend.created };
    for (let step = 0; step < 15; step++) await exchange();
    const planes = backend.created - before.planes;
    assert.ok(planes < 0.4 * (files - before.files), `${planes} planes for ${files - before.files} more files`);

    drop(1);
    fillUpTo(700_000);
    await expectAtRest('after every file was replaced at once');

    drop(0.8);
    const { pooled, held } = await expectAtRest('with a fifth of the files');
    assert.ok(pooled < 2 * held + PAGE_BYTES * (groups - 1), `${pooled} for ${held}`);

    drop(1);
    await host.show(shown);
    assert.equal(renderer.stats.bytes.total, 0);
  });
}
