// maxBytes and minPsnr, and the rounding of published sites.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { compareSplats, editGaussians, readGaussians, writeSplats } from 'splatpack';
import { publishSplats } from 'splatpack/publish';
import { room, sceneOf } from '../../support/places.js';
import { toy } from '../../support/toy.js';
import { splatpack } from '../cli/support.js';
import { scratchFolder } from './support.js';

const scene = toy(4000, 1);
const folder = scratchFolder();

async function encode(source, options) {
  const reports = [];
  const bytes = await writeSplats(source, { type: 'sog', ...options, onEncoded: (report) => reports.push(report) });
  assert.equal(reports.length, 1);
  return { bytes, report: reports[0] };
}

/** Cameras of another kind than the encoder's: they stand on a cube's corners and faces, and look past the middle. */
const cameras = [
  [0.8, 1.1, 0.8],
  [-0.8, 1.1, 0.8],
  [0.8, -0.6, -0.8],
  [-1.3, 0.4, 0],
  [0, 0.4, -1.3],
  [0.1, 1.7, 0],
].map((position) => ({ position, target: [0.1, 0.3, 0], fov: 55 }));
const score = async (file, source = scene) => (await compareSplats(source, file, { cameras, width: 256 })).psnr;

for (const [type, maxBytes, simplifiedCount] of [
  ['sog', 14_000, 700],
  ['spz', 15_000, 950],
]) {
  test(`${type}: maxBytes is met within 3%, and looks better than simplifying to a larger file`, async () => {
    const fractions = [];
    const { bytes, report } = await encode(scene, { type, maxBytes, onProgress: (p) => fractions.push(p.fraction) });
    assert.ok(bytes.length <= maxBytes && bytes.length >= 0.97 * maxBytes, `${bytes.length} bytes`);
    const { count, shDegree } = await readGaussians(bytes);
    assert.deepEqual({ ...report, psnr: 0 }, { bytes: bytes.length, count, shDegree, psnr: 0 });
    assert.deepEqual(
      fractions,
      fractions.toSorted((a, b) => a - b),
    );
    const simplified = await writeSplats(scene, { type, simplify: { count: simplifiedCount } });
    assert.ok(simplified.length > maxBytes, `${simplified.length} bytes`);
    const [ours, theirs] = [await score(bytes), await score(simplified)];
    assert.ok(ours > theirs + 1, `${ours} dB against ${theirs}`);
    assert.ok(Math.abs(ours - report.psnr) < 2, `${ours} dB, and ${report.psnr} were reported`);
  });
}

test('minPsnr holds from other cameras in under two thirds of the bytes, with or without workers', async () => {
  const { bytes, report } = await encode(scene, { minPsnr: 40, worker: false });
  assert.ok(report.psnr >= 40 && report.psnr < 41.5, `${report.psnr} dB`);
  assert.ok((await score(bytes)) > 39);
  assert.ok(bytes.length < (2 / 3) * (await writeSplats(scene, { type: 'sog' })).length);
  assert.deepEqual((await encode(scene, { minPsnr: 40, worker: true })).bytes, bytes);
});

test('a lower minPsnr gives a smaller file, which scores near its target', async () => {
  const reports = [];
  for (const minPsnr of [20, 26, 29, 32]) {
    const { report } = await encode(scene, { minPsnr });
    assert.ok(report.psnr >= minPsnr && report.psnr < minPsnr + 1.5, `${report.psnr} dB for ${minPsnr}`);
    assert.ok(report.bytes > (reports.at(-1)?.bytes ?? 0), `${report.bytes} bytes for ${minPsnr} dB`);
    reports.push(report);
  }
});

test('a room keeps its walls closed for a visitor who looks where the survey did not', async () => {
  const place = sceneOf(room(5000));
  const { bytes } = await encode(place, { minPsnr: 36 });
  const corners = [
    { position: [2, 1, 2], target: [3, 1.5, 3] },
    { position: [-2, -1, 1], target: [-2.2, -1.5, 1.1] },
    { position: [0, 1.2, 0], target: [0.2, 1.5, 0] },
  ];
  const { psnr } = await compareSplats(place, bytes, { cameras: corners, width: 128, background: '#ff00ff' });
  assert.ok(psnr > 30, `${psnr} dB`);
});

test('odd scenes meet a target: tiny units, flat and antialiased splats, linear colour, opacity above 1', async () => {
  const odd = {
    ...(await editGaussians(toy(1000, 0), { scale: 1e-4 })),
    antialiased: true,
    colorSpace: 'linear',
  };
  odd.scales = odd.scales.map((scale, i) => (i % 3 === 2 ? 0 : scale));
  odd.opacities = odd.opacities.map((opacity) => 1.4 * opacity);
  const { bytes } = await encode(odd, { minPsnr: 42 });
  assert.ok((await compareSplats(odd, bytes, { width: 256 })).psnr > 40);
  const read = await readGaussians(bytes);
  assert.ok(Math.max(...read.opacities) > 1.2);
  assert.ok(read.scales.every((scale, i) => i % 3 !== 2 || scale < 1e-8));
});

test('a black object is kept, and a size is met where the SH degree would jump over it', async () => {
  const black = { ...toy(1000, 0), colors: new Float32Array(3000) };
  const { bytes } = await encode(black, { minPsnr: 40 });
  assert.ok((await compareSplats(black, bytes, { width: 128, background: '#ffffff' })).psnr > 35);
  for (const maxBytes of [9000, 10_500, 12_000]) {
    const { length } = (await encode(toy(1000, 1), { maxBytes })).bytes;
    assert.ok(length <= maxBytes && length >= 0.97 * maxBytes, `${length} of ${maxBytes} bytes`);
  }
});

test('a target that cannot be met names the nearest, which can', async () => {
  const small = toy(200, 1);
  for (const [option, value, pattern] of [
    ['maxBytes', 100, /is (\d+) bytes/],
    ['minPsnr', 90, /is ([\d.]+) dB/],
  ]) {
    const error = await encode(small, { [option]: value }).then(assert.fail, (thrown) => thrown);
    assert.equal(error.code, 'target-unreachable');
    await encode(small, { [option]: Number(pattern.exec(error.message)[1]) });
  }
  await assert.rejects(encode(small, { minPsnr: 45, maxBytes: 3000 }), /does not fit in 3000 bytes at 45 dB/);
});

test('with bytes to spare every splat stays, and one splat or an invisible scene gives a file', async () => {
  assert.equal((await encode(toy(200, 1), { maxBytes: 1e6 })).report.count, 200);
  const one = await editGaussians(scene, { keep: [7] });
  assert.equal((await encode(one, { minPsnr: 30 })).report.count, 1);
  const invisible = { ...toy(100, 0), opacities: new Float32Array(100) };
  assert.deepEqual(
    [...(await readGaussians((await encode(invisible, { maxBytes: 9000 })).bytes)).opacities].filter(Boolean),
    [],
  );
});

test('wrong targets are refused before any work, and a running job can be aborted', async () => {
  for (const [options, message] of [
    [{ type: 'ply', maxBytes: 1e6 }, /maxBytes is a setting of spz and sog/],
    [{ type: 'sog', maxBytes: '1MB' }, /whole number of bytes/],
    [{ type: 'sog', minPsnr: Number.NaN }, /minPsnr/],
    [{ type: 'spz', minPsnr: 40, shBits: 4 }, /shBits cannot be combined/],
    [{ type: 'sog', maxBytes: 1e6, fullPrecision: true }, /fullPrecision cannot be combined/],
  ]) {
    await assert.rejects(writeSplats(scene, options), message);
  }
  const stop = new AbortController();
  const onProgress = ({ fraction }) => fraction > 0.1 && stop.abort();
  await assert.rejects(encode(scene, { maxBytes: 9000, signal: stop.signal, onProgress }), { name: 'AbortError' });
});

test('the command line takes a size with a unit, reports the score, and does not replace its input', async () => {
  const input = join(folder, 'in.sog');
  writeFileSync(input, await writeSplats(toy(500, 1), { type: 'sog' }));
  const before = readFileSync(input);
  const run = (...args) => splatpack(folder, 'convert', 'in.sog', ...args);
  const [loose, inPlace, wrong] = await Promise.all([
    run('loose/meta.json', '--max-bytes', '7.5kB', '--json'),
    run('in.sog', '--force', '--min-psnr', '30'),
    run('out.ply', '--max-bytes', '1MB'),
  ]);
  const { bytes, encoded } = JSON.parse(loose.stdout);
  assert.ok(bytes <= 7500 && bytes === encoded.bytes, loose.stdout);
  assert.match(loose.stderr, /It scores [\d.]+ dB in close views/);
  assert.equal((await readGaussians(join(folder, 'loose/meta.json'))).count, encoded.count);
  assert.match(inPlace.stderr, /was left as it is/);
  assert.deepEqual(readFileSync(input), before);
  assert.match(wrong.stderr, /--max-bytes does not apply/);
  assert.ok(!existsSync(join(folder, 'out.ply')));
});

async function publish(source, options) {
  const files = new Map();
  for await (const { path, bytes } of publishSplats(source, options)) files.set(path, bytes);
  const sizeOf = (pattern) =>
    [...files].reduce((sum, [path, { length }]) => sum + (pattern.test(path) ? length : 0), 0);
  return { sizeOf, finest: await readGaussians(files.get('scene.json'), { resolve: (uri) => files.get(uri) }) };
}

test('a site keeps every splat at about 42 dB in fewer bytes, and its levels add under half', async () => {
  const large = toy(13_000, 1);
  const [site, exact] = [await publish(large), await publish(large, { fullPrecision: true })];
  assert.equal(site.finest.count, large.count);
  const [rounded, full] = [await score(site.finest, large), await score(exact.finest, large)];
  assert.ok(rounded > 40 && full > rounded + 3, `${rounded} and ${full} dB`);
  assert.ok(
    site.sizeOf(/\.bin$/) < 0.8 * exact.sizeOf(/\.bin$/),
    `${site.sizeOf(/\.bin$/)} of ${exact.sizeOf(/\.bin$/)} bytes`,
  );
  assert.ok(site.sizeOf(/^scene\/\d/) < 1.5 * site.sizeOf(/^scene\/0-/));
});

test('a site fits its maxBytes, or names a size that it does fit', async () => {
  const error = await publish(scene, { maxBytes: 2000 }).then(assert.fail, (thrown) => thrown);
  assert.equal(error.code, 'target-unreachable');
  for (const maxBytes of [Number(/about (\d+) bytes/.exec(error.message)[1]), 40_000]) {
    const { sizeOf } = await publish(scene, { maxBytes });
    const size = sizeOf(/^(scene|index)/);
    assert.ok(size <= maxBytes && size > 0.5 * maxBytes, `${size} of ${maxBytes} bytes`);
  }
});
