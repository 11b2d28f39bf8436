import assert from 'node:assert/strict';
import { test } from 'node:test';
import 'splatpack';
import { decodeRows } from '../../../dist/engines/babylon/rows.js';
import { LoadContext } from '../../../dist/runtime/context.js';
import { openGaussians } from '../../../dist/splat/arrays.js';
import { withDecoder } from '../../../dist/splat/decoder.js';
import { floatTarget } from '../../../dist/splat/target.js';
import { assertClose } from '../../support/gaussians.js';

/** The rows of `count` splats that are alike but for `changes`. */
function rowsOf(count, changes) {
  const each = (...values) => Float32Array.from({ length: count * values.length }, (_, i) => values[i % values.length]);
  const gaussians = {
    count,
    positions: each(1, 2, 3),
    scales: each(4, 5, 6),
    rotations: each(0.2, -0.4, 0.4, 0.8),
    colors: each(-0.5, 0.2, 1.5),
    opacities: each(0.6),
    ...changes,
  };
  return withDecoder(openGaussians(gaussians, floatTarget({}), {}), (decoder) =>
    decodeRows(decoder, count + 1, new LoadContext({})),
  );
}

test("a row is Babylon's 32 bytes, with colour cut to its range and w first", async () => {
  const { bytes, shTextures } = await rowsOf(2051);
  for (const at of [0, 32, 32 * 2050]) {
    assertClose(new Float32Array(bytes.buffer, at, 6), [1, 2, 3, 4, 5, 6], { relative: 1e-6 });
    assert.deepEqual([...bytes.subarray(at + 24, at + 32)], [0, 51, 255, 153, 255, 159, 64, 191]);
  }
  assert.deepEqual([bytes.length, shTextures], [32 * 2051, []]);
});

test('SH is dealt out 16 values to a texture, with zeros after the last', async () => {
  for (const values of [9, 24, 45, 72]) {
    const codes = Array.from({ length: 2051 * values }, (_, i) => i % 251);
    const { shTextures } = await rowsOf(2051, { sh: Float32Array.from(codes, (code) => (code * 2) / 255 - 1) });
    for (const splat of [0, 1, 2047, 2050]) {
      const texels = shTextures.flatMap((texture) => [...texture.subarray(16 * splat, 16 * splat + 16)]);
      assert.deepEqual(texels, [...codes.slice(splat * values, (splat + 1) * values), ...Array(-values & 15).fill(0)]);
    }
  }
});

test('linear colour becomes sRGB, and its SH makes the same change there', async () => {
  // In sRGB, 0.2159 is 128/255, and 0.2159 + 0.02 is 5.3 steps more.
  const sh = Float32Array.from({ length: 18 }, (_, i) => (i % 3 === 1 ? 0.02 : 0));
  const colors = Float32Array.of(0, 0.2159, 1, 0.2159, 0.2159, -1);
  const { bytes, shTextures } = await rowsOf(2, { colorSpace: 'linear', colors, sh });
  assert.deepEqual([...bytes.subarray(24, 27), ...bytes.subarray(56, 59)], [0, 128, 255, 128, 128, 0]);
  for (const at of [1, 4, 7, 17]) assert.equal(shTextures[0][at], Math.round(127.5 + 5.3 / 2));
});
