import assert from 'node:assert/strict';
import { test } from 'node:test';
import { peakHeapBytes } from '../../../dist/runtime/wasm.js';
import { findWebpImage } from '../../../dist/splat/containers/webp-container.js';
import { decode } from '../../../dist/splat/containers/webp-decode.js';
import { dataPath, needsData } from '../../support/data.js';
import { seededRandom } from '../../support/random.js';
import { flatWebp, Vp8lWriter } from '../../support/vp8l.js';
import { filesUnder } from './support.js';
import { decodeByLibwebp, encodeWebp } from './webp.js';

async function assertAsLibwebp(file, name) {
  const { bytes, width, height } = findWebpImage(file, name, '');
  assert.equal(Buffer.compare(await decode(bytes, 4 * width * height), await decodeByLibwebp(file)), 0, name);
}

const random = seededRandom(3);
const below = (limit) => Math.floor(random() * limit);

test('every sample image decodes as libwebp decodes it', needsData(), async () => {
  const images = Object.entries(filesUnder(dataPath('splats'))).filter(([name]) => name.endsWith('.webp'));
  assert.ok(images.length > 90);
  for (const [name, file] of images) await assertAsLibwebp(file, name);
});

test('palettes, gradients, repeats and noise decode as libwebp decodes them, at any size and effort', async () => {
  const palette = (size) => {
    const colors = Array.from({ length: size }, () => [below(256), below(256), below(256), below(256)]);
    return (_, x, y) => colors[random() < 0.2 ? below(size) : (x + 2 * y) % size];
  };
  const pictures = {
    ...Object.fromEntries([1, 2, 3, 5, 16, 17, 256, 700].map((size) => [`${size} colours`, palette(size)])),
    gradient: (_, x, y) => [x + y + below(3), x + below(3), 2 * y, 255 - y],
    // Rare values get codes longer than the decoder's table.
    skewed: () => [0, 0, 0, 0].map(() => -9 * Math.log(random())),
    mixed: (_, x, y) => (y % 64 < 32 ? [below(256), below(4), 0, 255] : [x, below(256), below(16), 0]),
  };
  for (const [name, pixel] of Object.entries(pictures)) {
    for (const [width, height, method] of [
      [1, 1, 0],
      [1, 37, 4],
      [41, 1, 4],
      [67, 35, 6],
      [203, 130, 0],
      [203, 130, 4],
    ]) {
      await assertAsLibwebp(await encodeWebp(width, height, pixel, { method }), `${name}, ${width} × ${height}`);
    }
  }
});

/** Random data under the given transforms: encoders never choose some of the predictors, or these orders. */
function randomStream(width, height, transforms) {
  const writer = new Vp8lWriter(width, height);
  const put = (value, count) => writer.put(value, count);
  const image = (pixels, isMain) => {
    // No cache, and no tiles of codes.
    put(0, isMain ? 2 : 1);
    for (let code = 0; code < 4; code++) {
      // The only length is 8, which comes twelfth, and the first 256 symbols have it.
      put(8 << 1, 5);
      for (let i = 0; i < 12; i++) put(i === 11 ? 1 : 0, 3);
      put(1 | (3 << 1) | (254 << 4), 12);
    }
    put(1, 4);
    for (let i = 0; i < 4 * pixels; i++) put(below(256), 8);
  };
  let columns = width;
  for (const kind of transforms) {
    put(1 | (kind << 1), 3);
    if (kind < 2) {
      put(0, 3);
      image(Math.ceil(columns / 4) * Math.ceil(height / 4));
    } else if (kind === 3) {
      put(10, 8);
      image(11);
      columns = Math.ceil(columns / 2);
    }
  }
  put(0, 1);
  image(columns * height, true);
  return writer.file();
}

test('every predictor, and transforms in any order, decode as libwebp decodes them', async () => {
  for (const transforms of [[0], [1], [2, 0, 1], [1, 0, 2], [3, 0], [0, 3, 1, 2]]) {
    for (const width of [2, 5, 64, 71]) await assertAsLibwebp(randomStream(width, 50, transforms), `${transforms}`);
  }
});

test('an image larger than the heap decodes, with copies that reach far back', async () => {
  const rows = Array.from({ length: 200 }, () => Array.from({ length: 64 }, () => [below(256), below(256), 7, 255]));
  const file = await encodeWebp(4096, 2100, (_, x, y) => rows[y % 200][x % 64], { method: 0, quality: 80 });
  await assertAsLibwebp(file, 'large');
  assert.ok(peakHeapBytes() < 16 << 20);
});

test("an image may have more groups of codes than libwebp's encoder writes", async () => {
  await assertAsLibwebp(flatWebp(300, 200, { tileBits: 2, groups: 5000 }), 'many groups');
});

test('an image that takes nearly all the tiles and codes allowed keeps the heap under 32 MiB', async () => {
  const { bytes } = findWebpImage(flatWebp(4096, 4096, { tileBits: 2, groups: 6000 }), '', '');
  await decode(bytes, 4 * 4096 * 4096);
  assert.ok(peakHeapBytes() > 24 << 20 && peakHeapBytes() <= 32 << 20, `${peakHeapBytes()}`);
});
