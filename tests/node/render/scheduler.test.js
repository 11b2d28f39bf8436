import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeSplats, writeSplats } from 'splatpack';
import { VIEW_UNIFORMS } from '../../../dist/render/draw/uniforms.js';
import { partsOf } from '../../../dist/splat/parts.js';
import { seededRandom } from '../../support/random.js';
import { cameraAt, FRONT, moved, open, pause, row } from './rig.js';

test('while ranges change, each frame of each camera shows the whole of one list, in order', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  await renderer.add(await encodeSplats(row(0))).loaded;
  const [host] = scheduler.registry.placers;
  const levels = [];
  for (const first of [0, 100_000])
    levels.push(scheduler.stage.upload(partsOf(await encodeSplats(row(40_000, { first })))));
  const leaf = (index, level) => ({ set: levels[level], first: index * 4, count: level ? 1 : 4, level });
  const numbersOf = (list) =>
    list.flatMap(({ first, count, level }) => Array.from({ length: count }, (_, i) => level * 100_000 + first + i));
  const cameras = [FRONT, cameraAt([0, 0, -200_000], { id: 'behind' })];
  const random = seededRandom(2);
  let list = Array.from({ length: 10_000 }, (_, index) => leaf(index, 1));
  const history = [];
  const seen = new Set();
  let oldest = 0;
  for (let step = 0; step < 25; step++) {
    let fresh = step === 0 ? list.length : 0;
    list = list.map((range, index) => {
      if (step === 0 || random() > 0.03) return range;
      fresh += range.level ? 4 : 1;
      return leaf(index, 1 - range.level);
    });
    const ascending = numbersOf(list).sort((a, b) => a - b);
    history.push([ascending.toReversed().join(), ascending.join()]);
    const { copied, slots } = renderer.stats;
    host.show(list).then(() => {
      oldest = step;
    });
    if (step === 0) for (const camera of cameras) await scheduler.settle(camera);
    for (const [i, camera] of cameras.entries()) {
      const numbers = drawn(camera).join();
      const shown = history.findLastIndex((orders) => orders[i] === numbers);
      assert.ok(shown >= oldest, `step ${step} shows list ${shown}, but ${oldest} is the oldest on screen`);
      seen.add(shown);
    }
    if (renderer.stats.slots === slots) assert.equal(renderer.stats.copied - copied, fresh);
    await (step % 6 === 5 ? scheduler.settle(FRONT) : pause());
  }
  assert.ok(seen.size > 3 && oldest > 0);
  for (const set of levels) set.release();
  // The two sets share planes, which have twice the 40 rows of 1,024 that the first needed.
  assert.equal(renderer.stats.bytes.sources, 80 * 1024 * 24, 'what is on screen is kept');
  await host.show([]);
  assert.equal(renderer.stats.bytes.total, 0);
});

test('a move copies nothing, and colours are evaluated again only when they would change', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  const splats = await encodeSplats(row(1000, { shDegree: 1 }));
  const first = renderer.add(splats);
  const { sh } = renderer.stats.bytes;
  renderer.add(splats, { matrix: moved(0, 1, 0) });
  renderer.add(first, { matrix: moved(0, 2, 0) });
  renderer.add(await encodeSplats(row(10)));
  assert.equal(renderer.stats.bytes.sh, sh);
  const work = async (action) => {
    const before = renderer.stats;
    await action();
    return ['copied', 'recolored'].map((name) => renderer.stats[name] - before[name]);
  };
  assert.deepEqual(await work(() => scheduler.settle(FRONT)), [3010, 0]);
  first.matrix = moved(1, 0, 0);
  assert.deepEqual(await work(drawn), [0, 1000]);
  Object.assign(first, { opacity: 0.5, tint: [1, 0, 0], clipBox: { min: [0, 0, 0], max: [1, 1, 1] } });
  assert.deepEqual(await work(drawn), [0, 0]);
  const [beside, far] = [cameraAt([0.01, 0, 5]), cameraAt([900, 0, 5])];
  assert.deepEqual(await work(() => drawn(beside)), [0, 0], 'a small move');
  assert.deepEqual(await work(() => drawn(beside)), [0, 3000], 'at rest');
  assert.deepEqual(await work(() => drawn(far)), [0, 3000], 'a large move');
  first.remove();
  await scheduler.settle(far);
  const { slots } = renderer.stats;
  const reused = await encodeSplats(row(900));
  assert.deepEqual(await work(() => renderer.add(reused) && scheduler.settle(far)), [900, 0]);
  assert.equal(renderer.stats.slots, slots);
});

test('one sort is in flight, and the newest camera wins', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  renderer.add(await encodeSplats(row(3)));
  await scheduler.settle(FRONT);
  const { sorts } = renderer.stats;
  const behind = cameraAt([0, 0, -9]);
  for (const camera of [cameraAt([0, 0, 6]), cameraAt([0, 0, 7]), cameraAt([0, 0, 8]), behind])
    assert.deepEqual(drawn(camera), [2, 1, 0]);
  await scheduler.settle(behind);
  assert.deepEqual([drawn(behind), renderer.stats.sorts - sorts], [[0, 1, 2], 2]);
});

test('bounds follow the axes and the matrix, and their core leaves out outliers', async (t) => {
  const { renderer } = open(t);
  const gaussians = { ...row(101), axes: 'RDF' };
  gaussians.positions.set([9000, 5000, 0], 300);
  for (const format of ['compact', 'tight']) {
    const placement = renderer.add(await encodeSplats(gaussians, { format }), { matrix: moved(10, 0, 0) });
    await placement.loaded;
    const plain = ({ min, max }) => [...min, ...max].map((value) => value + 0);
    assert.deepEqual(plain(placement.bounds), [10, -5000, 0, 9010, 0, 99]);
    assert.deepEqual(plain(placement.bounds.core), [10, 0, 0, 109, 0, 99]);
    assert.deepEqual(plain(placement.localBounds.core), [0, 0, 0, 99, 0, 99]);
  }
});

test('a load that fails, is aborted or is removed leaves nothing behind, and a file is fetched once', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  const file = await writeSplats(row(3), { type: 'ply', axes: 'RUB' });
  await assert.rejects(renderer.add(file.subarray(0, file.length - 9)).loaded, { code: 'truncated' });
  await assert.rejects(renderer.add(file, { signal: AbortSignal.abort('stop') }).loaded, (reason) => reason === 'stop');
  const removed = renderer.add(file);
  removed.remove();
  await assert.rejects(removed.loaded, { name: 'AbortError' });
  await scheduler.settle(FRONT);
  assert.deepEqual([renderer.placements, renderer.stats.bytes.total], [[], 0]);

  let requests = 0;
  const fetch = async () => ++requests && new Response(file);
  const aborter = new AbortController();
  const [aborted, kept] = [aborter.signal, undefined].map((signal) =>
    renderer.add('https://scene.invalid/a.ply', { fetch, signal, sourceAxes: 'RUB' }),
  );
  aborter.abort();
  await assert.rejects(aborted.loaded, { name: 'AbortError' });
  await kept.loaded;
  await scheduler.settle(FRONT);
  assert.deepEqual([drawn(), requests], [[2, 1, 0], 1]);
});

test('a file that cannot be read again stays on screen, with a warning', async (t) => {
  const warnings = [];
  const { scheduler, renderer, drawn } = open(t, { onWarning: ({ code }) => warnings.push(code) });
  const replies = [new Response(await writeSplats(row(3), { type: 'ply' })), new Response('', { status: 403 })];
  await renderer.add('https://scene.invalid/a.ply', { fetch: async () => replies.shift() }).loaded;
  renderer.dataFormat = 'large';
  await scheduler.settle(FRONT);
  assert.deepEqual([drawn().length, warnings], [3, ['precision-lost']]);
});

test('a scene takes the place of another that it would not fit beside', async (t) => {
  const errors = [];
  const { scheduler, renderer, drawn } = open(t, { onError: ({ code }) => errors.push(code) }, 4096);
  const [one, two] = await Promise.all([0, 5000].map((first) => encodeSplats(row(3000, { first }))));
  const nearest = async () => {
    await scheduler.settle(FRONT);
    return [drawn().length, drawn().at(-1)];
  };
  const [a, b] = [renderer.add(one), renderer.add(two, { visible: false })];
  await b.loaded;
  assert.deepEqual(await nearest(), [3000, 0]);
  [a.visible, b.visible] = [false, true];
  assert.deepEqual(await nearest(), [3000, 5000]);
  [a.visible, b.visible] = [true, false];
  assert.deepEqual(await nearest(), [3000, 0]);
  a.remove();
  await renderer.add(two).loaded;
  assert.deepEqual([await nearest(), errors], [[3000, 5000], []]);

  await assert.rejects(renderer.add(one).loaded, { code: 'device-limit' });
  b.visible = true;
  assert.deepEqual([await nearest(), errors], [[3000, 5000], ['device-limit']]);
});

test('a renderer that has failed frees its memory, and refuses further loads', async (t) => {
  const { scheduler, renderer } = open(t, { onError() {} });
  const splats = await encodeSplats(row(100));
  renderer.add(splats);
  await scheduler.settle(FRONT);
  const failure = new Error('no memory');
  scheduler.fail(failure);
  await assert.rejects(renderer.add(splats).loaded, failure);
  assert.deepEqual([renderer.placements, renderer.stats.bytes.total], [[], 0]);
});

test('wrong arguments are TypeErrors, and change nothing', async (t) => {
  const { scheduler, renderer } = open(t);
  const splats = await encodeSplats(row(2));
  const placement = renderer.add(splats);
  const wrong = [
    ...[{ dataFormat: 'huge' }, { shDegree: 4 }, { blur: Number.NaN }, { onError: 1 }].map(
      (change) => () => Object.assign(renderer, change),
    ),
    ...[{ matrix: [1] }, { opacity: -1 }, { tint: 'red' }, { clipBox: {} }, { visible: 0 }].map(
      (change) => () => Object.assign(placement, change),
    ),
    ...[undefined, 7, row(2), { ...splats, count: 3 }].map((source) => () => renderer.add(source)),
    ...[{ view: [] }, { width: undefined }, { depthRange: [0, 2] }].map(
      (change) => () => scheduler.viewpoint({ ...FRONT, ...change }),
    ),
    () => renderer.add(splats, { matrix: moved(Number.NaN, 0, 0) }),
    () => renderer.add(splats, { maxShDegree: 0 }),
    () => renderer.add(placement, { sourceAxes: 'RDF' }),
  ];
  for (const action of wrong) assert.throws(action, TypeError);
  assert.deepEqual([renderer.dataFormat, placement.opacity, renderer.placements.length], ['compact', 1, 1]);
  scheduler.dispose();
  assert.throws(() => renderer.add(splats), /disposed/);
});

test('a placement on standby is transparent, and keeps its slots, its order and its clip box', async (t) => {
  const { scheduler, renderer, drawn } = open(t);
  const clipBox = { min: [-9, -9, -9], max: [9, 9, 9] };
  const placement = renderer.add(await encodeSplats(row(3)), { standby: true, opacity: 0.5, clipBox });
  const opacity = () => {
    const { uniforms } = scheduler.frame(scheduler.viewpoint(FRONT));
    return new Float32Array(uniforms.buffer)[VIEW_UNIFORMS.offsetOf('factor') + 3];
  };
  await scheduler.settle(FRONT);
  const { copied, sorts } = renderer.stats;
  assert.equal(opacity(), 0);
  placement.standby = false;
  assert.deepEqual([opacity(), drawn(), placement.clipBox], [0.5, [2, 1, 0], clipBox]);
  assert.deepEqual([renderer.stats.copied, renderer.stats.sorts], [copied, sorts]);
});
