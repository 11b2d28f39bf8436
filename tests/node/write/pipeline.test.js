// What holds because all operations are steps of one pipeline.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { editGaussians, mergeGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { WasmJob } from '../../../dist/runtime/wasm.js';
import { requires } from '../../support/data.js';
import { inChunks, parsePly, vertexElement, writePly } from '../../support/ply.js';
import { toy } from '../../support/toy.js';
import { bin } from '../cli/support.js';
import { convert, placedScene, scratchFolder } from './support.js';

const folder = scratchFolder();
const columnsOf = (bytes) =>
  Object.fromEntries(parsePly(bytes)[0].properties.map(({ name, values }) => [name, values]));

function withIds(scene) {
  const vertex = vertexElement({ shDegree: 0, sh: null, ...scene });
  vertex.properties.push({ name: 'id', type: 'uint', values: Array.from({ length: scene.count }, (_, i) => i) });
  return writePly([vertex]);
}

const onGrid = (count, side) =>
  placedScene(count, (i) => [(i % side) / 50, Math.floor(i / side) / 50, Math.sin(i) / 500]);

test('simplifying is a step like any other, in the order that is given', async () => {
  const scene = onGrid(2000, 40);
  const [half, crop] = [{ simplify: { count: 500 } }, { crop: { min: [-1, -1, -1], max: [0.39, 9, 1] } }];
  assert.equal((await editGaussians(scene, { edits: [crop, half] })).count, 500);
  const { count } = await editGaussians(scene, { edits: [half, crop] });
  assert.ok(count > 200 && count < 300, `${count}`);
  assert.equal((await mergeGaussians([{ source: scene, ...half }, scene])).count, 2500);
});

test('extra columns stay with their splats through dropFloaters from a stream, and through simplifying to all', async () => {
  const scene = onGrid(2500, 50);
  scene.positions.set([0.5, 0.5, 3], 3 * 77);
  const file = withIds(scene);
  const ids = Array.from({ length: scene.count }, (_, i) => i);
  const cleared = columnsOf(
    await convert(
      inChunks(file, () => 9999),
      { type: 'ply', dropFloaters: true },
    ),
  );
  assert.deepEqual(cleared.id, ids.toSpliced(77, 1));
  assert.deepEqual(columnsOf(await convert(file, { type: 'ply', simplify: { ratio: 1 } })).id, ids);
});

test('a merged splat takes the extra columns of its heaviest member', async () => {
  // Pairs that lie far from each other. The larger of each is by turns the first and the second.
  const isLarger = (i) => i % 2 === (i >> 1) % 2;
  const scene = placedScene(
    200,
    (i) => [(i >> 1) + (i % 2) / 200, 0, 0],
    (i) => (isLarger(i) ? 0.02 : 0.01),
  );
  const { x, id } = columnsOf(await convert(withIds(scene), { type: 'ply', simplify: { count: 100 } }));
  assert.deepEqual(
    id.map((i) => i >> 1),
    x.map(Math.round),
  );
  assert.deepEqual([id.length, id.every(isLarger)], [100, true]);
});

test('a file of a streamed SOG may hold more than a million splats', async () => {
  const sizes = [];
  for await (const { path, bytes } of writeStreamedSog([onGrid(1_060_000, 1000)], {
    levels: 'auto',
    fileSplats: 2e6,
  })) {
    if (path.endsWith('/meta.json')) sizes.push(JSON.parse(Buffer.from(bytes)).count);
  }
  assert.equal(Math.max(...sizes), 1_060_000);
});

test("with worker, making levels runs no WASM on the caller's thread", async (t) => {
  const file = await writeSplats(toy(9000), { type: 'ply' });
  const owned = t.mock.method(WasmJob.prototype, 'own');
  for (const worker of [true, false]) {
    for await (const _ of writeStreamedSog([file], { levels: 'auto', worker }));
    assert.equal(owned.mock.callCount() > 0, !worker);
  }
});

/** The first 8 MB of a scene stay in memory, and this one has more. */
const spilling = await writeSplats(onGrid(200_000, 400), { type: 'ply' });

test('the scratch file needs nothing that Windows refuses, and advice there names TEMP', () => {
  writeFileSync(join(folder, 'large.ply'), spilling);
  // Windows may keep the name of an open file, so that its folder cannot be removed.
  const asWindows = `import fs from 'node:fs'; import os from 'node:os'; import { syncBuiltinESMExports } from 'node:module';
    fs.unlinkSync = () => {};
    fs.rmdirSync = () => { throw new Error('ENOTEMPTY'); };
    os.tmpdir = () => process.env.TEMP;
    Object.defineProperty(process, 'platform', { value: 'win32' });
    syncBuiltinESMExports();`;
  const line = [
    '--import',
    `data:text/javascript,${encodeURIComponent(asWindows)}`,
    bin,
    'publish',
    'large.ply',

    'site',
  ];
  const publish = () =>
    spawnSync(process.execPath, line, { cwd: folder, env: { TEMP: join(folder, 'temp') }, encoding: 'utf8' });
  assert.match(publish().stderr, /another folder in TEMP\. \(scratch-failed\)/);
  mkdirSync(join(folder, 'temp'));
  const { status, stderr } = publish();
  assert.equal(status, 0, stderr);
});

test(
  'an abort closes the scratch file of a site that is never read again',
  requires(existsSync('/proc/self/fd'), 'no /proc'),
  async () => {
    const scratchFiles = () =>
      readdirSync('/proc/self/fd')
        .map((number) => `/proc/self/fd/${number}`)
        .filter((link) => existsSync(link) && readlinkSync(link).startsWith(join(tmpdir(), 'splatpack-')));
    const controller = new AbortController();
    const files = publishSplats(spilling, { signal: controller.signal, worker: false })[Symbol.asyncIterator]();
    while (scratchFiles().length === 0) assert.ok(!(await files.next()).done);
    controller.abort();
    await new Promise(setImmediate);
    assert.deepEqual(scratchFiles(), []);
  },
);
