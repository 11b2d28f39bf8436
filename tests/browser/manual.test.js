// The manual's examples that need only WebGL2 or WebGPU put a picture on the page.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { removeTemporaryFolder } from '../../scripts/lib/shell.js';
import { makeScratch } from '../node/manual/files.js';
import { checkExample, examples } from '../node/manual/pages.js';
import { needsBrowser, openHarness } from '../support/browser.js';

/** In the page: what tests/node/manual/given.d.ts declares. */
async function provideWebGL2() {
  const { createSplatRenderer } = await import('splatpack/webgl2');
  const { makeCamera } = await import('/tests/support/camera.js');
  const canvas = document.querySelector('canvas');
  globalThis.gl = canvas.getContext('webgl2', { antialias: false });
  globalThis.camera = makeCamera([0, 0, 4], [0, 0, 0], { width: canvas.width, height: canvas.height });
  globalThis.requestFrame = () => requestAnimationFrame(() => globalThis.renderer.render(globalThis.camera));
  globalThis.renderer = await createSplatRenderer(globalThis.gl, { onFrameNeeded: globalThis.requestFrame });
}

/** In the page: runs an example, whose own renderer then takes the place of the given one. */
async function runExample(code) {
  const module = `${code}\nif (typeof renderer === 'object') globalThis.renderer = renderer;`;
  const { drawPrimitive } = await import(URL.createObjectURL(new Blob([module], { type: 'text/javascript' })));
  if (!drawPrimitive) return;

  // The glTF page's example is a function, which needs a caller.
  const { meshes } = await (await import('splatpack')).loadGltf('model.glb');
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = document.querySelector('canvas').getContext('webgpu');
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });
  const shader = device.createShaderModule({
    code: `@vertex fn place(@location(0) position: vec3f) -> @builtin(position) vec4f { return vec4f(position.xy, 0, 1); }
      @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }`,
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }],
  });
  drawPrimitive(device, pass, meshes[0].primitives[0], shader, format);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

describe("the manual's examples", needsBrowser(), () => {
  let scratch;
  let harness;
  before(async () => {
    const made = await makeScratch();
    scratch = made.scratch;
    harness = await openHarness({ mounts: { '/files/': made.files } });
  });
  after(async () => {
    await harness.close();
    removeTemporaryFolder(scratch);
  });

  async function draw({ code, host }) {
    const page = await harness.newPage('/', { viewport: { width: 96, height: 64 } });
    try {
      await page.evaluate(() => {
        document.head.append(Object.assign(document.createElement('base'), { href: '/files/' }));
        // Black, as an opaque canvas is when it has been cleared.
        document.body.style = 'margin: 0; overflow: hidden; background: black';
        document.body.innerHTML = '<canvas width="96" height="64"></canvas>';
      });
      const blank = await page.screenshot();
      if (host === 'webgl2') await page.evaluate(provideWebGL2);
      await page.evaluate(runExample, code);
      const patience = AbortSignal.timeout(100_000);
      while (page.errors.length === 0 && blank.equals(await page.screenshot())) {
        assert.ok(!patience.aborted, 'It drew nothing.');
        await page.waitForTimeout(50);
      }
      assert.deepEqual(page.errors, []);
    } finally {
      await page.close();
    }
  }

  for (const example of examples.filter(({ host }) => host.startsWith('web')))
    test(`${example.id} draws`, { timeout: 120_000 }, () => checkExample(example, () => draw(example)));
});
