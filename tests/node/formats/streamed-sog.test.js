// A streamed SOG as one archive, and what its index says of the whole scene.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { zipSync } from 'fflate';
import { inspect, readGaussians, writeStreamedSog } from 'splatpack';
import { openHostedScene } from '../../../dist/stream/host-files.js';
import { jsonBytes, parseJson } from '../../support/bytes.js';
import { dataPath, needsData } from '../../support/data.js';
import { randomGaussians } from '../../support/gaussians.js';
import { assertRefused, filesUnder } from './support.js';

const INDEX = 'lod-meta.json';

async function filesOf(traits) {
  const levels = [60, 25].map((count) => ({ ...randomGaussians(count, 1, count), axes: 'RDF', ...traits }));
  const files = {};
  for await (const { path, bytes } of writeStreamedSog(levels)) files[path] = bytes;
  return files;
}

const plain = await filesOf({});
const withIndex = (files, changes) => ({ ...files, [INDEX]: jsonBytes({ ...parseJson(files[INDEX]), ...changes }) });
const readFolder = (files, options) => readGaussians(files[INDEX], { resolve: (uri) => files[uri], ...options });

describe('a zipped streamed SOG', () => {
  test('reads as its folder does, stored or deflated, at any level', async () => {
    for (const options of [{}, { lod: 1 }, { worker: true }]) {
      const expected = await readFolder(plain, options);
      assert.equal(expected.count, options.lod ? 25 : 60);
      assert.deepEqual(await readGaussians(zipSync(plain, { level: 0 }), options), expected);
      assert.deepEqual(await readGaussians(new File([zipSync({ city: plain })], 'city.ssog'), options), expected);
    }
    assert.deepEqual((await inspect(zipSync(plain))).splats.lod.levelSplats, [60, 25]);
  });

  test("splat-transform's has its 3,064 splats", needsData(), async () => {
    const folder = dataPath('splats/converted/lod-with-env');
    const scene = await readGaussians(zipSync(filesUnder(folder), { level: 1 }));
    assert.equal(scene.count, 3064);
    assert.deepEqual(scene, await readGaussians(`${folder}/${INDEX}`));
  });

  test('names the entry that is missing, damaged or inflates without reason', async () => {
    const name = '0_0/quats.webp';
    const { [name]: image, ...others } = plain;
    await assertRefused(zipSync(others), 'companion-unavailable', /0_0\/quats.webp/);
    const damaged = Buffer.from(zipSync(plain, { level: 0 }));
    damaged[damaged.indexOf(image) + 30] ^= 1;
    await assertRefused(damaged, 'decode-failed', /quats.webp.*checksum/);
    await assertRefused(zipSync({ ...plain, '0_0/meta.json': Buffer.alloc(5 << 20, ' ') }), 'invalid-data', /inflate/);
  });

  test('may not hold another', async () => {
    const outer = withIndex({ ...plain, 'inner.ssog': zipSync(plain) }, { environment: 'inner.ssog' });
    await assertRefused(zipSync(outer), 'wrong-type', /inner.ssog.*inside another/);
  });
});

describe('the index of a streamed SOG', () => {
  const stated = { model: 'antialiased', comments: ['a note', 'splatpack axes RUB'], extras: { site: 7 } };

  test('gives the scene its model, comments and extras', async () => {
    const { antialiased, axes, metadata } = await readFolder(withIndex(plain, stated));
    assert.deepEqual(
      [antialiased, axes, metadata],
      [true, 'RUB', { comments: stated.comments, extras: stated.extras }],
    );
  });

  test('outranks the files, which decide where it is silent', async () => {
    const files = await filesOf({ antialiased: true });
    const part = JSON.parse(Buffer.from(files['0_0/meta.json']));
    files['0_0/meta.json'] = Buffer.from(JSON.stringify({ ...part, comments: ['of a file'] }));
    const silent = await readFolder(withIndex(files, { model: undefined, comments: undefined }));
    assert.deepEqual([silent.antialiased, silent.metadata.comments], [true, ['of a file']]);
    const outranked = await readFolder(withIndex(files, { model: 'default', comments: ['of all'] }));
    assert.deepEqual([outranked.antialiased, outranked.metadata.comments], [false, ['of all']]);
  });

  test('holds for each file that a renderer streams', async () => {
    const files = withIndex(plain, stated);
    const [options, meter] = [{ resolve: (uri) => files[uri] }, { requested() {}, received() {} }];
    const scene = await openHostedScene(files[INDEX], options, meter);
    const { antialiased, axes } = await scene.load('0_0/meta.json', '', options, meter);
    assert.deepEqual([antialiased, axes], [true, 'RUB']);
  });
});
