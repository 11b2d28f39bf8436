// Generated scenes behind a network that fails, and indexes that say more, or less, than their files.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { writeSplats, writeStreamedSog } from 'splatpack';
import { centresOf } from '../../../dist/splat/layouts.js';
import { openHostedScene } from '../../../dist/stream/host-files.js';
import { survey } from '../../../dist/stream/survey.js';
import { Watchdog } from '../../../dist/stream/watchdog.js';
import { seededRandom } from '../../support/random.js';
import { open as openRenderer, row } from '../render/rig.js';
import { look } from './rig.js';

const ROOT = 'https://splats.invalid/';
const INDEX = `${ROOT}lod-meta.json`;
const CAMERA = look([0, 0, 4]);
const METER = { requested() {}, received() {} };

/** Splats in a cube of side 2 round `[x, 0, 0]`, of which `strays` lie up to 1,000 away. */
function cube(count, { x = 0, strays = 0 } = {}) {
  const random = seededRandom(count);
  const gaussians = { ...row(count), axes: 'RDF' };
  gaussians.positions = gaussians.positions.map(
    (_, i) => (i % 3 === 0 ? x : 0) + (2 * random() - 1) * (i < 3 * strays ? 1000 : 1),
  );
  return gaussians;
}

async function filesOf(levels, options) {
  const files = new Map();
  for await (const { path, bytes } of writeStreamedSog(levels, options)) files.set(path, bytes);
  return files;
}

const LEAF_SPLATS = 200;
const plain = await filesOf([cube(800), cube(200)], { leafSplats: LEAF_SPLATS });

/** A `fetch` for `files`. `answer(path, init)` may reply in its place, and `asked` lists the paths. */
function serverOf(files, answer) {
  const fetch = async (url, init) => {
    const path = url.slice(ROOT.length);
    fetch.asked.push(path);
    return (await answer?.(path, init)) ?? new Response(files.get(path));
  };
  return Object.assign(fetch, { asked: [], times: (path) => fetch.asked.filter((one) => one === path).length });
}

const status = (code) => new Response(null, { status: code });

async function show(t, options, settings) {
  const { scheduler, renderer } = openRenderer(t, settings);
  const placement = renderer.add(INDEX, options);
  await Promise.all([placement.loaded, scheduler.settle(CAMERA)]);
  return { placement, scheduler, renderer };
}

test('an index is asked for again after a 503, and not after a 404', async (t) => {
  const busy = serverOf(plain, (path) => (path === 'lod-meta.json' && busy.times(path) === 1 ? status(503) : null));
  assert.equal((await show(t, { fetch: busy })).placement.count, 800);
  const empty = serverOf(plain, () => status(404));
  await assert.rejects(show(t, { fetch: empty }), { code: 'read-failed', message: /404/ });
  assert.deepEqual(empty.asked, ['lod-meta.json']);
});

for (const path of ['lod-meta.json', '1_0/meta.json']) {
  test(`${path} is not asked for again before the time in Retry-After`, async (t) => {
    const times = [];
    const busy = new Response(null, { status: 429, headers: { 'retry-after': '1' } });
    const fetch = serverOf(plain, (asked) => (asked === path && times.push(performance.now()) === 1 ? busy : null));
    assert.equal((await show(t, { fetch, onWarning() {} })).placement.count, 800);
    // Timers may round down by a millisecond or two. Without the header, the wait is 250.
    assert.ok(times[1] - times[0] > 990, `${times[1] - times[0]} ms`);
  });
}

test('an index that never answers is given up, and asked for again', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const signals = [];
  const fetch = serverOf(plain, (_, { signal }) => (signals.push(signal) === 1 ? new Promise(() => {}) : null));
  const opening = openHostedScene(INDEX, { fetch }, METER);
  let seconds = 0;
  for (await nextTask(); signals.length < 2 && seconds < 99; await nextTask(), seconds++) t.mock.timers.tick(1000);
  assert.deepEqual([seconds, signals[0].aborted, (await opening).index.levelCount], [31, true, 2]);
});

test('the clock of a file runs only while it waits for the network', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const pass = async (seconds) => {
    for (let i = 0; i < seconds; i++, await nextTask()) t.mock.timers.tick(1000);
  };
  const watchdog = new Watchdog();
  const outcomes = [];
  const wait = (arrival) => watchdog.watch(arrival).catch(({ message }) => outcomes.push(message));
  await wait(Promise.resolve());
  await pass(100);
  void wait(new Promise(() => {}));
  await pass(20);
  await wait(Promise.resolve());
  await pass(29);
  assert.deepEqual(outcomes, [], 'neither the time between waits counts, nor that before the last arrival');
  await pass(1);
  assert.deepEqual(outcomes, ['Nothing arrived for 30 seconds.']);
});

test('a file whose image never comes times out', async (t) => {
  let hangs;
  const hanging = new Promise((resolve) => {
    hangs = resolve;
  });
  const fetch = serverOf(plain, (path) => (path.endsWith('quats.webp') ? new Promise(hangs) : null));
  const { load } = await openHostedScene(INDEX, { fetch }, METER);
  t.mock.timers.enable({ apis: ['setTimeout'] });
  let failure;
  load('1_0/meta.json', '', {}, METER).catch((error) => {
    failure = error;
  });
  await hanging;
  for (; !failure; await nextTask()) t.mock.timers.tick(1000);
  assert.match(failure.message, /Nothing arrived for 30 seconds/);
});

test('a finer level stands in for a coarsest one that is missing, as far as the budget allows', async (t) => {
  const fetch = serverOf(plain, (path) => (path.startsWith('1_') ? status(404) : null));
  const { placement, scheduler, renderer } = await show(t, { fetch, lod: { detail: 1e-4 }, onWarning() {} });
  assert.deepEqual(renderer.stats.streaming.levelSplats, [800, 0]);
  placement.lod = { level: 1 };
  await scheduler.settle(CAMERA);
  assert.equal(placement.count, 800, 'also where the missing level is asked for');
  renderer.splatBudget = 600;
  await scheduler.settle(CAMERA);
  assert.ok(placement.count <= 600 && placement.count > 600 - LEAF_SPLATS, `${placement.count} splats`);
});

for (const cut of ['lod-meta.json', '0_0/means_l.webp']) {
  test(`a cut copy of ${cut} in the cache is passed on the next try`, async (t) => {
    const reloaded = new Set();
    const fetch = serverOf(plain, (path, { cache }) => {
      if (cache === 'reload') reloaded.add(path.split('/')[0]);
      return path === cut && cache !== 'reload' ? new Response(plain.get(path).subarray(0, 40)) : null;
    });
    const { placement } = await show(t, { fetch, onWarning() {} });
    assert.deepEqual([placement.count, fetch.times(cut), [...reloaded]], [800, 2, [cut.split('/')[0]]]);
  });
}

test("one placement's onProgress fails no other of a streamed scene", async (t) => {
  const { renderer } = openRenderer(t);
  const fetch = serverOf(plain);
  const faulty = renderer.add(INDEX, { fetch, onProgress: () => assert.fail('A fault of the page.') });
  const sound = renderer.add(INDEX, { fetch });
  await Promise.all([assert.rejects(faulty.loaded, /fault of the page/), sound.loaded]);
  assert.equal(sound.count > 0, true);
});

test('the core of a scene with strays is that of the same splats in one file, wherever the camera looks', async (t) => {
  const gaussians = cube(16_000, { strays: 16 });
  const fetch = serverOf(await filesOf([gaussians], { leafSplats: 2000 }));
  const { renderer, scheduler } = openRenderer(t);
  const whole = renderer.add(await writeSplats(gaussians, { type: 'ply' }));
  scheduler.frame(scheduler.viewpoint(look([0, 0, 5000], [0, 0, 6000])));
  const streamed = renderer.add(INDEX, { fetch });
  await Promise.all([whole.loaded, streamed.loaded]);
  assert.ok(streamed.bounds.max[0] > 100);
  const corners = ({ min, max }) => [...min, ...max];
  for (const core of [streamed.bounds.core, (await survey(INDEX, { fetch })).core]) {
    const gaps = corners(core).map((value, i) => Math.abs(value - corners(whole.bounds.core)[i]));
    assert.ok(Math.max(...gaps) < 0.02, JSON.stringify(core));
  }
});

test('tight holds the files of a far scene as compact does', async (t) => {
  const fetch = serverOf(await filesOf([cube(500, { x: 5000 })]));
  const centres = [];
  for (const dataFormat of ['compact', 'tight']) {
    const { scheduler } = await show(t, { fetch }, { dataFormat });
    const centreAt = centresOf(dataFormat, scheduler.update().transformA.data);
    const [{ origin }] = scheduler.world.instances;
    centres.push(Array.from({ length: 1500 }, (_, i) => origin[i % 3] + centreAt(Math.floor(i / 3))[i % 3]));
  }
  assert.ok(centres[0][0] > 4998 && centres[0].every((value, i) => Math.abs(value - centres[1][i]) < 1e-5));
});

test("what an index says of its splats outranks what their files say, and the caller's sourceAxes both", async () => {
  const traitsWith = async (said, options = {}) => {
    const index = JSON.stringify({ ...JSON.parse(new TextDecoder().decode(plain.get('lod-meta.json'))), ...said });
    const fetch = serverOf(new Map([...plain, ['lod-meta.json', index]]));
    const { load } = await openHostedScene(INDEX, { ...options, fetch }, METER);
    const { antialiased, axes, colorSpace } = await load('1_0/meta.json', '', options, METER);
    return [antialiased, axes, colorSpace];
  };
  const said = { model: 'antialiased', comments: ['Vertical Axis: z', 'splatpack color-space linear'] };
  assert.deepEqual(await traitsWith({}), [false, 'RDF', 'srgb']);
  assert.deepEqual(await traitsWith(said), [true, 'RFU', 'linear']);
  assert.deepEqual(await traitsWith(said, { sourceAxes: 'RUB' }), [true, 'RUB', 'linear']);
});

test('a budget that is lowered while the camera moves holds from the next frame', async (t) => {
  // The cache keeps the finer files, so that they can be shown again at once.
  const { scheduler, renderer } = await show(t, { fetch: serverOf(plain), lod: { cacheBytes: 1e6 } });
  const splatsInFrame = (frame) => {
    scheduler.frame(scheduler.viewpoint(look([frame / 100, 0, 4])));
    return renderer.stats.splats;
  };
  // A moving camera chooses levels in every eighth frame. Rounds of three frames try each position in that cycle.
  for (let frame = 1; frame < 30; frame += 3) {
    renderer.splatBudget = 1000;
    assert.deepEqual([splatsInFrame(frame), splatsInFrame(frame + 1)], [800, 800]);
    renderer.splatBudget = 300;
    assert.ok(splatsInFrame(frame + 2) <= 300, `frame ${frame + 2} has ${renderer.stats.splats} splats`);
  }
});
