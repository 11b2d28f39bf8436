import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { AssetError } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import { gridIndex, inView, levelsShown, look, mockFiles, Stage } from './rig.js';

const COUNTS = [6400, 1600, 400, 100];
const grid = gridIndex({ columns: 16, counts: COUNTS, fileSplats: 12_800 });
const FROM_CORNER = look([0.5, 1.5, 0.5], [8, 0, 8]);
const FROM_ABOVE = look([8, 20, 7.9], [8, 0, 8]);

function stageOf(t, budget) {
  const stage = new Stage(budget);
  t.after(() => stage.close());
  return stage;
}

/** Holds each file back until `release(test)` names it. */
function heldFiles(scene) {
  const waiting = new Map();
  const open = mockFiles(scene, (name, signal) => new Promise((go) => waiting.set(name, { go, signal })));
  const release = async (chosen = () => true) => {
    for (let more = true; more; await nextTask()) {
      const names = [...waiting.keys()].filter(chosen);
      for (const name of names) waiting.get(name).go();
      for (const name of names) waiting.delete(name);
      more = names.length > 0;
    }
  };
  return { open, waiting, release };
}

async function until(holds) {
  while (!holds()) await nextTask();
}

test('the nearer a visible leaf is, the finer its level, and the budget is nearly all spent', async (t) => {
  const stage = stageOf(t, 150_000);
  const host = stage.add(mockFiles(grid));
  await stage.settle(FROM_CORNER);
  const levels = levelsShown(host, grid);
  const diagonal = grid.leaves
    .map(({ bound }, i) => ({ bound, level: levels[i][0] }))
    .filter(({ bound }) => bound.min[0] === bound.min[2] && inView(bound, FROM_CORNER))
    .sort((a, b) => a.bound.min[0] - b.bound.min[0])
    .map(({ level }) => level);
  assert.deepEqual(diagonal, diagonal.toSorted());
  assert.equal(diagonal[0], 0);
  assert.ok(diagonal.at(-1) >= 2);
  assert.ok(host.count <= 150_000 && host.count > 148_000, `${host.count} splats`);
  assert.equal(stage.streamStats.splats, host.count);
  assert.deepEqual(
    stage.streamStats.levelSplats,
    COUNTS.map((count, level) => count * levels.filter(([shown]) => shown === level).length),
  );
});

test('with no budget at all, exactly the leaves in the frustum show, at their coarsest', async (t) => {
  const cameras = [
    FROM_CORNER,
    look([8, 2, 8], [3, 0, 9], { far: 5 }),
    look([8, 2, 8], [3, 0, 9], { far: 5, depthRange: [0, 1] }),
    look([5.2, 9, 4.1], [6, 0, 7], { halfHeight: 2.3 }),
  ];
  const stage = stageOf(t, 0);
  const host = stage.add(mockFiles(grid));
  const expected = (...seeing) => grid.leaves.map(({ bound }) => (seeing.some((c) => inView(bound, c)) ? [3] : []));
  for (const camera of cameras) {
    await stage.settle(camera);
    assert.deepEqual(levelsShown(host, grid), expected(camera));
  }
  await stage.settle(look([8, 2, 8], [3, 0, 9], { far: 5, depthRange: [1, 0] }));
  assert.deepEqual(levelsShown(host, grid), expected(cameras[1]), 'reversed depth');
  await stage.settle(cameras[1], cameras[3]);
  assert.deepEqual(levelsShown(host, grid), expected(cameras[1], cameras[3]), 'two cameras');
});

test('an index of several thousand leaves keeps each leaf with its own box and runs', async (t) => {
  const large = gridIndex({ columns: 50, counts: [40, 10], fileSplats: 5000 });
  const stage = stageOf(t, 0);
  const host = stage.add(mockFiles(large));
  await stage.settle(FROM_CORNER);
  assert.deepEqual(
    levelsShown(host, large),
    large.leaves.map(({ bound }) => (inView(bound, FROM_CORNER) ? [1] : [])),
  );
});

test('detail ends where splats are a pixel apart, however large the budget', async (t) => {
  const one = gridIndex({ columns: 1, counts: COUNTS, fileSplats: 6400 });
  // The diagonal is √3, and the focal length 520 pixels: 400 splats are a pixel apart at 45 units, 1,600 at 22.5.
  for (const [camera, lod, level] of [
    [look([0.5, 0.5, -200], [0.5, 0.5, 0]), {}, 3],
    [look([0.5, 0.5, -64], [0.5, 0.5, 0]), {}, 2],
    [look([0.5, 0.5, -32], [0.5, 0.5, 0]), {}, 1],
    [look([0.5, 0.5, -32], [0.5, 0.5, 0]), { detail: 2 }, 0],
    [look([0.5, 0.5, -900], [0.5, 0.5, 0], { halfHeight: 32 * Math.tan(Math.PI / 6) }), {}, 1],
  ]) {
    const stage = stageOf(t, Number.POSITIVE_INFINITY);
    const host = stage.add(mockFiles(one), { lod });
    await stage.settle(camera);
    assert.deepEqual(levelsShown(host, one), [[level]]);
  }
});

test('a camera that shakes changes no level', async (t) => {
  const stage = stageOf(t, 150_000);
  const host = stage.add(mockFiles(grid));
  const random = seededRandom(1);
  const shaken = () =>
    look(
      [2, 4, 2].map((x) => x + 0.06 * (random() - 0.5)),
      [8, 0, 8],
    );
  await stage.settle(shaken());
  const before = host.ranges;
  for (let i = 0; i < 100; i++) await stage.settle(shaken());
  assert.equal(host.ranges, before);
});

test('placements share the budget by size on screen, and share the files of one source', async (t) => {
  const stage = stageOf(t, 400_000);
  const open = mockFiles(grid);
  const [left, right] = [-16, 0].map((x) => stage.add(open, { at: [x, 0, 0] }));
  await stage.settle(look([0, 14, -10], [0, 0, 8]));
  assert.ok(left.count + right.count <= 400_000);
  assert.ok(Math.abs(left.count / right.count - 1) < 0.15, `${left.count} and ${right.count}`);
  assert.equal(new Set([...stage.sets].map(({ name }) => name)).size, stage.sets.size);

  await stage.settle(look([12, 3, -1], [0, 0, 8]));
  assert.ok(right.count > 3 * left.count);
  right.visible = false;
  await stage.settle();
  assert.equal(right.count, 0);
  assert.ok(left.count > 390_000);
  stage.close();
  assert.equal(stage.sets.size, 0);
});

test('a forced level is drawn everywhere, but not in a leaf that lacks it', async (t) => {
  const holed = gridIndex({ columns: 4, counts: COUNTS, fileSplats: 12_800 });
  delete holed.leaves[5].lods[1];
  delete holed.leaves[6].lods[3];
  const stage = stageOf(t);
  const host = stage.add(mockFiles(holed));
  for (const [level, drawn, lacking] of [
    [1, 1, 5],
    [0, 0, -1],
    [99, 3, 6],
  ]) {
    host.lod = { level };
    await stage.settle(look([2, 1, 2], [9, 1, 2]));
    assert.deepEqual(
      levelsShown(host, holed),
      holed.leaves.map((_, i) => (i === lacking ? [] : [drawn])),
    );
  }
  host.lod = {};
  await stage.settle(look([2, 60, 1.9], [2, 0, 2]));
  assert.ok(levelsShown(host, holed).every((levels) => levels.length === 1));
});

test('the coarsest level and the environment come first, and a leaf keeps its level until the next is there', async (t) => {
  const scene = gridIndex({ columns: 4, counts: [1600, 800, 400], fileSplats: 3200, environment: 'env/meta.json' });
  const { open, release } = heldFiles(scene);
  const stage = stageOf(t);
  const host = stage.add(open, { lod: { level: 0 } });
  const all = (level) => scene.leaves.map(() => [level]);
  stage.frame(FROM_ABOVE);
  await until(() => open.loads.length > 0);
  assert.deepEqual(open.loads.map((name) => name[0]).sort(), ['2', '2', 'e']);
  await release((name) => name[0] !== '0');
  await host.stream.loaded;
  assert.deepEqual(levelsShown(host, scene), all(2));
  await release();
  assert.deepEqual(levelsShown(host, scene), all(0));

  host.lod = { level: 1 };
  stage.frame();
  assert.deepEqual(levelsShown(host, scene), all(0));
  // A cut in the budget cannot wait for a file.
  stage.settings.splatBudget = 0;
  stage.frame();
  assert.deepEqual(levelsShown(host, scene), all(2));
  assert.equal(host.count, 16 * 400 + 100);
});

test('finer files wait until the first picture has been drawn, but not for ever', async (t) => {
  for (const drawn of [100, 0]) {
    const open = mockFiles(gridIndex({ columns: 1, counts: [200, 100], fileSplats: 200 }));
    const stage = Object.assign(stageOf(t), { drawn: 0 });
    const host = stage.add(open, { lod: { level: 0 } });
    stage.frame(FROM_ABOVE);
    await host.stream.loaded;
    stage.frame();
    assert.deepEqual([open.loads.length, host.stream.busy], [1, true]);
    stage.drawn = drawn;
    await (drawn ? stage.frame() : stage.settle());
    assert.equal(open.loads.length, 2);
  }
});

test('the nearest files are asked for first, three at a time, and dropped when the camera has left', async (t) => {
  const row = gridIndex({ columns: 12, rows: 1, counts: [1200, 100], fileSplats: 1200 });
  const { open, waiting, release } = heldFiles(row);
  const stage = stageOf(t);
  stage.add(open);
  const fineFiles = (...leaves) => leaves.map((i) => row.json.filenames[row.leaves[i].lods[0].file]);
  stage.frame(look([13, 0.5, 0.5], [0, 0.5, 0.5]));
  await until(() => open.loads.length > 0);
  await release((name) => name[0] === '1');
  assert.deepEqual(open.loads.slice(1), fineFiles(11, 10, 9));
  assert.deepEqual([stage.streamStats.loading, stage.streamStats.queued], [3, 9]);
  stage.frame(look([400, 0.5, 0.5], [0, 0.5, 0.5]));
  assert.ok([...waiting.values()].every(({ signal }) => signal.aborted));
  assert.deepEqual([stage.streamStats.loading, stage.streamStats.cancelled], [0, 3]);
  await release();
  assert.equal(stage.sets.size, 1);
});

test('a far finer level is reached through one that is at most an eighth of its size', async (t) => {
  const one = gridIndex({ columns: 1, counts: [6400, 3200, 1600, 800, 400, 200, 100], fileSplats: 6400 });
  const open = mockFiles(one);
  const stage = stageOf(t);
  stage.add(open, { lod: { level: 0 } });
  await stage.settle(FROM_ABOVE);
  assert.deepEqual(
    open.loads.map((name) => name[0]),
    ['6', '3', '0'],
  );
});

test('a change of format replaces sources in place, and a lost context starts again', async (t) => {
  const stage = stageOf(t, 100_000);
  const host = stage.add(mockFiles(grid));
  await stage.settle(FROM_ABOVE);
  await stage.settle(FROM_CORNER);
  const before = host.ranges;
  stage.settings.dataFormat = 'large';
  host.stream.reload('format');
  await stage.settle();
  assert.equal(host.ranges, before);
  assert.deepEqual([...new Set([...stage.sets].map(({ format }) => format))], ['large']);

  const levels = levelsShown(host, grid);
  const lost = new Set(stage.sets);
  host.stream.reload('context');
  await stage.settle();
  assert.deepEqual(levelsShown(host, grid), levels);
  assert.ok(host.ranges.every(({ source }) => !lost.has(source)));
});

test('a device with less room than the budget gets fewer splats, and one warning', async (t) => {
  const stage = stageOf(t, 300_000);
  stage.room = 100_000;
  const host = stage.add(mockFiles(grid), { full: new AssetError('device-limit', '', 'No room.') });
  await stage.settle(FROM_CORNER);
  await stage.settle();
  assert.ok(host.count > 50_000 && host.count <= 100_000, `${host.count} splats`);
  assert.deepEqual(
    host.warnings.map(({ code }) => code),
    ['device-limit'],
  );
});

test('a scene loads with no camera, and its core leaves out a far leaf', async (t) => {
  const scene = gridIndex({ columns: 8, counts: COUNTS, fileSplats: 3200 });
  scene.leaves[0].bound.min[1] = -500;
  const host = stageOf(t).add(mockFiles(scene));
  await host.stream.loaded;
  assert.equal(host.count, 64 * 100);
  assert.deepEqual(host.bounds, { min: [0, -500, 0], max: [8, 1, 8] });
  assert.deepEqual(host.core, { min: [0, 0, 0], max: [8, 1, 8] });
});
