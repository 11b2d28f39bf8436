// A streamed SOG's files, from a loopback server and from disk, decoded in workers.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../support/random.js';
import { samplePath } from '../../support/samples.js';
import { serve } from '../../support/server.js';
import { faultyReplies } from './faults.js';
import { gridIndex, inView, levelsShown, look, openLabelled, Stage } from './rig.js';

const folder = samplePath('streamed');
const CAMERA = look([0, 0, 4]);
const readJson = (path) => JSON.parse(readFileSync(join(folder, path), 'utf8'));

async function start(t, intercept) {
  const server = await serve({ '/': folder }, { intercept });
  const stage = new Stage();
  t.after(() => {
    stage.close();
    return server.close();
  });
  const add = (options) => stage.add(openLabelled, { source: `${server.url}/lod-meta.json`, ...options });
  return { server, stage, add };
}

describe('streaming from files', () => {
  test('a flight through a failing server keeps the budget and the cache limit, and leaves no hole', async (t) => {
    const grid = gridIndex({ columns: 8, counts: [256, 96, 32], fileSplats: 768, environment: 'env/meta.json' });
    const cacheBytes = 60_000;
    const environment = readJson('env/meta.json').count;
    // Every file of the grid is the same SOG.
    const fileOf = (url) =>
      url !== '/lod-meta.json' && join(folder, url.startsWith('/env') ? 'env' : '0_0', basename(url));
    const faults = faultyReplies(fileOf, { seed: 6, share: 0.06, maxDelayMs: 15 });
    const { stage, add } = await start(
      t,
      async (...exchange) => (await faults(...exchange)) || exchange[1].end(JSON.stringify(grid.json)),
    );
    const host = add({ lod: { cacheBytes } });

    const broken = new Set();
    const met = new Set();
    let camera;
    let before = grid.leaves.map(() => []);
    stage.watch = () => {
      const levels = levelsShown(host, grid);
      const visible = grid.leaves.map(({ bound }) => inView(bound, camera));
      const floor = 32 * visible.filter(Boolean).length + environment;
      const { pinnedBytes, cachedBytes, loading } = stage.streamStats;
      const held = [...stage.sets].reduce((sum, { bytes }) => sum + bytes, 0);
      const rules = {
        budget: host.count <= Math.max(stage.settings.splatBudget, floor),
        'cache limit': cachedBytes <= cacheBytes && held === pinnedBytes + cachedBytes,
        'pinned files': host.ranges.every(({ set }) => stage.sets.has(set)),
        'one level a leaf': levels.every(({ length }) => length <= 1),
        'no hole': levels.every(({ length }, i) => !visible[i] || length >= before[i].length),
        'few at a time': loading <= 3,
      };
      for (const [rule, holds] of Object.entries(rules)) if (!holds) broken.add(rule);
      if (host.count > stage.settings.splatBudget) met.add('a floor above the budget');
      if (cachedBytes > cacheBytes / 2) met.add('a full cache');
      if (levels.some(([level]) => level === 0)) met.add('the finest level');
      before = levels;
    };

    const random = seededRandom(6);
    const spot = () => [8 * random(), 1.5, 8 * random()];
    let from = spot();
    for (let leg = 0; leg < 8 || faults.count < faults.kinds.length; leg++) {
      const [to, target] = [spot(), [8 * random(), 0, 8 * random()]];
      stage.settings.splatBudget = [5000, 3000, 600, 4000][leg % 4];
      for (let step = 0; step < 20; step++) {
        camera = look(
          from.map((value, i) => value + ((to[i] - value) * step) / 20),
          target,
        );
        stage.frame(camera);
        await sleep(20);
      }
      from = to;
    }
    faults.on = false;
    stage.settings.splatBudget = 1e6;
    camera = look([4, 9, 3.9], [4, 0, 4]);
    await stage.settle(camera);

    assert.deepEqual([...broken], []);
    assert.equal(met.size, 3, [...met].join());
    assert.deepEqual(
      levelsShown(host, grid),
      grid.leaves.map(() => [0]),
    );
    assert.equal(host.count, 64 * 256 + environment);
    const reported = host.warnings.map(({ path }) => path);
    assert.ok(reported.length > 0);
    assert.equal(new Set(reported).size, reported.length);
  });

  test("the caller's fetch makes every request, and the counters agree with the server", async (t) => {
    const { server, stage, add } = await start(t);
    const asked = [];
    const progress = [];
    const host = add({
      fetch: (url, init) => asked.push(new URL(url).pathname) && fetch(url, init),
      onProgress: ({ loaded }) => progress.push(loaded),
    });
    await stage.settle(CAMERA);
    const files = readdirSync(folder, { recursive: true }).filter((file) => file.includes('.'));
    assert.deepEqual(asked.toSorted(), files.map((file) => `/${file}`).sort());
    assert.deepEqual(asked.toSorted(), server.requests.toSorted());
    assert.equal(stage.streamStats.requests, files.length);
    assert.equal(
      stage.streamStats.fetchedBytes,
      files.reduce((sum, file) => sum + statSync(join(folder, file)).size, 0),
    );
    assert.ok(progress.length > 8 && progress.every((loaded, i) => i === 0 || loaded >= progress[i - 1]));
    assert.equal(host.count, readJson('lod-meta.json').counts[0] + readJson('env/meta.json').count);
  });

  test('a dropped File gets its companions from resolve, and a path from its folder', async (t) => {
    const { stage, add } = await start(t);
    const path = join(folder, 'lod-meta.json');
    const dropped = add({ source: new Blob([readFileSync(path)]), resolve: (uri) => readFileSync(join(folder, uri)) });
    const local = add({ source: path });
    await stage.settle(CAMERA);
    assert.deepEqual([dropped.count > 3000, dropped.warnings], [true, []]);
    assert.equal(local.count, dropped.count);
    await assert.rejects(add({ source: new Blob([readFileSync(path)]) }).stream.loaded, {
      code: 'companion-unavailable',
    });
  });

  test('limits apply to the index and to each file alone', async (t) => {
    const { stage, add } = await start(t);
    const host = add({ limits: { inputBytes: 60_000 } });
    await stage.settle(CAMERA);
    assert.deepEqual([host.count > 3000, host.warnings], [true, []]);
    for (const limits of [{ jsonBytes: 1000 }, { splats: 100 }, { inputBytes: 10_000 }]) {
      await assert.rejects(add({ limits }).stream.loaded, { code: 'limit-exceeded' });
    }
  });

  test('an abort after the first picture cancels every request, and keeps the picture', async (t) => {
    const closed = [];
    const { stage, add } = await start(
      t,
      ({ url }, response) => url.startsWith('/0_') && closed.push(new Promise((done) => response.on('close', done))),
    );
    const controller = new AbortController();
    const host = add({ signal: controller.signal });
    stage.frame(CAMERA);
    await host.stream.loaded;
    while (closed.length < 3) await sleep(5);
    controller.abort();
    await Promise.all(closed);
    await stage.settle();
    assert.equal(closed.length, 3);
    assert.equal(host.count, readJson('lod-meta.json').counts[1] + readJson('env/meta.json').count);
  });

  test('a run beyond the end of its file is reported, and never drawn', async (t) => {
    const index = readJson('lod-meta.json');
    let leaf = index.tree;
    while (leaf.children) [leaf] = leaf.children;
    leaf.lods[0].count = 5000;
    const { stage, add } = await start(
      t,
      ({ url }, response) => url === '/lod-meta.json' && response.end(JSON.stringify(index)),
    );
    const host = add();
    stage.frame(CAMERA);
    while (host.warnings.length === 0) await sleep(5);
    assert.equal(host.warnings[0].code, 'invalid-reference');
    assert.match(host.warnings[0].message, /"0_0\/meta.json".* 5000 /);
    assert.ok(host.ranges.every(({ set, first, count }) => first + count <= set.count));
  });
});
