import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { describe, test } from 'node:test';
import { decodeSplats, inspect, loadSplats, readGaussians, writeSplats } from 'splatpack';
import { join8 } from '../../support/bytes.js';
import { dataPath, needsData } from '../../support/data.js';
import { assertClose, randomGaussians, splatAt } from '../../support/gaussians.js';
import { inChunks } from '../../support/ply.js';
import { samplePath as path, sampleBytes, sampleJson, TOY_SPLATS } from '../../support/samples.js';
import { edgeCase } from '../gltf/builder.js';
import { angleBetweenGaussians } from './support.js';

const codes = ({ problems }) => problems.map(({ severity, code }) => `${severity} ${code}`);

/** Each measure of one splat, in double precision. */
function errorsOf(a, b) {
  const largest = (name, error = (x, y) => Math.abs(x - y)) =>
    Math.max(0, ...a[name].map((x, i) => error(x, b[name][i] ?? 0)));
  return {
    position: Math.hypot(...a.position.map((value, i) => value - b.position[i])),
    rotation: angleBetweenGaussians(a, b),
    scale: largest('scale', (p, q) => Math.abs(p - q) / Math.max(p, q)),
    color: largest('color'),
    opacity: Math.abs(a.opacity - b.opacity),
    sh: largest('sh'),
  };
}

describe('inspect', () => {
  test('names the type and version of each file, and what a load would give', async () => {
    for (const [name, type, version] of [
      ['toy.ply', 'ply', null],
      ['toy.compressed.ply', 'compressed-ply', null],
      ['toy.v3-aa.spz', 'spz', 3],
      ['toy.splat', 'splat', null],
      ['toy.ksplat', 'ksplat', 1],
      ['toy.v3.sog', 'sog', 3],
      ['toy.glb', 'glb', null],
    ]) {
      const found = await inspect(path(name), { measureLoss: false });
      assert.deepEqual(
        [found.type, found.version, found.bytes, found.problems],
        [type, version, statSync(path(name)).size, []],
      );
      const splats = await loadSplats(path(name));
      for (const key of ['count', 'shDegree', 'axes', 'antialiased', 'bounds'])
        assert.deepEqual(found.splats[key], splats[key]);
      assert.equal(found.splats.layouts.compact.loss, null);
    }
  });

  test('gives the bytes of each layout, and the errors of a real round trip through it', async () => {
    const degreeFour = await writeSplats(randomGaussians(1, 4), { type: 'ply' });
    for (const [name, source] of Object.entries({ ply: path('toy.ply'), splat: path('toy.splat'), degreeFour })) {
      const found = await inspect(source);
      assert.deepEqual(JSON.parse(JSON.stringify(found)), found);
      const original = await readGaussians(source);
      for (const [format, { bytes, shBytes, loss }] of Object.entries(found.splats.layouts)) {
        const splats = await loadSplats(source, { format });
        const sizes = [splats.sh, splats.color, splats.transformA, splats.transformB].map(
          (plane) => plane?.byteLength ?? 0,
        );
        assert.deepEqual([bytes, shBytes], [sizes.reduce((sum, size) => sum + size), sizes[0]]);
        const unpacked = await decodeSplats(splats);
        const errors = Array.from({ length: original.count }, (_, i) =>
          errorsOf(splatAt(original, i), splatAt(unpacked, i)),
        );
        for (const [measure, { worst, mean }] of Object.entries(loss)) {
          const all = errors.map((error) => error[measure]);
          const expected = [Math.max(...all), all.reduce((sum, error) => sum + error) / all.length];
          assertClose(
            [worst, mean],
            expected,
            { relative: 0.01, absolute: measure === 'rotation' ? 1e-4 : 1e-7 },
            `${name} ${format} ${measure}`,
          );
        }
      }
    }
  });

  test('describes the levels of a streamed SOG, and reads the one asked for', async () => {
    const { splats } = await inspect(path('streamed/lod-meta.json'), { lod: 1, environment: false });
    assert.equal(splats.count, 1800);
    assert.deepEqual(splats.lod, {
      level: 1,
      levelSplats: [TOY_SPLATS, 1800],
      leafCount: 8,
      fileCount: sampleJson('streamed/lod-meta.json').filenames.length,
      environment: 'env/meta.json',
    });
  });

  test('describes a glTF, and from a stream its splats too', async () => {
    const mesh = await inspect(edgeCase('zero-base.glb'));
    assert.deepEqual([mesh.type, mesh.splats, mesh.gltf.sparse.map(({ hasBase }) => hasBase)], ['glb', null, [false]]);
    const streamed = await inspect(inChunks(sampleBytes('toy.glb'), () => 9999));
    assert.deepEqual([streamed.gltf.counts.vertices, streamed.splats.count], [3000, 3000]);
  });

  test('describes a glTF whose splats are an SPZ', needsData(), async () => {
    const compressed = await inspect(dataPath('gltf/splats/cesium-native/basic.glb'));
    assert.deepEqual([compressed.splats.count, codes(compressed).filter((code) => code.startsWith('error'))], [1, []]);
    assert.equal(compressed.gltf.counts.vertices, 1);
  });

  test('lists errors and warnings, with what was learnt before them', async () => {
    const spz = sampleBytes('toy.spz');
    assert.deepEqual(codes(await inspect(join8(spz, [1]))), ['warning trailing-data']);
    const cut = await inspect(spz.subarray(0, 5000));
    assert.deepEqual([cut.type, cut.splats, codes(cut)], ['spz', null, ['error truncated']]);
    const late = await inspect(inChunks(sampleBytes('toy.ply').subarray(0, -9), () => 9999));
    assert.deepEqual([late.splats.count, late.splats.bounds, codes(late)], [3000, null, ['error truncated']]);
    assert.deepEqual(codes(await inspect(edgeCase('bad-index-past-count.glb'))), ['error sparse-index-out-of-range']);
    assert.deepEqual(codes(await inspect(path('absent.ply'))), ['error read-failed']);
    assert.deepEqual(codes(await inspect(Buffer.from('hello'))), ['error unknown-type']);
  });

  test('under strict, lists as an error each broken rule that a strict load would refuse', async () => {
    const ply = join8(sampleBytes('toy.ply'), [1]);
    const rows = Buffer.from(ply).indexOf('end_header\n') + 11;
    new DataView(ply.buffer, ply.byteOffset).setFloat32(rows, Number.NaN, true);
    assert.deepEqual(codes(await inspect(ply, { strict: true })), ['error trailing-data', 'error invalid-splats']);
    const unsorted = await inspect(edgeCase('bad-unsorted.glb'), { strict: true });
    assert.ok(codes(unsorted).includes('error sparse-unsorted'));
    assert.equal(unsorted.gltf.sparse.length, 1);
  });

  test('rejects for a wrong argument or an abort', async () => {
    await assert.rejects(inspect(7), TypeError);
    await assert.rejects(inspect(path('toy.ply'), { onWarning: 1 }), TypeError);
    await assert.rejects(
      inspect(path('toy.ply'), { signal: AbortSignal.abort('enough') }),
      (reason) => reason === 'enough',
    );
  });
});
