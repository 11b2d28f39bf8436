import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { inflateSync } from 'node:zlib';
import { compareSplats, readGaussians, renderSplats, writeSplats } from 'splatpack';
import { ball, sceneOf } from '../../support/places.js';
import { splatpack } from '../cli/support.js';
import { scratchFolder } from '../write/support.js';

const folder = scratchFolder();
const at = (name) => join(folder, name);
const run = (line) => splatpack(folder, ...line.split(' '));

/** Of 8-bit RGBA in one chunk, whose rows each have the filter Up. */
function decodePng(file) {
  const [width, height] = [16, 20].map((offset) => file.readUInt32BE(offset));
  const rows = inflateSync(file.subarray(41, 41 + file.readUInt32BE(33)));
  const data = new Uint8ClampedArray(4 * width * height);
  for (let i = 0; i < data.length; i++)
    data[i] = (rows[i + 1 + Math.floor(i / (4 * width))] + (data[i - 4 * width] ?? 0)) % 256;
  return { width, height, data };
}

describe('the command line', { concurrency: 2 }, () => {
  before(async () => {
    const floater = { position: [3, 3, 3], scale: [0.02, 0.02, 0.02] };
    writeFileSync(at('a.ply'), await writeSplats(sceneOf([...ball(1000), floater]), { type: 'ply' }));
    writeFileSync(at('b.spz'), await writeSplats(sceneOf(ball(500)), { type: 'spz' }));
  });

  test("render writes the library's picture as a PNG, and overwrites only when forced", async () => {
    const line = 'render a.ply a.png --width 60 --height 40 --background 10203080 --camera-position -3,1,0 --fov 50';
    assert.match((await run(line)).stderr, /^Wrote a.png: 60 × 40/);
    const options = { width: 60, height: 40, background: '#10203080', camera: { position: [-3, 1, 0], fov: 50 } };
    assert.deepEqual(decodePng(readFileSync(at('a.png'))), await renderSplats(at('a.ply'), options));
    assert.match((await run(line)).stderr, /Add --force/);
    assert.equal((await run(`${line} -f`)).code, 0);
  });

  test('render writes a WebP of 1280 × 720', async () => {
    assert.equal((await run('render b.spz b.WEBP')).code, 0);
    const file = readFileSync(at('b.WEBP'));
    assert.deepEqual(
      [file.toString('latin1', 8, 16), file.readUInt16LE(26), file.readUInt16LE(28)],
      ['WEBPVP8 ', 1280, 720],
    );
  });

  test("compare prints the library's scores", async () => {
    const scores = await compareSplats(at('a.ply'), at('b.spz'), { width: 40 });
    assert.deepEqual(JSON.parse((await run('compare a.ply b.spz --width 40 --json')).stdout), scores);
    assert.match((await run('compare a.ply a.ply --width 40')).stdout, /the pictures are the same\nSSIM +1.0000\n$/);
  });

  test("compare writes the library's side-by-side picture, and overwrites only when forced", async () => {
    const line = 'compare a.ply b.spz --width 40 --side-by-side both.png';
    const { sideBySide, close } = await compareSplats(at('a.ply'), at('b.spz'), { width: 40, sideBySide: true });
    assert.ok((await run(line)).stdout.includes(`(close views ${close.psnr.toFixed(2)} dB, far views `));
    assert.deepEqual(readFileSync(at('both.png')), Buffer.from(sideBySide));
    assert.match((await run(line)).stderr, /Add --force/);
  });

  test('convert drops floaters, and then simplifies', async () => {
    assert.match(
      (await run('convert a.ply half.ply --drop-floaters --simplify 50% --quality best')).stderr,
      /1 of 1001/,
    );
    await run('convert a.ply few.ply --simplify 42');
    assert.deepEqual(
      [(await readGaussians(at('half.ply'))).count, (await readGaussians(at('few.ply'))).count],
      [500, 42],
    );
  });

  for (const [line, code, message] of [
    ['render a.ply x.jpg', 2, /\.png or \.webp/],
    ['render a.ply x.png --width 0', 2, /width/],
    ['render a.ply x.png --camera-up 0,0,1', 2, /--camera-up needs --camera-position/],
    ['render missing.ply x.png', 1, /missing.ply/],
    ['compare a.ply b.spz --side-by-side x.ply', 2, /ends in \.png/],
    ['compare a.ply', 2, /two splat files/],
    ['convert a.ply x.ply --simplify 0.25', 2, /such as 25%/],
    ['convert a.ply x.ply --simplify 25% --quality good', 2, /fast or best/],
  ]) {
    test(`"${line}" fails, and says why`, async () => {
      const result = await run(line);
      assert.match(result.stderr, message);
      assert.deepEqual([result.code, existsSync(at('x.png')), existsSync(at('x.ply'))], [code, false, false]);
    });
  }
});
