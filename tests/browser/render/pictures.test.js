import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { needsBrowser, screenshotPath, testWithPlaywright } from '../../support/browser.js';
import { needsData } from '../../support/data.js';
import { sampleUrl } from '../../support/samples.js';
import { ALL, BOTH, usePage } from './suite.js';

const SCENES = {
  guitar: {
    isReal: true,
    url: '/data/splats/playcanvas-engine/guitar.compressed.ply',
    views: [
      [-1, 0.1, 0.4],
      [1, 0.5, 0.3],
      [0.2, -0.3, -1],
    ],
  },
  'the toy': {
    url: sampleUrl('fine.compressed.ply'),
    views: [
      [0.5, 0.3, 1],
      [-1, 0.8, 0.2],
      [0.1, 0.25, -1],
    ],
  },
};

describe('pictures of whole scenes', needsBrowser(), () => {
  const { shared, inPage } = usePage();

  for (const [name, scene] of Object.entries(SCENES)) {
    const needs = scene.isReal ? needsData() : {};
    // The target is half-float: blending hundreds of layers in 8 bits shifts a dark scene's mean by about 1% by itself.
    test(
      `${name} matches a float rasteriser from three views, in every layout and on every back end`,
      needs,
      async (t) => {
        const { scores, png } = await inPage(
          async (kit, { url, views, backEnds }) => {
            const gaussians = await kit.readGaussians(url);
            const scores = {};
            const expect = (what, actual, expected, decibels) => {
              scores[what] = Math.min(scores[what] ?? 999, Math.round(kit.alike(actual, expected, decibels, what)));
            };
            const references = [];
            const pictures = {};
            for (const backEnd of backEnds) {
              await kit.withStage(backEnd, { width: 192, float: true }, async ({ renderer, camera, final }) => {
                const placement = renderer.add(url);
                await placement.loaded;
                const poses = views.map((view) => kit.framing(placement, view));
                pictures[backEnd] = [];
                for (const [i, pose] of poses.entries()) {
                  references[i] ??= kit.rasterise([{ gaussians }], camera(...pose));
                  pictures[backEnd].push(await final(camera(...pose)));
                  expect('reference', pictures[backEnd][i], references[i], 40);
                }
                if (backEnd === 'webgpu-worker') return;
                const [compact] = pictures[backEnd];
                renderer.dataFormat = 'large';
                const large = await final(camera(...poses[0]));
                expect('compact against large', compact, large, 46);
                // Compact values that were only widened would be no nearer to the reference.
                kit.ok(
                  kit.compare(large, references[0]).psnr > kit.compare(compact, references[0]).psnr + 2,
                  'large is no more precise',
                );
                renderer.dataFormat = 'tight';
                expect('tight against compact', await final(camera(...poses[0])), compact, 50);
                placement.matrix = kit.matrixOf('translate3d(60px, 0, -80px)');
                expect('tight at 100 m', await final(camera(...kit.framing(placement, views[0]))), compact, 50);
              });
            }
            const { webgl2, webgpu = [] } = pictures;
            for (const [i, picture] of webgpu.entries()) {
              expect('WebGPU in the same order', pictures['webgpu-worker'][i], webgl2[i], 60);
              expect('the GPU sort', picture, webgl2[i], 55);
            }
            return { scores, png: kit.toPng([...references, ...webgl2, ...webgpu]) };
          },
          { ...scene, backEnds: ALL },
        );
        writeFileSync(screenshotPath(`render-${name.replace(' ', '-')}`), Buffer.from(png, 'base64'));
        t.diagnostic(`least dB: ${JSON.stringify(scores)}`);
      },
    );

    test(`${name} in 8 bits matches PlayCanvas, and the float rasteriser`, needs, async (t) => {
      const scores = await inPage(
        async (kit, { url, views, backEnds }) => {
          const { openPlayCanvas } = await import('/tests/browser/render/page/playcanvas.js');
          const size = { width: 512, height: 512 };
          const scores = [];
          let peer;
          let reference;
          for (const backEnd of backEnds) {
            await kit.withStage(backEnd, size, async ({ renderer, camera, final }) => {
              const placement = renderer.add(url);
              await placement.loaded;
              const pose = kit.framing(placement, views[0]);
              if (!peer) {
                const engine = await openPlayCanvas('webgl2', url, size);
                peer = await engine.picture(...pose);
                engine.close();
                reference = kit.rasterise([{ gaussians: await kit.readGaussians(url) }], camera(...pose));
              }
              const ours = await final(camera(...pose));
              scores.push([peer, reference].map((other) => kit.compare(ours, other).psnr));
            });
          }
          return scores;
        },
        { ...scene, backEnds: BOTH },
      );
      t.diagnostic(`dB against PlayCanvas and the reference: ${scores.map((pair) => pair.map(Math.round)).join('; ')}`);
      for (const [peer, reference] of scores) assert.ok(peer >= 37 && reference >= 40, `${peer} and ${reference} dB`);
    });
  }

  // A capture that has not been through a palette, its SOG, and another. Splats hold SH as every release has drawn it.
  const real = ['yashica/yashica-t4-top8192.ply', 'yashica/yashica-t4-top8192.sog', 'playbot/3_0/meta.json'];
  for (const file of [...real, 'toy.ply']) {
    const [url, needs] = real.includes(file) ? [`/data/splats/${file}`, needsData()] : [sampleUrl(file), {}];
    test(`${file} loses little to the renderer's smaller SH`, needs, async (t) => {
      const scores = await inPage(
        async (kit, { url, backEnds }) => {
          const scores = [];
          for (const backEnd of backEnds) {
            await kit.withStage(backEnd, { width: 192, float: true }, async ({ renderer, camera, final }) => {
              const picturesOf = async (source) => {
                const placement = renderer.add(source);
                await placement.loaded;
                const pictures = [];
                for (const reach of [0.35, 1.3])
                  pictures.push(await final(camera(...kit.framing(placement, [0.5, 0.3, 1], reach))));
                placement.remove();
                return pictures;
              };
              const [small, sh8] = [await picturesOf(url), await picturesOf(await kit.loadSplats(url))];
              renderer.dataFormat = 'large';
              const large = await picturesOf(url);
              kit.alike(small[0], large[0], 46, 'against large');
              // From further out, a few huge splats of yashica's fill the picture, and their 8-bit scales cost more than SH.
              const ofSh8 = kit.compare(sh8[1], large[1]).psnr;
              kit.alike(small[1], large[1], Math.min(46, ofSh8 - 0.5), 'against large, from further out');
              for (const [i, picture] of small.entries())
                scores.push([kit.alike(picture, sh8[i], 50, 'against sh8'), kit.compare(picture, large[i]).psnr]);
            });
          }
          return scores;
        },
        { url, backEnds: BOTH },
      );
      const pairs = scores.map((pair) => pair.map((decibels) => decibels.toFixed(1)));
      t.diagnostic(`dB against sh8 and against large: ${pairs.join('; ')}`);
    });
  }

  testWithPlaywright('the example of a renderer of your own draws what the float rasteriser does', async () => {
    const page = await shared.harness.newPage(`/examples/own-renderer/?url=${SCENES['the toy'].url}`);
    await page.waitForSelector('canvas[data-drawn]');
    await page.screenshot({ path: screenshotPath('own-renderer') });
    assert.deepEqual(page.errors, []);
    await page.close();
    await inPage(async (kit, { url }) => {
      const { drawSplats } = await import('/examples/own-renderer/draw-splats.js');
      const { makeCamera } = await import('/tests/support/camera.js');
      const size = { width: 128, height: 128 };
      const gl = new OffscreenCanvas(128, 128).getContext('webgl2', { antialias: false });
      const camera = makeCamera([0.8, 0.9, 1.6], [0, 0.4, 0], size);
      const splats = await kit.loadSplats(url, { axes: 'RUB' });
      await drawSplats(gl, splats, new DOMMatrix(camera.view), new DOMMatrix(camera.projection));
      const { psnr } = kit.compare(
        kit.readFramebuffer(gl, size),
        kit.rasterise([{ gaussians: await kit.readGaussians(url) }], camera),
      );
      kit.ok(psnr >= 40, `${psnr} dB`);
    }, SCENES['the toy']);
  });
});
