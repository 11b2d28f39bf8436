import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { convert, scratchFolder } from '../../node/write/support.js';
import { needsBrowser, openHarness, screenshotPath } from '../../support/browser.js';
import { dataPath, needsData } from '../../support/data.js';

const SCENE = 'splats/converted/playbot5.ply';
const folder = scratchFolder();

describe('writing, in a browser', { ...needsBrowser(), ...needsData() }, () => {
  let harness;
  before(async () => {
    const imports = { playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs' };
    harness = await openHarness({ imports, mounts: { '/written/': folder } });
  });
  after(() => harness.close());

  test('loading fetches no writer, and each type is the same bytes as in Node', async () => {
    const page = await harness.newPage();
    await page.evaluate(async (url) => void (await (await import('splatpack')).loadSplats(url)), `/data/${SCENE}`);
    assert.deepEqual(
      harness.server.requests.filter((path) => /(write|edit)(?!\/index\.js)|encode/.test(path)),
      [],
    );
    for (const type of ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb']) {
      const hash = await page.evaluate(
        async ([url, type]) => {
          const { convertSplats } = await import('splatpack');
          const bytes = await new Response(convertSplats(url, { type })).arrayBuffer();
          return [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))];
        },
        [`/data/${SCENE}`, type],
      );
      assert.deepEqual(
        hash,
        [
          ...createHash('sha256')
            .update(await convert(dataPath(SCENE), { type }))
            .digest(),
        ],
        type,
      );
    }
    // Gzip comes from the host, so only its content is the same.
    const count = await page.evaluate(async (url) => {
      const { convertSplats, readGaussians } = await import('splatpack');
      return (await readGaussians(convertSplats(url, { type: 'spz', version: 3 }))).count;
    }, `/data/${SCENE}`);
    assert.deepEqual([count, page.errors], [3000, []]);
  });

  test('PlayCanvas shows our GLB and our SOG as it shows their source', async () => {
    const page = await harness.newPage();
    for (const type of ['glb', 'sog'])
      writeFileSync(join(folder, `scene.${type}`), await convert(dataPath(SCENE), { type }));
    const pictures = await page.evaluate(async (source) => {
      const { drawWithPlayCanvas } = await import('/tests/browser/write/playcanvas.js');
      const { pixels: expected } = await drawWithPlayCanvas(source);
      const results = {};
      for (const type of ['glb', 'sog']) {
        const { pixels, png } = await drawWithPlayCanvas(`/written/scene.${type}`);
        const squares = pixels.reduce((sum, value, i) => sum + (value - expected[i]) ** 2, 0);
        const lit = pixels.filter((value, i) => i % 4 === 0 && value > 20).length / (pixels.length / 4);
        results[type] = { png, lit, decibels: 10 * Math.log10((255 ** 2 * 0.75 * pixels.length) / (squares + 1)) };
      }
      return results;
    }, `/data/${SCENE}`);
    for (const [type, { png, lit, decibels }] of Object.entries(pictures)) {
      writeFileSync(screenshotPath(`written-${type}-in-playcanvas`), Buffer.from(png.split(',')[1], 'base64'));
      assert.ok(lit > 0.1 && decibels > (type === 'glb' ? 45 : 38), `${type}: ${lit} lit, ${decibels} dB`);
    }
    assert.deepEqual(page.errors, []);
  });
});
