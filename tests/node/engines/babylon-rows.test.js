import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rows } from '../../../dist/engines/babylon/rows.js';

const block = (changes) => ({
  count: 1,
  shDegree: 0,
  colorSpace: 'srgb',
  positions: Float32Array.of(1, 2, 3),
  scales: Float32Array.of(4, 5, 6),
  rotations: Float32Array.of(0.2, -0.4, 0.4, 0.8),
  colors: Float32Array.of(-0.5, 0.2, 1.5),
  opacities: Float32Array.of(0.6),
  sh: null,
  ...changes,
});

test("a row is Babylon's 32 bytes, with colour cut to its range and w first", () => {
  const rows = new Rows(2, 0, 4);
  for (const _ of [0, 1]) rows.append(block());
  assert.deepEqual([...new Float32Array(rows.bytes.buffer, 32, 6)], [1, 2, 3, 4, 5, 6]);
  assert.deepEqual([...rows.bytes.subarray(56)], [0, 51, 255, 153, 255, 159, 64, 191]);
});

test('SH of degree 3 and 4 is dealt out 16 values to a texture', () => {
  for (const [shDegree, values] of [
    [3, 45],
    [4, 72],
  ]) {
    const codes = (first) => Array.from({ length: values }, (_, i) => first + i);
    const rows = new Rows(2, shDegree, 4);
    for (const first of [0, 100]) {
      rows.append(block({ shDegree, sh: Float32Array.from(codes(first), (code) => (code * 2) / 255 - 1) }));
    }
    const second = rows.shTextures.flatMap((texture) => [...texture.subarray(16, 32)]);
    assert.deepEqual(second.slice(0, values), codes(100));
  }
});

test('linear colour becomes sRGB, and its SH makes the same change there', () => {
  const rows = new Rows(1, 1, 1);
  // In sRGB, 0.2159 is 128/255, and 0.2159 + 0.02 is 5.3 steps more.
  const sh = Float32Array.from({ length: 9 }, (_, i) => (i % 3 === 1 ? 0.02 : 0));
  rows.append(block({ colorSpace: 'linear', colors: Float32Array.of(0, 0.2159, 1), shDegree: 1, sh }));
  assert.deepEqual([...rows.bytes.subarray(24, 27)], [0, 128, 255]);
  assert.equal(rows.shTextures[0][4], Math.round(127.5 + 5.3 / 2));
});
