import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { unzipSync, zipSync } from 'fflate';
import { loadSplats, readGaussians, writeSplats } from 'splatpack';
import { platform } from '../../../dist/runtime/platform.js';
import { releaseIdleWorkers } from '../../../dist/runtime/worker-pool.js';
import { parseLodIndex } from '../../../dist/splat/formats/lod-index.js';
import { edited, jsonBytes } from '../../support/bytes.js';
import { dataPath, needsData } from '../../support/data.js';
import { assertClose, splatAt } from '../../support/gaussians.js';
import { SH_C0 } from '../../support/ply.js';
import { toy } from '../../support/toy.js';
import { zip64 } from '../../support/zip64.js';
import { assertRefused, assertSameSplats, readBySplatTransform, sample, slice } from './support.js';
import { encodeWebp } from './webp.js';

const row = (...pixels) => encodeWebp(pixels.length, 1, (i) => pixels[i]);
const codebook = Array.from({ length: 256 }, (_, code) => code / 100 - 1);
const images = {
  'low.webp': await row([0, 255, 0, 255], [1, 2, 3, 255]),
  'high.webp': await row([0, 255, 128, 255], [4, 5, 6, 255]),
  'quats.webp': await row([163, 55, 199, 252], [9, 9, 9, 251]),
  'scales.webp': await row([0, 100, 255, 255], [1, 1, 1, 255]),
  'sh0.webp': await row([201, 57, 133, 3], [17, 250, 99, 0]),
  'centroids.webp': await encodeWebp(192, 2, (i) => [Math.floor(i / 3), 200 + (i % 3), 7, 255]),
  'labels.webp': await row([65, 0, 0, 255], [1, 0, 1, 255]),
};
const META = {
  version: 2,
  count: 2,
  means: { mins: [-2, 0, 10], maxs: [1, 1e-4, 10.001], files: ['low.webp', 'high.webp'] },
  quats: { files: ['quats.webp'] },
  scales: { codebook, files: ['scales.webp'] },
  sh0: { codebook, files: ['sh0.webp'] },
  shN: { count: 100, bands: 1, codebook, files: ['centroids.webp', 'labels.webp'] },
};
const filesOf = (meta, changed) => ({ ...images, ...changed, 'meta.json': jsonBytes({ ...META, ...meta }) });
const bundle = (meta, changed) => zipSync(filesOf(meta, changed), { level: 0 });
const values = (...codes) => codes.map((code) => codebook[code]);

describe('SOG', () => {
  test('pixels give the values of the format, with exact colours under an alpha of 3 or 0', async () => {
    const scene = await readGaussians(bundle(), { strict: true });
    const [first, second] = [splatAt(scene, 0), splatAt(scene, 1)];
    assertClose(first.position, [-Math.expm1(2), Math.expm1(1e-4), Math.expm1(10 + 32.768 / 65535)], {
      relative: 3e-7,
    });
    assertClose(first.rotation, [0.2, -0.4, 0.4, 0.8], { absolute: 0.005 });
    assertClose(first.scale, values(0, 100, 255).map(Math.exp), { relative: 1e-6 });
    assertClose(
      scene.colors,
      values(201, 57, 133, 17, 250, 99).map((dc) => 0.5 + SH_C0 * dc),
      { relative: 1e-6 },
    );
    assertClose(scene.opacities, [3 / 255, 0], { relative: 1e-6 });
    assertClose(first.sh, values(65, 200, 7, 65, 201, 7, 65, 202, 7), { relative: 1e-6 });
    assertClose(second.sh.slice(0, 3), values(1, 200, 7), { relative: 1e-6 });
    assert.deepEqual(second.rotation, [0, 0, 0, 1]);
  });

  test('version 3 has its own rotations, opacity above 1, a third byte of label, comments and extras', async () => {
    const meta = { version: 3, model: 'antialiased', comments: ['made up'], extras: { a: [1] } };
    const changed = {
      'quats.webp': await row([128, 128, 128, 0], [0, 0, 0, 255]),
      'sh0.webp': await row([0, 0, 0, 204], [0, 0, 0, 255]),
    };
    const scene = await readGaussians(bundle(meta, changed));
    const angle = (Math.PI / 2) * Math.sqrt(3) * (128 / 127);
    assertClose(scene.rotations, [0, 0, 0, 1, ...Array(3).fill(-Math.sin(angle) / Math.sqrt(3)), Math.cos(angle)], {
      absolute: 1e-6,
    });
    assert.deepEqual([...scene.opacities], [1, 1.5625]);
    assert.deepEqual(splatAt(scene, 1).sh, Array(9).fill(0));
    assert.deepEqual([scene.antialiased, scene.metadata], [true, { comments: ['made up'], extras: { a: [1] } }]);
  });

  test('version 1 has bounds in place of codebooks, and takes its degree from the centroids', async () => {
    const bounded = ({ files }, mins, maxs) => ({ files, mins, maxs });
    const scene = await readGaussians(
      bundle({
        version: undefined,
        count: undefined,
        means: { ...META.means, shape: [2, 3] },
        scales: bounded(META.scales, [-1, -1, -1], [1.55, 1.55, 1.55]),
        sh0: bounded(META.sh0, [-1, -1, -1, -3], [1.55, 1.55, 1.55, 252]),
        shN: bounded(META.shN, -1, 1.55),
      }),
    );
    assertSameSplats(scene, { ...(await readGaussians(bundle())), opacities: [0.5, 1 / (1 + Math.exp(3))] });
  });

  test('a null at the start of a codebook is one mean step below the next entry', async () => {
    const { scales } = await readGaussians(bundle({ scales: { ...META.scales, codebook: codebook.with(0, null) } }));
    assertClose([scales[0]], [Math.exp(-0.99 - 2.54 / 255)], { relative: 1e-6 });
  });

  test('loose files, and archives that are deflated or hold a folder, give the same scene', async () => {
    const expected = await readGaussians(bundle());
    const files = filesOf();
    const marked = Buffer.concat([Buffer.from('\ufeff\r\n'), files['meta.json']]);
    assert.deepEqual(await readGaussians(marked, { resolve: (uri) => files[uri] }), expected);
    assert.deepEqual(
      await readGaussians(zipSync({ __MACOSX: { '._meta.json': new Uint8Array(9) }, scene: files }, { level: 6 })),
      expected,
    );
    const shouted = Object.entries(files).map(([name, bytes]) => [name.toUpperCase(), bytes]);
    assert.deepEqual(await readGaussians(zipSync(Object.fromEntries(shouted))), expected);
    await assertRefused(marked, 'companion-unavailable', /resolve/);
  });

  test('without SH, its images are not fetched', async () => {
    const asked = [];
    await loadSplats(filesOf()['meta.json'], { maxShDegree: 0, resolve: (uri) => asked.push(uri) && images[uri] });
    assert.deepEqual(asked.sort(), ['high.webp', 'low.webp', 'quats.webp', 'scales.webp', 'sh0.webp']);
  });

  test('an image of the wrong size or kind is refused by name', async () => {
    const lossy = await encodeWebp(2, 1, () => [1, 2, 3, 9], { lossless: 0 });
    for (const [name, bytes, code, message] of [
      ['sh0.webp', await row([1, 2, 3, 4]), 'invalid-data', /sh0.webp" is 1 × 1 pixels.*2 splats/],
      ['centroids.webp', await encodeWebp(512, 2, () => [0, 0, 0, 255]), 'invalid-data', /192 wide/],
      ['centroids.webp', await encodeWebp(192, 1, () => [0, 0, 0, 255]), 'invalid-data', /100 entries/],
      ['quats.webp', lossy, 'unsupported-feature', /quats.webp" is a lossy/],
      ['quats.webp', Buffer.from('<html>Not found</html>'), 'not-an-asset', /quats.webp" is an HTML/],
      ['quats.webp', images['quats.webp'].subarray(0, -3), 'truncated', /quats.webp/],
    ]) {
      await assertRefused(bundle({}, { [name]: bytes }), code, message);
    }
  });

  test('a wrong meta.json or archive is refused with the cause', async () => {
    await assertRefused(bundle({ version: 4 }), 'unsupported-version', /version 4/);
    await assertRefused(bundle({ count: 1e6 }), 'invalid-data', /1000000 splats/);
    await assertRefused(bundle({ sh0: { codebook: [1], files: ['sh0.webp'] } }), 'invalid-property', /sh0\/codebook/);
    await assertRefused(bundle({ quats: undefined }), 'missing-property', /quats/);
    await assertRefused(bundle({ quats: { files: ['gone.webp'] } }), 'companion-unavailable', /gone.webp/);
    await assertRefused(zipSync(images), 'unknown-type', /without a meta.json/);
    await assertRefused(zipSync({ 'lod-meta.json': new Uint8Array(2), a: filesOf() }), 'invalid-json', /LOD index/);
  });

  test('a ZIP64 archive gives the same scene, whichever of its numbers are wide', async () => {
    const expected = await readGaussians(bundle());
    const wide = ['size', 'packedSize', 'offset'];
    assert.deepEqual({ ...unzipSync(zip64(filesOf(), wide)) }, filesOf());
    for (const fields of [wide, ['size'], ['offset'], ['packedSize', 'offset'], []]) {
      assert.deepEqual(await readGaussians(zip64(filesOf(), fields)), expected, `${fields}`);
    }
  });

  test("an archive's comment may look like its last record, and its names may differ only in case", async () => {
    const expected = await readGaussians(bundle());
    const comment = Buffer.from('PK\x05\x06 is how the last record starts');
    const commented = Buffer.concat([bundle().subarray(0, -2), Buffer.of(comment.length, 0), comment]);
    assert.deepEqual(await readGaussians(commented), expected);
    assert.deepEqual(await readGaussians(bundle({}, { 'LOW.webp': images['high.webp'] })), expected);
  });

  test('an entry that does not match its checksum, or its size, is refused', async () => {
    const file = Buffer.from(bundle());
    const changed = (at, by) => edited(file, (view) => view.setUint8(at, file[at] + by));
    await assertRefused(changed(file.indexOf('10.001'), 1), 'decode-failed', /meta.json" does not match its checksum/);
    await assertRefused(changed(file.indexOf('RIFF') + 4, 2), 'decode-failed', /low.webp" does not match/);
    await assertRefused(changed(file.lastIndexOf('PK\x01\x02') + 25, -1), 'invalid-header', /two sizes/);
  });

  test('a meta.json may follow any amount of white space, and one in UTF-16 is refused as such', async () => {
    const text = `\r\n${JSON.stringify(META)}`;
    const resolve = (uri) => images[uri];
    assert.equal((await readGaussians(Buffer.from(' '.repeat(5000) + text), { resolve })).count, 2);
    for (const start of ['\ufeff', '']) {
      for (const file of [Buffer.from(start + text, 'utf16le'), Buffer.from(start + text, 'utf16le').swap16()]) {
        for (const options of [{}, { type: 'sog' }]) await assertRefused(file, 'invalid-json', /UTF-16/, options);
        await assertRefused(zipSync({ ...images, 'meta.json': file }), 'invalid-json', /meta.json is in UTF-16/);
      }
    }
  });

  test('decimated splats keep their opacity above 1', needsData(), async () => {
    assert.ok(Math.max(...(await readGaussians(sample('converted/playbot5-quarter.v3.sog'))).opacities) > 1.05);
  });

  test('with worker, large images are decoded by further workers', async (t) => {
    const file = await writeSplats(toy(80_000, 0), { type: 'sog' });
    releaseIdleWorkers();
    const spawn = t.mock.method(platform, 'spawnWorker');
    assert.deepEqual(await loadSplats(file, { worker: true }), await loadSplats(file));
    assert.ok(spawn.mock.callCount() > 1);
    const files = unzipSync(file);
    files['quats.webp'].fill(255, 25, 99);
    await assertRefused(zipSync(files, { level: 0 }), 'decode-failed', /quats.webp/, { worker: true });
  });
});

describe('a streamed SOG', () => {
  const bound = { min: [0, -1, 0], max: [1, 2, 3] };
  const leaf = (lods) => ({ bound, lods });
  const indexOf = (tree, more) => ({ lodLevels: 2, filenames: ['a/meta.json', 'b.sog'], tree, ...more });
  const options = { resolve: (uri) => (uri === 'b.sog' ? bundle({ shN: undefined }) : filesOf()[uri.slice(2)]) };

  test('a level has the splats that splat-transform reads for it, and then the environment', needsData(), async () => {
    const path = dataPath('splats/converted/lod-with-env/lod-meta.json');
    const sky = await readGaussians(dataPath('splats/converted/lod-with-env/env/meta.json'));
    for (const [lod, count] of [
      [undefined, 3000],
      [1, 1873],
    ]) {
      const expected = await readBySplatTransform(path, lod ?? 0);
      assertSameSplats(await readGaussians(path, { lod, environment: false }), expected);
      const scene = await readGaussians(path, { lod, worker: lod === 1 });
      assertSameSplats(slice(scene, 0, count), expected);
      assertSameSplats(slice(scene, count, scene.count), sky);
    }
    assert.deepEqual(
      await loadSplats(dataPath('splats/playbot/lod-meta.json'), { lod: 4 }),
      await loadSplats(dataPath('splats/playbot/4_0/meta.json')),
    );
  });

  test('only the runs that leaves name are read, from files of any degree', async () => {
    const children = [leaf({ 0: { file: 1, offset: 0, count: 1 } }), leaf({ 0: { file: 0, offset: 1, count: 1 } })];
    const scene = await readGaussians(jsonBytes(indexOf({ children })), options);
    const whole = await readGaussians(bundle());
    assertSameSplats(slice(scene, 0, 1), slice(whole, 1, 2));
    assertSameSplats(slice(scene, 1, 2), { ...slice(whole, 0, 1), sh: Array(9).fill(0) });
    assert.equal((await readGaussians(jsonBytes(indexOf({ children })), { ...options, lod: 1 })).count, 0);
  });

  test('a wrong level or index is refused with its place', async () => {
    const run = { file: 0, offset: 0, count: 2 };
    const file = jsonBytes(indexOf(leaf({ 0: run })));
    await assert.rejects(loadSplats(file, { lod: -1 }), TypeError);
    await assertRefused(file, 'invalid-reference', /no level 2.*0 \(finest\) to 1/, { lod: 2 });
    for (const [node, code, path] of [
      [leaf({ 0: { ...run, file: 2 } }), 'invalid-reference', '/tree/children/1/lods/0/file'],
      [leaf({ 0: { ...run, offset: 1 } }), 'invalid-reference', '/filenames/0'],
      [leaf({ 1: { ...run, count: -1 } }), 'invalid-property', '/tree/children/1/lods/1'],
      [leaf({ 2: run }), 'invalid-property', '/tree/children/1/lods'],
      [{ lods: {} }, 'missing-property', '/tree/children/1/bound'],
      [7, 'invalid-property', '/tree/children/1'],
    ]) {
      await assert.rejects(loadSplats(jsonBytes(indexOf({ children: [leaf({}), node] })), options), { code, path });
    }
    await assertRefused(jsonBytes(indexOf(leaf({}), { version: 2 })), 'unsupported-version', /version 2/);
  });

  test('an index of 100,000 leaves in a chain as deep becomes flat arrays', () => {
    let tree = { children: [] };
    for (let i = 100_000; i-- > 0; ) {
      tree = {
        children: [
          {
            bound: { min: [i, 0, 0], max: [i + 1, 1, 1] },
            lods: { 1: { file: i % 2, offset: i, count: 3 } },
            errors: [0, i],
          },
          tree,
        ],
      };
    }
    const index = parseLodIndex(indexOf(tree));
    assert.deepEqual(
      [index.leafCount, index.levelSplats, index.bounds],
      [100_000, [0, 300_000], { min: [0, 0, 0], max: [100_000, 1, 1] }],
    );
    assert.deepEqual([...index.leafBounds.subarray(-6)], [99_999, 0, 0, 100_000, 1, 1]);
    assert.deepEqual(
      [index.files, index.offsets, index.counts].map((array) => [...array.subarray(-2)]),
      [
        [-1, 1],
        [0, 99_999],
        [0, 3],
      ],
    );
  });
});
