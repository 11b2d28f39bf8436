// A building of sixteen rooms at a small budget: what is fetched and held, and how near the picture is to the whole.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { readGaussians, renderSplats, writeStreamedSog } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { building, sceneOf } from '../../support/places.js';
import { BYTES_PER_SPLAT, levelsShown, look, openLabelled, Stage } from './rig.js';

const BUDGET = 12_000;
const ROOT = 'https://splats.invalid/';
/** Levels are chosen for this size, and pictures are compared at a quarter of it. */
const LENS = { width: 1280, height: 720 };

const files = new Map();
const whole = sceneOf(building(4, 150), { axes: 'RUB' });
for await (const { path, bytes } of writeStreamedSog([whole], { levels: 'auto', leafSplats: 1024, fileSplats: 4096 })) {
  files.set(path, bytes);
}
for await (const { path, bytes } of publishSplats(whole, { leafSplats: 256, fileSplats: 512 })) files.set(path, bytes);
const { filenames, tree } = JSON.parse(new TextDecoder().decode(files.get('lod-meta.json')));
const leavesOf = (node) => node.children?.flatMap(leavesOf) ?? [node];
const leaves = leavesOf(tree);
const fetch = async (url) => new Response(files.get(url.slice(ROOT.length)));
const decoded = new Map();
async function decode(name) {
  if (!decoded.has(name)) decoded.set(name, await readGaussians(ROOT + name, { fetch, axes: 'RUB' }));
  return decoded.get(name);
}

/** Files arrive in the order that they were asked for. Otherwise the choice, and so the figures, would vary from run to run. */
async function openInOrder(...args) {
  const hosted = await openLabelled(...args);
  let last = Promise.resolve();
  const inOrder =
    (load) =>
    (...given) => {
      const loading = last.then(() => load(...given));
      last = loading.catch(() => {}).then(() => nextTask());
      return loading;
    };
  return { ...hosted, load: inOrder(hosted.load), loadBranch: inOrder(hosted.loadBranch) };
}

/** A new visit. A SOG has Y down and Z forward, so its matrix is half a turn about X. */
async function visit(t, camera, { budget = BUDGET, dataFormat = 'compact', index = 'lod-meta.json', ...own } = {}) {
  const stage = new Stage(budget);
  t.after(() => stage.close());
  stage.settings.dataFormat = dataFormat;
  stage.frame(camera);
  const host = stage.add(openInOrder, { source: ROOT + index, fetch });
  Object.assign(host, { worldMatrix: [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1] }, own);
  await stage.settle(camera);
  return { stage, host };
}

async function pictureOf(ranges, { view, projection }) {
  for (const { set } of ranges) await decode(set.name);
  const count = ranges.reduce((sum, range) => sum + range.count, 0);
  const column = (name, each) =>
    Float32Array.from(
      ranges.flatMap(({ set, first, count }) => [
        ...decoded.get(set.name)[name].subarray(each * first, each * (first + count)),
      ]),
    );
  const columns = Object.entries({ positions: 3, rotations: 4, scales: 3, colors: 3, opacities: 1 });
  const gaussians = {
    count,
    axes: 'RUB',
    ...Object.fromEntries(columns.map(([name, each]) => [name, column(name, each)])),
  };
  return (await renderSplats(gaussians, { camera: { view, projection }, width: 320, height: 180 })).data;
}

const finest = await Promise.all(
  filenames
    .filter((name) => name.startsWith('0_'))
    .map(async (name) => ({ set: { name }, first: 0, count: (await decode(name)).count })),
);

/** The mean squared error of what is on display, against the finest level. */
async function errorOf({ ranges }, camera) {
  const [shown, best] = [await pictureOf(ranges, camera), await pictureOf(finest, camera)];
  return shown.reduce((sum, value, i) => sum + (i % 4 < 3 ? (value - best[i]) ** 2 : 0), 0) / (0.75 * shown.length);
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const decibels = (errors) => 10 * Math.log10(255 ** 2 / mean(errors));

/** Each faces a doorway of its room, with the other rooms behind that wall. */
const VISITS = [
  { eye: [1, 1.5, 1.5], ahead: [1, 0, -0.1] },
  { eye: [5.2, 1.5, 4.8], ahead: [0.5, 0, 1] },
  { eye: [14.6, 1.5, 12.9], ahead: [-1, 0, 0.05] },
];
const cameraAt = (eye, ahead, lens) =>
  look(
    eye,
    eye.map((value, i) => value + ahead[i]),
    { ...LENS, ...lens },
  );

/** The means over the visits, and the dB at rest, after a quarter turn and after a step through the door. */
async function measureVisits(t, index) {
  const [bytes, requests, held, still, rotated, stepped] = [[], [], [], [], [], []];
  for (const { eye, ahead } of VISITS) {
    const camera = cameraAt(eye, ahead);
    const { stage, host } = await visit(t, camera, { index });
    const stats = stage.streamStats;
    bytes.push(stats.fetchedBytes);
    requests.push(stats.requests);
    held.push(stats.pinnedBytes + stats.cachedBytes);
    assert.ok(host.count <= BUDGET);
    still.push(await errorOf(host, camera));
    const beyond = eye.map((value, i) => value + 3.7 * ahead[i]);
    for (const [errors, next] of [
      [rotated, cameraAt(eye, [-ahead[2], 0, ahead[0]])],
      [stepped, cameraAt(beyond, ahead)],
    ]) {
      stage.frame(next);
      const { ranges } = host;
      await stage.settle(camera);
      errors.push(await errorOf({ ranges }, next));
    }
  }
  const [kilobytes, dB] = [mean(bytes) / 1000, [still, rotated, stepped].map(decibels)];
  t.diagnostic(`${kilobytes} kB in ${mean(requests)} requests, ${Math.max(...held)} bytes held, dB ${dB}`);
  return { kilobytes, requests: mean(requests), held: Math.max(...held), dB };
}

test('a view costs few bytes and little memory, is sharp, and leaves enough for a turn and a step through the door', async (t) => {
  const { kilobytes, requests, held, dB } = await measureVisits(t, 'lod-meta.json');
  // Choosing by size on screen alone takes about 99 requests, and holds 1.7 MB.
  assert.ok(kilobytes < 400 && requests < 66);
  // The files in use, and the cache.
  assert.ok(held <= BUDGET * (3.5 * BYTES_PER_SPLAT + 32));
  assert.ok(dB[0] > 29.3 && dB[1] > 27 && dB[2] > 21.2);
});

test('the same view of a published site is sharper, and costs fewer bytes and less memory', async (t) => {
  const { kilobytes, requests, held, dB } = await measureVisits(t, 'scene.json');
  assert.ok(kilobytes < 350 && requests < 95);
  assert.ok(held <= BUDGET * 2.2 * BYTES_PER_SPLAT);
  // Less is fetched that the view does not show, so the first frame after a move is coarser than with large files.
  assert.ok(dB[0] > 31 && dB[1] > 23.7 && dB[2] > 19.5);
});

test('walls hide leaves in every layout and from an orthographic camera, but not in a placement that is seen through', async (t) => {
  const { eye, ahead } = VISITS[0];
  for (const [camera, options] of [
    [cameraAt(eye, ahead), { dataFormat: 'tight' }],
    [cameraAt(eye, ahead), { dataFormat: 'large' }],
    [cameraAt([-3, 1.5, 2], [1, 0, 0], { halfHeight: 1.2 }), {}],
  ]) {
    const dB = [];
    for (const isSolid of [true, false]) {
      dB.push(decibels([await errorOf((await visit(t, camera, { ...options, isSolid })).host, camera)]));
    }
    t.diagnostic(`dB ${dB}`);
    assert.ok(dB[0] > dB[1] + 1, `${dB} dB`);
  }
});

test('a camera that shakes fetches nothing and changes hardly a level, and a slow walk seldom undoes a change', async (t) => {
  const { eye, ahead } = VISITS[1];
  const { stage, host } = await visit(t, cameraAt(eye, ahead));
  /** Counts the changes of level, and those that go back to a level which the leaf had within the last six cameras. */
  const follow = async (count, cameraOf) => {
    const history = [];
    let [changes, undone] = [0, 0];
    for (let step = 0; step < count; step++) {
      await stage.settle(cameraOf(step));
      const levels = levelsShown(host, { json: { filenames }, leaves }).map(([level]) => level);
      for (const [leaf, level] of levels.entries()) {
        if (step === 0 || level === history.at(-1)[leaf]) continue;
        changes++;
        undone += history.slice(-6).some((earlier) => earlier[leaf] === level);
      }
      history.push(levels);
    }
    t.diagnostic(`${changes} changes, ${undone} undone`);
    return { changes, undone };
  };
  const { requests } = stage.streamStats;
  const shake = await follow(50, (i) =>
    cameraAt([eye[0] + 0.01 * Math.sin(i), eye[1], eye[2]], [ahead[0] + 0.005 * Math.cos(3 * i), 0, 1]),
  );
  assert.deepEqual([shake.changes <= 2, shake.undone, stage.streamStats.requests], [true, 0, requests]);
  const walk = await follow(100, (i) => cameraAt([eye[0] + 0.01 * i, eye[1], eye[2] + 0.02 * i], ahead));
  assert.ok(walk.changes > 20 && walk.undone < walk.changes / 5);
});
