import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { compress } from '@bokuweb/zstd-wasm';
import { loadSplats, readGaussians } from 'splatpack';
import { peakHeapBytes } from '../../../dist/runtime/wasm.js';
import { edited, hex, join8, words } from '../../support/bytes.js';
import { assertClose, splatAt } from '../../support/gaussians.js';
import { inChunks, SH_C0 } from '../../support/ply.js';
import { seededRandom } from '../../support/random.js';
import { ARRAYS, header, oldSpz, spz4, zstdOfZeros } from '../../support/spz.js';
import { assertRefused, withWarnings } from './support.js';

const record = (type, payload) => join8(words(type, payload.length), payload);

function assertWorkedExample(gaussians, degrees = 0.001) {
  const { position, rotation, scale, color, opacity } = splatAt(gaussians, 0);
  assert.deepEqual(position, [1.5, -2.25, 0.125]);
  assertClose(rotation, [0.2, -0.4, 0.4, 0.8], { absolute: degrees });
  assertClose(scale, [-3, -4, -5].map(Math.exp), { relative: 1e-6 });
  assertClose([...color, opacity], [0.5 + SH_C0, 0.5, 0.5 - SH_C0, 0.731], { absolute: 0.004 });
}

describe('SPZ', () => {
  test('every version gives the same splat, with or without gzip', async () => {
    const v2 = join8(header({ version: 2 }), ...ARRAYS.slice(0, 4), hex('99 4D B3'));
    const v1 = join8(header({ version: 1 }), hex('00 3E 80 C0 00 30'), ...ARRAYS.slice(1, 4), hex('99 4D B3'));
    for (const [file, tolerance] of [[v1, 0.005], [v2, 0.005], [oldSpz()], [spz4()]]) {
      assertWorkedExample(await readGaussians(file, { strict: true }), tolerance);
      assertWorkedExample(await readGaussians(gzipSync(file), { strict: true }), tolerance);
    }
  });

  test('an alpha byte of 255 is an opacity of exactly 1', async () => {
    assert.equal((await readGaussians(edited(oldSpz(), (view) => view.setUint8(25, 255)))).opacities[0], 1);
  });

  test('a file without splats is an empty scene', async () => {
    assert.equal((await loadSplats(gzipSync(header({ count: 0 })))).count, 0);
    assert.equal((await loadSplats(spz4({ count: 0 }, []))).count, 0);
  });

  test('the axes come from their extension, among others, before or behind the arrays', async () => {
    const extensions = join8(
      record(0x12340001, [1, 2, 3]),
      record(0xadbe0003, words(6)),
      record(0xadbe0002, words(0, 0, 0)),
    );
    for (const file of [gzipSync(oldSpz({ flags: 3 }, extensions)), spz4({ flags: 3 }, ARRAYS, { extensions })]) {
      const { axes, antialiased, positions } = await readGaussians(file, { strict: true });
      assert.deepEqual([axes, antialiased, [...positions]], ['RDF', true, [1.5, -2.25, 0.125]]);
      assert.deepEqual([...(await readGaussians(file, { axes: 'RUB' })).positions], [1.5, 2.25, -0.125]);
    }
    assert.equal((await readGaussians(oldSpz({ flags: 2 }, record(0xadbe0003, words(0))))).axes, 'RUB');
    await assertRefused(oldSpz({ flags: 2 }, record(0xadbe0003, words(17))), 'invalid-data', /system 17/);
    await assertRefused(oldSpz({ flags: 2 }, words(1, 100)), 'truncated', /extension/);
  });

  test('skippable zstd frames are stepped over', async () => {
    const streams = ARRAYS.map((array) => compress(array, 1));
    streams[4] = join8(streams[4], words(0x184d2a53, 300_000), new Uint8Array(300_000), words(0x184d2a50, 0));
    assertWorkedExample(await readGaussians(spz4({}, ARRAYS, { streams }), { strict: true }));
  });

  test('version 4 over 4 MiB equals version 3, here and in workers, at degree 3', async () => {
    const [count, random] = [70_001, seededRandom(4)];
    const arrays = [9, 1, 3, 3, 4, 45].map((stride) => new Uint8Array(stride * count).map(() => random() * 256));
    const v4 = spz4({ count, degree: 3 }, arrays);
    assert.ok(v4.length > 4 << 20);
    const expected = await readGaussians(gzipSync(join8(header({ count, degree: 3 }), ...arrays), { level: 0 }));
    assert.deepEqual(
      splatAt(expected, count - 1).sh,
      Array.from(arrays[5].subarray(-45), (byte) => (byte - 128) / 128),
    );
    assert.deepEqual(await readGaussians(v4), expected);
    assert.deepEqual(await readGaussians(v4, { worker: true }), expected);
  });

  test('a scene far larger than the heap loads', async () => {
    const count = 1_200_000;
    const arrays = [9, 1, 3, 3, 4, 45].map((stride) => new Uint8Array(stride * count));
    assert.equal((await loadSplats(spz4({ count, degree: 3 }, arrays))).sh.byteLength, 52 * count);
    assert.ok(peakHeapBytes() <= 8 << 20);
  });

  test('what is recognised and not supported is refused by name', async () => {
    await assertRefused(gzipSync(oldSpz({ flags: 0x80 })), 'unsupported-feature', /Spark LOD/);
    await assertRefused(oldSpz({ version: 5 }), 'unsupported-version', /version 5/);
    await assertRefused(oldSpz({ degree: 5 }), 'invalid-header', /degree is 5/);
    await assertRefused(gzipSync('ply\nformat ascii 1.0\n'), 'unknown-type', /gzip.*Decompress/);
  });

  test('a header that promises too much is refused before anything is inflated', async () => {
    await assertRefused(gzipSync(oldSpz({ count: 6e7 })), 'truncated', /cannot hold/);
    await assertRefused(oldSpz({ count: 6e7 }), 'truncated', /60000000 splats/);
    await assertRefused(spz4({ count: 6e7 }), 'invalid-header', /540000000 bytes/);
    // Each of these sizes is right in its low 32 bits.
    await assertRefused(
      edited(spz4(), (view) => view.setUint32(44, 1, true)),
      'invalid-header',
      /4294967305/,
    );
    await assertRefused(
      edited(spz4(), (view) => view.setUint32(36, 1, true)),
      'truncated',
      /streams/,
    );
  });

  test('a stream may be several zstd frames, of any window, which must give exactly its array', async () => {
    const withScales = (...frames) =>
      spz4({}, ARRAYS, { streams: ARRAYS.map((a) => compress(a, 1)).with(3, join8(...frames)) });
    const first = compress(Buffer.of(0x70), 1);
    const { scales } = await readGaussians(withScales(first, zstdOfZeros(1, 30), zstdOfZeros(1, 10)));
    assertClose(scales, [-3, -10, -10].map(Math.exp), { relative: 1e-6 });
    await assertRefused(withScales(first, zstdOfZeros(1)), 'decode-failed', /scales/);
    await assertRefused(withScales(first, zstdOfZeros(3)), 'decode-failed', /scales/);
    await assertRefused(withScales(first, zstdOfZeros(2).subarray(0, -1)), 'decode-failed', /scales/);
  });

  test('a wrong checksum is refused, and a little surplus gets a warning', async () => {
    const file = new Uint8Array(gzipSync(oldSpz()));
    await assertRefused(
      edited(file, (view) => view.setUint32(file.length - 8, 0)),
      'decode-failed',
      /damaged/,
    );
    await assertRefused(
      inChunks(file.subarray(0, -9), () => 7),
      'decode-failed',
      /cut short/,
    );
    assert.deepEqual((await withWarnings(gzipSync(oldSpz({}, [1, 2, 3])))).warnings, ['trailing-data']);
    assert.deepEqual((await withWarnings(join8(spz4(), [1, 2, 3]))).warnings, ['trailing-data']);
  });
});
