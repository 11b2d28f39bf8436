import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { inspect, loadSplats, readGaussians, streamGaussians } from 'splatpack';
import { importPeer } from '../../peers/index.js';
import { dataPath, needsData } from '../../support/data.js';
import { assertClose, splatAt } from '../../support/gaussians.js';
import { inChunks, SH_C0 } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { sampleBytes, samplePath } from '../../support/samples.js';
import {
  angleBetweenGaussians,
  assertRefused,
  assertSameSplats,
  readBySplatTransform,
  sample,
  slice,
} from './support.js';

const path = (name) => dataPath(`splats/${name}`);
const listed = (folder, pattern) =>
  readdirSync(dataPath(folder), { recursive: true }).filter((name) => pattern.test(name));

/** From a stream in odd chunks, block by block, at a lower degree and in a worker. */
async function assertReadsAlike(file) {
  const random = seededRandom(1);
  const whole = await readGaussians(file);
  const chunks = inChunks(readFileSync(file), () => 1 + Math.floor(random() * 5000));
  assert.deepEqual(await readGaussians(chunks, { type: file.replace(/.*\./, '') }), whole);
  for await (const block of streamGaussians(file)) assert.deepEqual(block, whole);
  for (const maxShDegree of [0, 1].filter((degree) => degree < whole.shDegree))
    assertSameSplats(await readGaussians(file, { maxShDegree }), slice(whole, 0, whole.count, maxShDegree));
  assert.deepEqual(await loadSplats(file, { worker: true }), await loadSplats(file));
}

describe('sample files', needsData(), () => {
  test('each SOG, .splat, .ksplat and GLB equals what splat-transform reads', async () => {
    // The finer levels of PLAYBOT differ from the others only in size; webp.test.js has their images.
    const names = listed('splats', /(\.sog|\.k?splat|\.glb|\/meta\.json)$/).filter(
      (name) => !/playbot\/[0-2]_/.test(name),
    );
    assert.ok(names.length >= 22);
    for (const name of names) {
      const expected = await readBySplatTransform(path(name));
      // It takes a .splat's rotation byte as 2v/255 - 1, where the format has (v - 128)/128.
      const loose = { rotations: name.endsWith('.splat') ? 0.012 : undefined };
      await readGaussians(path(name), { strict: true })
        .then((actual) => assertSameSplats(actual, expected, loose))
        .catch((error) => assert.fail(`${name}: ${error.message}`));
    }
  });

  test('each SPZ equals what the reference library reads', async () => {
    const spz = await (await importPeer('@adobe/spz')).default({ print() {} });

    for (const name of listed('splats', /\.spz$/)) {
      const actual = await readGaussians(path(name), { strict: true });
      // The library takes the older versions only as gzip.
      const bytes = name.includes('raw') ? gzipSync(sample(name)) : sample(name);
      const cloud = spz.loadSpzFromBuffer(bytes, { to: spz.CoordinateSystem[actual.axes] });
      assert.equal(actual.antialiased, cloud.antialiased);
      const unit = (q) => q.map((value, i) => value / Math.hypot(...q.subarray(i - (i % 4), i - (i % 4) + 4)));
      assertSameSplats(
        actual,
        {
          count: cloud.numPoints,
          shDegree: cloud.shDegree,
          positions: cloud.positions,
          rotations: unit(cloud.rotations),
          scales: cloud.scales.map(Math.exp),
          colors: cloud.colors.map((dc) => 0.5 + SH_C0 * dc),
          opacities: cloud.alphas.map((logit) => 1 / (1 + Math.exp(-logit))),
          sh: cloud.sh,
          // In f32, w = √(1 - x² - y² - z²) has few digits near zero.
        },
        { rotations: bytes[4] === 4 || name.includes('v3') ? undefined : 3e-4 },
      );
    }
  });

  /** What each type's quantisation allows. Colours and SH are compared after clamping to the type's range. */
  const PRECISION = {
    ply: { position: 1e-3, degrees: 0.28, scale: 0.01, color: 0.01, sh: 0.02, shRange: 4 },
    glb: { position: 0, degrees: 0.001, scale: 1e-5, color: 1e-6, sh: 1e-6, shRange: 9 },
    spz: {
      position: 2.2e-4,
      degrees: 0.3,
      scale: 0.033,
      color: 0.004,
      colorRange: [-0.4403, 1.4403],
      sh: 0.07,
      shRange: 1,
    },
    splat: { position: 0, degrees: 1.8, scale: 1e-5, color: 0.004, colorRange: [0, 1] },
    ksplat: { position: 3e-5, degrees: 0.1, scale: 0.002, color: 0.004, colorRange: [0, 1], sh: 0.014, shRange: 1.5 },
    // Its SH is a palette of 2,048 entries for 3,000 splats.
    sog: { position: 1e-4, degrees: 2.2, scale: 0.05, color: 0.03, sh: 0.6, shRange: 9 },
  };

  test('all the playbot5 files hold the same scene', async () => {
    const original = await readGaussians(path('converted/playbot5.ply'));
    const names = listed('splats/converted', /^playbot5\./);
    assert.equal(names.length, 15);
    for (const name of names) {
      const sourceAxes = /spz-js|st-v4|v2\.spz|extframe/.test(name) ? 'RDF' : undefined;
      const scene = await readGaussians(path(`converted/${name}`), { sourceAxes, axes: 'RDF' });
      const allowed = { ...PRECISION[name.replace(/.*\./, '')] };
      // Version 2 rebuilds w from three bytes, which near w = 0 loses much.
      if (/spz-js|v2\.spz/.test(name)) allowed.degrees = 15;
      // This one was quantised, turned and quantised again.
      if (name.includes('rfu')) Object.assign(allowed, { sh: 0.16, degrees: 0.6 });
      assert.equal(scene.count, 3000);
      const [low, high] = allowed.colorRange ?? [-9, 9];
      const color = (splat) => splat.color.map((value) => Math.min(high, Math.max(low, value)));
      const sh = (splat) => splat.sh.map((value) => Math.min(allowed.shRange, Math.max(-allowed.shRange, value)));
      for (let i = 0; i < 3000; i += 23) {
        const splat = splatAt(scene, i);
        const [x, y, z] = splat.position;
        const p = original.positions;
        const apart = original.opacities.map(
          (_, j) => (p[3 * j] - x) ** 2 + (p[3 * j + 1] - y) ** 2 + (p[3 * j + 2] - z) ** 2,
        );
        const match = splatAt(original, apart.indexOf(Math.min(...apart)));
        assertClose(splat.position, match.position, { absolute: allowed.position }, `${name} position`);
        assertClose([angleBetweenGaussians(splat, match)], [0], { absolute: allowed.degrees }, `${name} angle`);
        assertClose(splat.scale, match.scale, { relative: allowed.scale }, `${name} scale`);
        assertClose(color(splat), color(match), { absolute: allowed.color }, `${name} colour`);
        assertClose([splat.opacity], [match.opacity], { absolute: 0.005 }, `${name} opacity`);
        if (allowed.sh) assertClose(sh(splat), sh(match), { absolute: allowed.sh }, `${name} SH`);
      }
    }
  });

  test('kinds that we do not write read alike in every way', async () => {
    for (const ending of ['v2.spz', 'v4-ext-rfu.spz', 'level0.ksplat', 'level1.ksplat', 'level2.ksplat'])
      await assertReadsAlike(path(`converted/playbot5.${ending}`));
  });
});

describe('generated files', () => {
  const ONE_OF_EACH = ['v3-aa.spz', 'spz', 'splat', 'ksplat', 'sog', 'v3.sog', 'glb'].map((ending) => `toy.${ending}`);

  test('each type reads alike from a stream in odd chunks, block by block, at a lower degree and in a worker', async () => {
    for (const name of ONE_OF_EACH) await assertReadsAlike(samplePath(name));
  });

  test('a name or a type outranks sniffing for the types without a magic number', async () => {
    const looksLikePly = sampleBytes('toy.splat').slice(0, 4 * 32);
    looksLikePly.set(Buffer.from('ply\n'));
    assert.equal((await loadSplats(new File([looksLikePly], 'Scene.SPLAT'))).count, 4);
    assert.equal((await loadSplats(new File([looksLikePly], 'scene.ksplat'), { type: 'splat' })).count, 4);
    assert.equal((await inspect(new File([sampleBytes('toy.sog')], 'scene.ply'))).type, 'sog');
    await assertRefused(sampleBytes('toy.splat'), 'unknown-type', /Pass type as 'splat'/);
    await assertRefused(sampleBytes('toy.sog'), 'wrong-type', /'spz'/, { type: 'spz' });
    await assertRefused(Buffer.from('{"error": "denied"}'), 'unknown-type', /not a splat file/);
    for (const type of ['obj', 'toString', 3]) await assert.rejects(loadSplats(looksLikePly, { type }), TypeError);
  });

  test('an error page or a Git LFS pointer is named as such, whatever the file is called', async () => {
    for (const name of ['a.splat', 'a.ksplat', 'a.spz', 'a.sog']) {
      await assertRefused(new File(['<!doctype html>'.padEnd(64)], name), 'not-an-asset', /HTML/);
      await assertRefused(new File(['version https://git-lfs.github.com/spec/v1'], name), 'not-an-asset', /Git LFS/);
    }
  });

  test('an abort rejects with its reason', async () => {
    for (const name of [...ONE_OF_EACH, 'streamed/lod-meta.json']) {
      const controller = new AbortController();
      const options = { signal: controller.signal, onProgress: () => controller.abort('enough') };
      await assert.rejects(loadSplats(samplePath(name), options), (reason) => reason === 'enough');
    }
  });
});
