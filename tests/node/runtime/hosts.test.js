// Servers that redirect, or that answer with a part of a file.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { unzipSync } from 'fflate';
import { loadGltf, loadSplats, writeSplats } from 'splatpack';
import { SplatLoader, SplatMesh } from 'splatpack/three';
import { LoadingManager } from 'three';
import { randomGaussians } from '../../support/gaussians.js';
import { serve } from '../../support/server.js';
import { Builder } from '../gltf/builder.js';

const scene = randomGaussians(1000);
const [sog, records, ply] = await Promise.all(
  ['sog', 'splat', 'ply'].map((type) => writeSplats(scene, { type, allowLoss: true })),
);
const model = new Builder();
model.show({ attributes: { POSITION: model.dense('VEC3', Float32Array.of(1, 2, 3), { bounds: true }) } });
const files = { ...unzipSync(sog), 'model.gltf': model.text('model.bin'), 'model.bin': model.bin };
const names = Object.keys(files);

/** By the first step of a path. Only the main files are under /latest. */
const ROUTES = {
  signed: (name) => name in files && { to: `/store/${name}?signature=${names.indexOf(name)}` },
  store: (name, query) => ({ body: query === `signature=${names.indexOf(name)}` && files[name] }),
  opaque: (name) => name in files && { to: `/blobs/${names.indexOf(name)}` },
  blobs: (number) => ({ body: files[names[number]] }),
  latest: (name) => /json|gltf/.test(name) && { to: `/v7/${name}` },
  v7: (name) => ({ body: files[name] }),
};

function answer({ url }, response) {
  const [, folder, name, query] = url.split(/[/?]/);
  const { to, body } = ROUTES[folder]?.(name, query) || {};
  if (to) return response.writeHead(302, { location: to }).end();
  return response.writeHead(body ? 200 : 403).end(body || '');
}

const server = await serve({}, { intercept: answer });
after(() => server.close());
// Node has none, and three's loaders report progress with it.
globalThis.ProgressEvent ??= class extends Event {};

describe('companions after a redirect', () => {
  for (const [folder, how] of Object.entries({
    signed: 'each file to its own signed URL',
    opaque: 'each file to a URL without its name',
    latest: 'the main file to another folder',
  })) {
    test(`are found where a host redirects ${how}`, async () => {
      const url = `${server.url}/${folder}/meta.json`;
      const expected = await loadSplats(sog);
      for (const worker of [false, true]) assert.deepEqual(await loadSplats(url, { worker }), expected);
      const boxOf = (mesh) => mesh.geometry.boundingBox;
      assert.deepEqual(boxOf(await new SplatLoader().loadAsync(url)), boxOf(new SplatMesh(expected)));
      const gltf = await loadGltf(`${server.url}/${folder}/model.gltf`);
      assert.deepEqual([...gltf.accessor(0).array], [1, 2, 3]);
    });
  }

  test('cost no wasted request in the two usual cases', async () => {
    for (const folder of ['signed', 'latest']) {
      const statuses = new Set();
      const watched = (url, init) => fetch(url, init).then((response) => statuses.add(response.status) && response);
      await loadSplats(`${server.url}/${folder}/meta.json`, { fetch: watched });
      assert.deepEqual([...statuses], [200]);
    }
  });

  test("lie in the three loader's resourcePath, if it has one", async () => {
    const loader = new SplatLoader().setResourcePath(`${server.url}/elsewhere/`);
    await assert.rejects(loader.loadAsync(`${server.url}/latest/meta.json`), /elsewhere/);
  });
});

describe('status 206', () => {
  const partial = (bytes, range) => async () =>
    new Response(bytes, { status: 206, headers: range ? { 'content-range': `bytes ${range}` } : {} });
  const url = `${server.url}/scene.splat`;

  for (const worker of [false, true]) {
    test(`with a part of a .splat is truncated${worker ? ', in a worker' : ''}`, async () => {
      for (const range of ['0-3199/32000', '28800-31999/32000', '0-3199/*', undefined]) {
        const fetch = partial(records.subarray(0, 3200), range);
        await assert.rejects(loadSplats(url, { worker, fetch }), { code: 'truncated', message: /206/ });
        await assert.rejects(loadSplats(await fetch(), { worker, type: 'splat' }), { code: 'truncated' });
      }
    });
  }

  test('loads with all of a .splat, with the body of a part, and with a whole PLY out of a larger file', async () => {
    assert.equal((await loadSplats(url, { fetch: partial(records, '0-31999/32000') })).count, 1000);
    const { body } = await partial(records.subarray(0, 3200), '0-3199/32000')();
    assert.equal((await loadSplats(body, { type: 'splat' })).count, 100);
    assert.equal((await loadSplats(await partial(ply, `5-${4 + ply.length}/900000`)())).count, 1000);
  });
});

test("the three loader is aborted by itself, its manager or the caller's signal, without AbortSignal.any", async (t) => {
  t.mock.method(AbortSignal, 'any', () => assert.fail('Safari 16.4 lacks it'));
  for (const pick of [0, 1, 2]) {
    const [manager, controller] = [new LoadingManager(), new AbortController()];
    const loader = new SplatLoader(manager).setOptions({ signal: controller.signal });
    const loading = loader.parseAsync(new ReadableStream());
    [loader, manager, controller][pick].abort();
    await assert.rejects(loading, { name: 'AbortError' });
  }
});
