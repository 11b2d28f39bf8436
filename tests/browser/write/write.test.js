import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { compressedFile } from '../../node/write/read-back.js';
import { convert, scratchFolder } from '../../node/write/support.js';
import { needsBrowser, openHarness, screenshotPath, testWithPlaywright } from '../../support/browser.js';
import { samplePath, sampleUrl, TOY_SPLATS } from '../../support/samples.js';

const SCENE = 'toy.ply';
const folder = scratchFolder();

describe('writing, in a browser', needsBrowser(), () => {
  let harness;
  before(async () => {
    const imports = { playcanvas: '/node_modules/playcanvas/build/playcanvas.mjs' };
    harness = await openHarness({ imports, mounts: { '/written/': folder } });
  });
  after(() => harness.close());

  test('loading fetches no writer, and each type is the same bytes as in Node', async () => {
    const page = await harness.newPage();
    await page.evaluate(async (url) => void (await (await import('splatpack')).loadSplats(url)), sampleUrl(SCENE));
    assert.deepEqual(
      harness.server.requests.filter((path) => /convert(?!\/index\.js)|encode/.test(path)),
      [],
    );
    for (const type of ['ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb']) {
      const hash = await page.evaluate(
        async ([url, type]) => {
          const { convertSplats } = await import('splatpack');
          const bytes = await new Response(convertSplats(url, { type })).arrayBuffer();
          return [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))];
        },
        [sampleUrl(SCENE), type],
      );
      assert.deepEqual(
        hash,
        [
          ...createHash('sha256')
            .update(await convert(samplePath(SCENE), { type }))
            .digest(),
        ],
        type,
      );
    }
    // Gzip comes from the host, so only its content is the same.
    const count = await page.evaluate(async (url) => {
      const { convertSplats, readGaussians } = await import('splatpack');
      return (await readGaussians(convertSplats(url, { type: 'spz', version: 3 }))).count;
    }, sampleUrl(SCENE));
    assert.deepEqual([count, page.errors], [TOY_SPLATS, []]);
  });

  testWithPlaywright(
    'a stream that only a Response holds is read to its end, whatever is collected meanwhile',
    async () => {
      const page = await harness.newPage();
      const collecting = await page.context().newCDPSession(page);
      await page.exposeFunction('collect', () => collecting.send('HeapProfiler.collectGarbage'));
      const length = await page.evaluate(async (url) => {
        const { convertSplats } = await import('splatpack');
        const bytes = new Uint8Array(await (await fetch(url)).arrayBuffer());
        async function* slowly() {
          for (let at = 0; at < bytes.length; at += 1 << 16) {
            // Only a minor collection, which garbage brings on, takes an object that the browser still uses.
            for (let i = 0; i < 1000; i++) globalThis.garbage = new Array(10_000).fill(i);
            await globalThis.collect();
            yield bytes.slice(at, at + (1 << 16));
          }
        }
        const reading = new Response(convertSplats(slowly(), { type: 'splat' })).arrayBuffer();
        return (await reading).byteLength;
      }, sampleUrl(SCENE));
      assert.equal(length, 32 * TOY_SPLATS);
    },
  );

  test('PlayCanvas shows our GLB and our SOG as it shows their source, and reads a SOG of limited size', async () => {
    const page = await harness.newPage();
    // PlayCanvas stands a PLY upright by the turn that gives these axes, and so sees it from the other side.
    for (const options of [{ type: 'glb', axes: 'LUF' }, { type: 'sog' }])
      writeFileSync(join(folder, `scene.${options.type}`), await convert(samplePath(SCENE), options));
    // A file that was written to a size limit differs from its source, so it is held to a PLY of what we read from it.
    const { bytes } = await compressedFile({ type: 'sog' });
    writeFileSync(join(folder, 'small.sog'), bytes);
    writeFileSync(join(folder, 'small.ply'), await convert(bytes, { type: 'ply' }));
    const pictures = await page.evaluate(async (source) => {
      const { openPlayCanvas } = await import('/tests/browser/render/page/playcanvas.js');
      const { compare, toPng } = await import('/tests/browser/render/page/pictures.js');
      const draw = async (url) => {
        const engine = await openPlayCanvas('webgl2', url, { width: 256, height: 256, fov: 45 });
        return engine.picture([-1.2, 1.3, 2], [0, 0.4, 0]).finally(engine.close);
      };
      const score = (picture, expected) => ({ png: toPng([picture]), ...compare(picture, expected) });
      const expected = await draw(source);
      return {
        glb: score(await draw('/written/scene.glb'), expected),
        sog: score(await draw('/written/scene.sog'), expected),
        'small-sog': score(await draw('/written/small.sog'), await draw('/written/small.ply')),
      };
    }, sampleUrl(SCENE));
    for (const [type, { png, covered, psnr }] of Object.entries(pictures)) {
      writeFileSync(screenshotPath(`written-${type}-in-playcanvas`), Buffer.from(png, 'base64'));
      assert.ok(covered > 0.1 && psnr > (type === 'glb' ? 45 : 38), `${type}: ${covered} covered, ${psnr} dB`);
    }
    assert.deepEqual(page.errors, []);
  });
});
