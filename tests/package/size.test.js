// What a minimal page really fetches, built by Vite with no configuration: scripts, workers and WASM, each gzipped.
// size-ceilings.json holds each scenario's ceiling in bytes, and the chunks that it may fetch.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { launchBrowser, needsBrowser } from '../support/browser.js';
import { dataFolder, needsData } from '../support/data.js';
import { installedPackage } from '../support/packed.js';
import { serve } from '../support/server.js';
import { camera } from './app/draw.js';

const ceilings = JSON.parse(readFileSync(new URL('size-ceilings.json', import.meta.url), 'utf8'));

const PLY = "'/data/splats/converted/playbot5.ply'";
const CAMERA = `const camera = ${JSON.stringify(camera)};`;
const readModel = (path) => `
  import { loadGltf } from 'splatpack';
  globalThis.done = loadGltf('/data/gltf/khronos/${path}').then((gltf) => gltf.meshes[0].primitives[0].attributes.POSITION.array.length);`;

const PAGES = {
  'load a PLY': `
    import { loadSplats } from 'splatpack';
    globalThis.done = loadSplats(${PLY}).then(({ count }) => count);`,
  'draw a PLY on WebGL2': `
    import { createSplatRenderer } from 'splatpack/webgl2';
    ${CAMERA}
    globalThis.done = (async () => {
      const renderer = await createSplatRenderer(new OffscreenCanvas(64, 64).getContext('webgl2'));
      renderer.add(${PLY});
      await renderer.settled(camera);
      renderer.render(camera);
      return renderer.stats.drawn;
    })();`,
  'draw a PLY on WebGPU': `
    import { createSplatRenderer } from 'splatpack/webgpu';
    ${CAMERA}
    globalThis.done = (async () => {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const renderer = await createSplatRenderer(device, { colorFormat: 'rgba8unorm' });
      renderer.add(${PLY});
      await renderer.settled(camera);
      const view = device.createTexture({ size: [64, 64], format: 'rgba8unorm', usage: GPUTextureUsage.RENDER_ATTACHMENT }).createView();
      const encoder = device.createCommandEncoder();
      renderer.prepare(camera, encoder);
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
      renderer.draw(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
      return renderer.stats.drawn;
    })();`,
  'load a plain glTF': readModel('Fox/Fox.glb'),
  'load a sparse glTF': readModel('SimpleSparseAccessor/glTF/SimpleSparseAccessor.gltf'),
};

describe('download size', { ...needsBrowser(), ...needsData() }, () => {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser.close());

  /** The gzipped size of each file that a page fetches, by its name without the hash or a bundler's numbering. */
  async function measure(name) {
    const root = join(installedPackage(), name.replaceAll(' ', '-'));
    mkdirSync(root);
    writeFileSync(
      join(root, 'index.html'),
      '<!doctype html><link rel="icon" href="data:,"><script type="module" src="./main.js"></script>',
    );
    writeFileSync(join(root, 'main.js'), PAGES[name]);
    await build({ root, configFile: false, logLevel: 'error' });
    const server = await serve({ '/data/': dataFolder, '/': join(root, 'dist') });
    const page = await browser.newPage();
    try {
      await page.goto(server.url);
      assert.ok((await page.evaluate(() => globalThis.done)) > 0);
    } finally {
      await Promise.all([page.close(), server.close()]);
    }
    const paths = [...new Set(server.requests)].filter((path) => path.startsWith('/assets/'));
    return paths.map((path) => [
      basename(path).replace(/\d*-[\w-]{8}\./, '.'),
      gzipSync(readFileSync(join(root, 'dist', path))).length,
    ]);
  }

  for (const name of Object.keys(PAGES)) {
    test(name, async (t) => {
      const files = await measure(name);
      const bytes = files.reduce((sum, [, size]) => sum + size, 0);
      t.diagnostic(`${bytes} bytes: ${files.map((file) => file.join(' ')).join(', ')}`);
      assert.deepEqual(
        files.map(([file]) => file).filter((file) => !ceilings[name].chunks.includes(file)),
        [],
      );
      assert.ok(bytes <= ceilings[name].bytes, `${bytes} bytes is past the ceiling of ${ceilings[name].bytes}`);
    });
  }
});
