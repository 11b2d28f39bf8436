// Where a set's geometry lies: in its placement's slots alone, or in planes of its own too.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeSplats, writeSplats } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import { FRONT, moved, open, pause, row } from './rig.js';

const COUNT = 20 * 1024;
const descending = (count, first = 0) => Array.from({ length: count }, (_, i) => first + count - 1 - i);

test('a file that is placed once goes straight into its slots, and is never held twice', async (t) => {
  const { backend, scheduler, renderer, drawn } = open(t);
  await renderer.add(await writeSplats(row(5 * COUNT), { type: 'ply', axes: 'RUB' }), { sourceAxes: 'RUB' }).loaded;
  await scheduler.settle(FRONT);
  assert.deepEqual(drawn(), descending(5 * COUNT));
  assert.deepEqual([renderer.stats.bytes.sources, backend.jobs, backend.peak], [0, 0, renderer.stats.bytes.total]);
});

test('a set has planes of its own only while it is shown twice, or not at all, or in another format', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  const first = renderer.add(await encodeSplats(row(COUNT)));
  const expect = async (copies, bytesBeside, what) => {
    await scheduler.settle(FRONT);
    await pause();
    const numbers = descending(COUNT).flatMap((number) => Array(copies).fill(number));
    assert.deepEqual([drawn(), renderer.stats.bytes.sources], [numbers, COUNT * bytesBeside], what);
  };
  await expect(1, 0, 'placed once');
  const second = renderer.add(first);
  await expect(2, 24, 'placed twice');
  first.remove();
  await expect(1, 0, 'the first is removed');
  second.visible = false;
  await expect(0, 24, 'hidden');
  second.visible = true;
  await expect(1, 0, 'shown again');
  [second.visible, second.visible] = [false, true];
  await expect(1, 0, 'shown again before it had gone');
  renderer.dataFormat = 'large';
  await expect(1, 24, 'in another format');
  renderer.dataFormat = 'compact';
  await expect(1, 0, 'in its own again');
});

test('whatever is added, hidden and removed, each visible placement draws its own splats', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  const random = seededRandom(3);
  const sizes = [1, 70, 900, 3000, COUNT];
  const sets = await Promise.all(
    sizes.map((count, i) => encodeSplats(row(count, { first: 30_000 * i, shDegree: i % 2 }))),
  );
  const pick = (list) => list[Math.floor(random() * list.length)];
  const actions = [
    () => renderer.add(pick(sets)),
    () => pick(renderer.placements)?.remove(),
    () => Object.assign(pick(renderer.placements) ?? {}, { visible: random() < 0.5 }),
    () => Object.assign(renderer, { dataFormat: pick(['compact', 'compact', 'large']) }),
    () => drawn(),
    pause,
  ];
  for (let round = 0; round < 60; round++) {
    for (let step = 0; step < 4; step++) await pick(actions)();
    await scheduler.settle(FRONT);
    const expected = renderer.placements
      .filter(({ visible }) => visible)
      .flatMap(({ source }) => descending(source.count, 30_000 * sets.indexOf(source)));
    const ascending = (numbers) => Float64Array.from(numbers).sort();
    assert.deepEqual(ascending(drawn()), ascending(expected), `round ${round}`);
  }
});

test('the copies of a frame are as many for 200 moving placements as for 10, of one set or of many', async (t) => {
  const jobsFor = async (count, isShared) => {
    const { backend, scheduler, renderer, drawn } = open(t);
    const splats = await encodeSplats(row(50, { shDegree: 1 }));
    const placements = Array.from({ length: count }, () => renderer.add(isShared ? splats : { ...splats }));
    await scheduler.settle(FRONT);
    const atFirst = backend.jobs;
    for (const [i, placement] of placements.entries()) placement.matrix = moved(i + 1, 0, 0);
    assert.equal(drawn().length, 50 * count);
    return [atFirst, backend.jobs - atFirst];
  };
  for (const isShared of [true, false]) {
    const few = await jobsFor(10, isShared);
    assert.deepEqual([await jobsFor(200, isShared), few[1]], [few, 1]);
  }
});

test('a small scene with SH takes less memory in tight, and as much as before when it is compact again', async (t) => {
  const { scheduler, renderer } = open(t);
  renderer.add(await writeSplats(row(8000, { shDegree: 1 }), { type: 'ply' }));
  const bytesIn = async (dataFormat) => {
    renderer.dataFormat = dataFormat;
    await scheduler.settle(FRONT);
    await pause();
    return renderer.stats.bytes.total;
  };
  const compact = await bytesIn('compact');
  // Tight saves a word in each of the work buffer's 8,192 slots.
  assert.deepEqual([await bytesIn('tight'), await bytesIn('compact')], [compact - 4 * 8192, compact]);
});
