import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { latticeScene, scratchFolder } from '../write/support.js';
import { splatpack, startView } from './support.js';

const folder = scratchFolder();

function save(path, bytes) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), bytes);
  return join(folder, path);
}

/** Unlike fetch, this sends the path and the Host header as they are. */
function statusOf({ port }, path, headers = {}) {
  return new Promise((resolve, reject) => {
    get({ host: '127.0.0.1', port, path, headers }, (response) => resolve(response.resume().statusCode)).on(
      'error',
      reject,
    );
  });
}

const assetOf = (page) => new URL(page.searchParams.get('url'), page);

test('view serves a streamed SOG with all its files, the package, and nothing else', async (t) => {
  const levels = [latticeScene(300, 1), latticeScene(40, 1)];
  let index;
  for await (const { path, bytes } of writeStreamedSog(levels, { environment: levels[1] }))
    index = save(`my scene/${path}`, bytes);
  save('my scene/notes.txt', 'private');
  const page = await startView(t, index);
  assert.deepEqual([page.hostname, page.pathname], ['127.0.0.1', '/viewer/index.html']);
  assert.equal((await readGaussians(assetOf(page))).count, 340);
  assert.equal((await fetch(new URL('/wasm/splat.wasm', page))).headers.get('content-type'), 'application/wasm');
  for (const path of [
    '/asset/notes.txt',
    '/asset/',
    '/asset/0_0/../notes.txt',
    '/../package.json',
    '/%2e%2e%2fpackage.json',
    '/wasm',
    '/%',
  ]) {
    assert.equal(await statusOf(page, path), 404, path);
  }
  assert.equal(await statusOf(page, '/'), 302);
  assert.equal(await statusOf(page, '/asset/lod-meta.json', { host: `localhost:${page.port}` }), 200);
  assert.equal(await statusOf(page, '/asset/lod-meta.json', { host: `elsewhere.test:${page.port}` }), 403);

  assert.equal((await readGaussians(assetOf(await startView(t, index, '--lod', '1')))).count, 80);
  assert.equal((await splatpack(folder, 'view', index, '--port', page.port)).code, 1);
});

test("view shows a glTF as a model, and serves no companion outside the file's folder", async (t) => {
  save('outside.bin', 'private');
  save('model/a é.bin', 'data');
  symlinkSync(folder, join(folder, 'model/link'), 'junction');
  const buffers = ['a%20é.bin', '../outside.bin', 'link/outside.bin'].map((uri) => ({ uri, byteLength: 4 }));
  const page = await startView(t, save('model/#1 100%.gltf', JSON.stringify({ asset: { version: '2.0' }, buffers })));
  assert.equal(page.pathname, '/viewer/model.html');
  assert.equal((await (await fetch(assetOf(page))).json()).buffers.length, 3);
  const statuses = await Promise.all(buffers.map(async ({ uri }) => (await fetch(new URL(uri, assetOf(page)))).status));
  assert.deepEqual(statuses, [200, 404, 404]);
});

test('view fails at once for a file that is missing or of no known type', async () => {
  assert.equal((await splatpack(folder, 'view', 'missing.ply')).code, 1);
  assert.equal((await splatpack(folder, 'view', save('notes.txt', 'some words'))).code, 1);
});

test('view passes the reading options to the page, and refuses at once those that do not suit the file', async (t) => {
  const file = save('scene.bytes', await writeSplats(latticeScene(40, 0), { type: 'splat' }));
  const page = await startView(t, file, '--source-type', 'splat', '--source-axes', 'rub', '--max-splats', '40');
  const reading = JSON.parse(page.searchParams.get('reading'));
  assert.deepEqual(reading, { type: 'splat', sourceAxes: 'RUB', limits: { splats: 40 } });
  assert.equal((await readGaussians(assetOf(page), reading)).count, 40);

  const exitOf = async (...flags) => (await splatpack(folder, 'view', file, '--source-type', 'splat', ...flags)).code;
  assert.deepEqual([await exitOf('--source-axes', 'XYZ'), await exitOf('--max-splats', '39')], [2, 1]);
  const model = save('model.gltf', JSON.stringify({ asset: { version: '2.0' } }));
  assert.equal((await splatpack(folder, 'view', model, '--source-axes', 'RDF')).code, 2);
});
