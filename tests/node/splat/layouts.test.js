import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { decodeSplats, encodeSplats, GSPLATDATA_COMPACT, GSPLATDATA_LARGE, GSPLATDATA_TIGHT } from 'splatpack';
import {
  angleBetween,
  assertClose,
  colorToward,
  covariance,
  randomGaussians,
  splatAt,
} from '../../support/gaussians.js';
import * as reference from '../../support/reference-layouts.js';

const FORMATS = [GSPLATDATA_COMPACT, GSPLATDATA_TIGHT, GSPLATDATA_LARGE];
/** Around a vector of four, a block of 256 and a window of 2,048. */
const COUNTS = [0, 1, 3, 5, 255, 256, 257, 2047, 2049];

function one({ position = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1], color = [1, 1, 1], opacity = 1, sh }) {
  const [positions, rotations, scales, colors, opacities] = [position, rotation, scale, color, [opacity]].map((row) =>
    Float32Array.from(row),
  );
  return { count: 1, positions, rotations, scales, colors, opacities, sh: sh && Float32Array.from(sh) };
}

const roundTrip = async (splat, options) => splatAt(await decodeSplats(await encodeSplats(one(splat), options)), 0);

/** Calls `check(original, splats, i)` for every splat of seeded scenes of every awkward size and degree. */
async function forEachSplat(format, check) {
  const scenes = fc.tuple(fc.constantFrom(...COUNTS), fc.integer({ min: 0, max: 3 }), fc.nat());
  const property = fc.asyncProperty(scenes, async ([count, degree, seed]) => {
    const gaussians = randomGaussians(count, degree, seed);
    const splats = await encodeSplats(gaussians, { format });
    const decoded = await decodeSplats(splats);
    assert.deepEqual([splats.count, decoded.count, splats.shDegree], [count, count, degree]);
    for (let i = 0; i < count; i++) check(splatAt(gaussians, i), splatAt(decoded, i), splats, i);
  });
  const examples = COUNTS.map((count, i) => [[count, (i + 1) % 4, i]]);
  await fc.assert(property, { seed: 1, numRuns: 16, examples, endOnFailure: true });
}

describe('published vectors', () => {
  const [e3, e4, e5] = [-3, -4, -5].map(Math.exp);
  for (const [rotation, scale, color, opacity, words] of [
    [[0.2, -0.4, 0.4, 0.8], [e3, e4, e5], [0.75, 0.5, 0.25], 0.8, [0x10080180, 0xa6167498, 0xb655616d]],
    [[0.5, 0.5, -0.5, -0.5], [0, 1e-7, 1e5], [-0.2, 1.4, 5], 1, [0xffd66000, 0xb412f25e, 0xccff0100]],
    [[0.6, 0.64, 0.48, 0], [1, 0.02, 7], [1.1, 0, 3], 0, [0xbfc00233, 0xbd747e66, 0x00a96292]],
  ]) {
    test(`compact and tight give the words of rotation ${rotation}`, async () => {
      const gaussians = one({ rotation, scale, color, opacity });
      const compact = await encodeSplats(gaussians);
      const tight = await encodeSplats(gaussians, { format: 'tight' });
      assert.deepEqual([compact.color[0], compact.transformA[3], compact.transformB[0]], words);
      assert.deepEqual([tight.color[0], tight.transformA[2], tight.transformA[3]], words);
    });
  }

  test('tight gives the words of two positions', async () => {
    const words = async (position) =>
      [...(await encodeSplats(one({ position }), { format: 'tight' })).transformA].slice(0, 2);
    assert.deepEqual(await words([1.5, -2.25, 0.125]), [0x00030000, 0x65c04000]);
    assert.deepEqual(await words([500.05, 0.001, -12.34]), [0x0017d033, 0x980fcea4]);
  });
});

test('a splat takes 24, 20 or 32 bytes, and its SH what the layout page says', async () => {
  for (const [format, bytes, shBytes] of [
    ['compact', 24, [16, 32, 52]],
    ['tight', 20, [16, 32, 52]],
    ['large', 32, [20, 48, 92]],
  ]) {
    for (const degree of [0, 1, 2, 3]) {
      const { color, transformA, transformB, sh, shEncoding } = await encodeSplats(randomGaussians(7, degree), {
        format,
      });
      assert.equal(
        color.buffer.byteLength + transformA.buffer.byteLength + (transformB?.buffer.byteLength ?? 0),
        7 * bytes,
      );
      assert.equal(transformB === null, format === 'tight');
      assert.equal(sh?.byteLength ?? null, degree === 0 ? null : 7 * shBytes[degree - 1]);
      assert.equal(shEncoding, degree === 0 ? null : format === 'large' ? 'sh16' : 'sh8');
    }
  }
});

describe('against the double-precision reference', () => {
  for (const format of ['compact', 'tight']) {
    test(`${format} is within one code, and nearly always equal`, async () => {
      let [codes, different] = [0, 0];
      await forEachSplat(format, (original, _, splats, i) => {
        const a = reference.wordsAt(splats, 'transformA', i);
        const [rotation, scale] = format === 'tight' ? a.slice(2) : [a[3], splats.transformB[i]];
        const actual = [
          ...reference.tripleOf(splats.color[i]),
          ...reference.tripleOf(rotation),
          ...reference.bytesOf(scale),
        ];
        const expected = [
          ...reference.colorCodes(original.color),
          ...reference.rotationCodes(original.rotation),
          ...reference.scaleCodes(original.scale, original.opacity),
        ];
        if (format === 'tight') {
          actual.push(...reference.positionCodesOf(a[0], a[1]));
          expected.push(...reference.positionCodes(original.position));
        }
        assertClose(actual, expected, { absolute: 1 }, `codes of splat ${i}`);
        codes += actual.length;
        different += actual.filter((value, n) => value - expected[n] !== 0).length;
      });
      assert.ok(different < codes / 200, `${different} of ${codes} codes differ`);
    });
  }

  for (const format of FORMATS) {
    test(`${format} decodes as the reference does, and its padding is zero`, () =>
      forEachSplat(format, (_, decoded, splats, i) => {
        const expected = reference.decodeAt(splats, i);
        for (const name of ['position', 'rotation', 'scale', 'color', 'sh']) {
          assertClose(decoded[name], expected[name], { relative: 3e-6, absolute: name === 'scale' ? 0 : 1e-6 }, name);
        }
        assertClose([decoded.opacity], [expected.opacity], { relative: 1e-6 });
        assert.ok(expected.padding.every((value) => value === 0));
      }));
  }
});

describe('round trips stay within the stated errors', () => {
  for (const format of ['compact', 'tight']) {
    test(format, () =>
      forEachSplat(format, (original, decoded, { shDegree }) => {
        const largest = (values) => Math.max(0, ...values.map(Math.abs));
        assertClose(decoded.position, original.position, {
          absolute: format === 'tight' ? 2 ** -18 * largest(original.position) : 0,
        });
        assert.ok(angleBetween(decoded.rotation, original.rotation) <= 0.27);
        assertClose(decoded.scale, original.scale, { relative: 0.0421 });
        assertClose([decoded.opacity], [original.opacity], { absolute: 0.005 });
        assertClose(
          decoded.color,
          original.color.map((value) => (shDegree > 0 ? value : Math.max(0, value))),
          { absolute: 0.002 },
        );
        assertClose(decoded.sh, original.sh, { absolute: 0.0045 * largest(original.sh) });
      }),
    );
  }

  test('large, by covariance', () =>
    forEachSplat('large', (original, decoded) => {
      const half = { relative: 2 ** -11 + 1e-6, absolute: 2 ** -25 };
      assert.deepEqual(decoded.position, original.position);
      for (const name of ['scale', 'color', 'sh']) assertClose(decoded[name], original[name], half, name);
      assertClose([decoded.opacity], [original.opacity], half);
      // A turn by θ moves a covariance by at most θ times its largest variance.
      const absolute = ((0.08 * Math.PI) / 180) * Math.max(...original.scale) ** 2;
      assertClose(covariance({ ...decoded, scale: original.scale }), covariance(original), { absolute }, 'covariance');
    }));
});

describe('values at the edges', () => {
  for (const format of FORMATS) {
    test(`${format} keeps colour that only SH brings into range`, async () => {
      // Seen along +Z, the second coefficient adds 0.4886 times its value.
      const sh = [0, 0, 0, -0.6 / 0.48860251, 0.5 / 0.48860251, -4.5 / 0.48860251, 0, 0, 0];
      assertClose(
        colorToward(await roundTrip({ color: [1.4, -0.3, 5], sh }, { format }), 1, [0, 0, 1]),
        [0.8, 0.2, 0.5],
        { absolute: 0.025 },
      );
    });

    test(`${format} keeps faint SH beside a very negative base colour`, async () => {
      const sh = Array.from({ length: 45 }, (_, i) => 0.016 * Math.sin(i + 1));
      assertClose((await roundTrip({ color: [-3, 0.5, 0.5], sh }, { format })).sh, sh, { absolute: 1e-4 });
    });

    test(`${format} keeps needles, flat splats, opacity above 1 and close centres far out`, async () => {
      const splat = await roundTrip({ position: [500.05, 0, 0], scale: [1, 1e-4, 0], opacity: 1.5 }, { format });
      assertClose(splat.scale, [1, 1e-4, 0], { relative: 0.0421 });
      assertClose([splat.position[0], splat.opacity], [500.05, 1.5], { absolute: 0.006 });
    });
  }

  test('halves saturate', async () => {
    const splat = await roundTrip({ scale: [1e9, 1, 1], color: [1e30, -1e30, 0] }, { format: 'large' });
    assertClose([splat.scale[0], ...splat.color], [65504, 65504, -65504, 0], { relative: 1e-6 });
  });

  test('tight saturates beyond 2²¹, and stays sharp near an origin', async () => {
    assertClose(
      (await roundTrip({ position: [1e9, -1e9, 0] }, { format: 'tight' })).position,
      [2 ** 21, -(2 ** 21), 0],
      { relative: 1e-5 },
    );
    const position = [4000.001, 0.0001, -4000].map(Math.fround);
    assertClose((await roundTrip({ position }, { format: 'tight', origin: [4000, 0, -4000] })).position, position, {
      absolute: 1e-8,
    });
  });
});

describe('Gaussians built by hand', () => {
  test('get default traits, and carry given ones through encoding and decoding', async () => {
    const plain = await encodeSplats(one({ position: [1, 2, 3] }));
    assert.deepEqual(
      [plain.axes, plain.antialiased, plain.colorSpace, plain.metadata],
      ['RUB', false, 'srgb', { comments: [] }],
    );
    assert.deepEqual(plain.bounds, { min: [1, 2, 3], max: [1, 2, 3] });
    const traits = {
      axes: 'RFU',
      antialiased: true,
      colorSpace: 'linear',
      metadata: { comments: ['a'], extras: { b: 1 } },
    };
    const { axes, antialiased, colorSpace, metadata } = await decodeSplats(
      await encodeSplats({ ...one({}), ...traits }),
    );
    assert.deepEqual({ axes, antialiased, colorSpace, metadata }, traits);
  });

  test('lose SH above degree 3, or above maxShDegree, coefficient by coefficient', async () => {
    const gaussians = randomGaussians(5, 4);
    for (const [options, values] of [
      [{}, 45],
      [{ maxShDegree: 1 }, 9],
    ]) {
      const decoded = await decodeSplats(await encodeSplats(gaussians, { format: 'large', ...options }));
      assertClose(splatAt(decoded, 4).sh, splatAt(gaussians, 4).sh.slice(0, values), {
        relative: 0.001,
        absolute: 1e-7,
      });
    }
  });

  test('get a TypeError that names what is wrong with them', async () => {
    const good = randomGaussians(4, 1);
    for (const [change, options, message] of [
      [{ scales: new Float32Array(11) }, {}, /scales must be a Float32Array of 3 × 4/],
      [{ positions: [...good.positions] }, {}, /positions must be a Float32Array/],
      [{ sh: new Float32Array(40), shDegree: undefined }, {}, /sh must have/],
      [{ count: -1 }, {}, /count/],
      [{ axes: 'RLU' }, {}, /axes/],
      [{ colorSpace: 'Linear' }, {}, /colorSpace/],
      [{ metadata: { comments: 'one' } }, {}, /comments must be an array/],
      [{ metadata: { extras: { read() {} } } }, {}, /plain data/],
      [{}, { format: 'small' }, /format/],
      [{}, { maxShDegree: 1.5 }, /maxShDegree/],
      [{}, { format: 'tight', origin: [0, Number.NaN, 0] }, /origin/],
    ]) {
      await assert.rejects(encodeSplats({ ...good, ...change }, options), { name: 'TypeError', message });
    }
    await assert.rejects(encodeSplats(null), TypeError);
    await assert.rejects(decodeSplats({ ...(await encodeSplats(good)), shEncoding: 'sh4' }), /shEncoding/);
  });
});
