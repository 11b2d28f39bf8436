// A first visit to the demo's pages for other engines.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needsBrowser } from '../../../support/browser.js';
import { firstMessage, useDemo } from './support.js';

describe("the demo's pages for other engines", needsBrowser(), () => {
  const { start, setOutage } = useDemo();

  for (const engine of ['three', 'playcanvas', 'babylon']) {
    test(`${engine}.html says that its scene could not be fetched`, async (t) => {
      setOutage(/island/);
      assert.match(await firstMessage(await start(t, `${engine}.html`)), /island.*status 503/);
    });
  }

  test('babylon.html is as bright after a lost context as before', async (t) => {
    // So that the canvas can be read between frames.
    const init = () => {
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (type, options) {
        return getContext.call(this, type, { ...options, preserveDrawingBuffer: true });
      };
    };
    const page = await start(t, 'babylon.html', { viewport: { width: 200, height: 200 }, init });
    /** The mean brightness of the covered pixels, in the first frame of which the island covers a good part. */
    async function brightness() {
      const sums = await page.waitForFunction(() => {
        const context = new OffscreenCanvas(32, 32).getContext('2d');
        context.drawImage(document.querySelector('canvas'), 0, 0, 32, 32);
        const { data } = context.getImageData(0, 0, 32, 32);
        const pixels = Array.from({ length: 32 * 32 }, (_, i) => data.subarray(4 * i, 4 * i + 4));
        const opaque = pixels.filter((pixel) => pixel[3] > 200);
        return opaque.length > 30 && opaque.map(([r, g, b]) => r + g + b);
      });
      const values = await sums.jsonValue();
      return values.reduce((sum, value) => sum + value) / values.length;
    }
    const before = await brightness();
    await page.$eval('canvas', async (canvas) => {
      const extension = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
      const told = (type) => new Promise((resolve) => canvas.addEventListener(type, () => setTimeout(resolve)));
      await Promise.all([told('webglcontextlost'), extension.loseContext()]);
      await Promise.all([told('webglcontextrestored'), extension.restoreContext()]);
    });
    const after = await brightness();
    assert.ok(Math.abs(after / before - 1) < 0.15, `${before} became ${after}`);
  });

  test('on three.html a click casts a ray, and the end of a drag does not', async (t) => {
    // The ray is read back from the GPU, and nothing else on the page is. Frames are held back, for speed.
    const init = () => {
      const { requestAnimationFrame } = globalThis;
      const { readPixels, drawElementsInstanced } = WebGL2RenderingContext.prototype;
      globalThis.rays = 0;
      Object.assign(WebGL2RenderingContext.prototype, {
        readPixels(...args) {
          globalThis.rays++;
          readPixels.apply(this, args);
        },
        drawElementsInstanced(...args) {
          globalThis.hasDrawn = true;
          drawElementsInstanced.apply(this, args);
        },
      });
      globalThis.requestAnimationFrame = (callback) => globalThis.hasDrawn || requestAnimationFrame(callback);
    };
    const page = await start(t, 'three.html', { viewport: { width: 300, height: 240 }, init });
    await page.waitForFunction(() => globalThis.hasDrawn, null, { polling: 100 });
    await page.mouse.move(120, 160);
    await page.mouse.down();
    await page.mouse.move(150, 160);
    await page.mouse.up();
    assert.equal(await page.evaluate(() => globalThis.rays), 0);
    await page.mouse.click(150, 160);
    assert.equal(await page.evaluate(() => globalThis.rays), 1);
  });
});
