// splatpack/react with React Three Fiber and drei, as Vite builds them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { build } from 'vite';
import { needsBrowser } from '../support/browser.js';
import { SIZE } from '../support/hosts/app/draw.js';
import { makeProject } from '../support/hosts/project.js';
import { useBrowserAndScene } from '../support/hosts/scene.js';
import { serve } from '../support/server.js';

/** Counts the reads that hold up the thread until the GPU has caught up: those into an array. */
function countWaits() {
  const { prototype } = WebGL2RenderingContext;
  const { readPixels } = prototype;
  globalThis.waits = 0;
  prototype.readPixels = function (...args) {
    globalThis.waits += Number(ArrayBuffer.isView(args[6]));
    return readPixels.apply(this, args);
  };
}

/** Resolves when the canvas has these colours, at a quarter and at three quarters of its width. */
const shows = (page, expected) =>
  page.waitForFunction(
    ([expected, size]) => {
      const context = new OffscreenCanvas(size, size).getContext('2d');
      context.drawImage(document.querySelector('canvas') ?? context.canvas, 0, 0);
      const colors = [0.25, 0.75].map((x) => context.getImageData(x * size, size / 2, 1, 1).data);
      return expected.every((name, i) => colors[i][name === 'red' ? 0 : 1] > 240 && colors[i][3] > 240);
    },
    [expected, SIZE],
  );

/** Resolves when just these labels are to be seen. */
const labels = (page, expected) =>
  page.waitForFunction((expected) => {
    const seen = [...document.querySelectorAll('b')].filter((label) => label.checkVisibility());
    return `${seen.map((label) => label.textContent).sort()}` === `${expected}`;
  }, expected);

const lookFromBehind = (page) =>
  page.evaluate(() => {
    fiber.camera.position.z = -3;
    fiber.camera.lookAt(0, 0, 0);
    fiber.invalidate();
  });

describe('React Three Fiber, drawing only on demand', needsBrowser(), () => {
  const shared = useBrowserAndScene();
  let server;
  before(async () => {
    const root = makeProject('tests/hosts', 'tests/hosts/react');
    // React's development build runs effects twice, and warns.
    const define = { 'process.env.NODE_ENV': '"development"' };
    await build({ root, configFile: false, logLevel: 'error', define, build: { minify: false } });
    server = await serve({ '/': join(root, 'dist') });
  });
  after(() => server?.close());

  const inScene = (name, scene, check) =>
    test(name, async () => {
      const page = await shared.browser.newPage();
      const errors = [];
      page.on('pageerror', ({ message }) => errors.push(message));
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      await page.addInitScript(countWaits);
      await page.goto(`${server.url}/?${new URLSearchParams({ scene, src: `${shared.scene.url}scene.sog` })}`);
      try {
        await check(page);
      } finally {
        await page.close();
        assert.deepEqual(errors, []);
      }
    });

  inScene('<Splat> appears, follows the camera, and then asks for no more frames', 'Component', async (page) => {
    await shows(page, ['red', 'green']);
    await lookFromBehind(page);
    await shows(page, ['green', 'red']);
    const framesOverHalfASecond = () =>
      page.evaluate(async () => {
        const { frame } = fiber.gl.info.render;
        await new Promise((resolve) => setTimeout(resolve, 500));
        return fiber.gl.info.render.frame - frame;
      });
    // The last sort asks for a frame whenever it arrives. A page that draws all the time is never quiet for a second.
    let quietHalves = 0;
    for (let tries = 0; tries < 40 && quietHalves < 2; tries++)
      quietHalves = (await framesOverHalfASecond()) === 0 ? quietHalves + 1 : 0;
    assert.equal(quietHalves, 2);
  });

  inScene('a <primitive> appears with nothing wired by hand', 'Primitive', (page) => shows(page, ['red', 'green']));

  inScene("drei's <Clone> draws", 'Cloned', (page) => shows(page, ['red', 'green']));

  inScene('<Splat> takes props and clicks', 'Clicked', async (page) => {
    await shows(page, ['green', 'red']);
    await page.mouse.click(SIZE / 4, SIZE / 2);
    await shows(page, ['red', 'green']);
  });

  inScene("drei's <Html occlude> is right before the camera moves", 'Occluded', async (page) => {
    await shows(page, ['red', 'green']);
    await labels(page, ['before', 'beside']);
  });

  inScene('<SplatHotspot> hides behind splats, and never waits for the GPU', 'Hotspots', async (page) => {
    await shows(page, ['red', 'green']);
    await labels(page, ['before', 'beside']);
    await page.evaluate(() => {
      // From here, the green ball lies in front of "before".
      fiber.camera.position.set(1.25, 0, -2);
      fiber.camera.lookAt(0, 0, 0);
      fiber.invalidate();
    });
    await labels(page, ['behind', 'beside']);
    assert.equal(await page.evaluate(() => globalThis.waits), 0);
  });
});
