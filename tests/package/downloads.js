// What a minimal page really fetches, built by Vite with no configuration: scripts, workers and WASM, each gzipped.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { camera } from '../support/hosts/app/draw.js';
import { installedPackage } from '../support/packed.js';
import { samplePath } from '../support/samples.js';
import { serve } from '../support/server.js';

const PLY = "'/samples/toy.ply'";
const CAMERA = `const camera = ${JSON.stringify(camera)};`;
const readModel = (path) => `
  import { loadGltf } from 'splatpack';
  globalThis.done = loadGltf('/samples/${path}').then((gltf) => gltf.meshes[0].primitives[0].attributes.POSITION.array.length);`;

export const PAGES = {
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
  'the viewer element with a streamed SOG': `
    import 'splatpack/viewer';
    // Of the two back ends, this one needs more: the sort worker.
    // It has a camera, as a published site does, and so fetches no survey.
    document.body.innerHTML =
      '<splat-viewer backend="webgl2" src="/samples/streamed/lod-meta.json" camera-position="0 1 4"></splat-viewer>';
    const viewer = document.querySelector('splat-viewer');
    globalThis.done = viewer.loaded.then(() => viewer.renderer.stats.drawn);`,
  'load a plain glTF': readModel('plain.glb'),
  'load a sparse glTF': readModel('sparse.gltf'),
};

/** The gzipped size of each file that a page fetches, by its name without the hash or a bundler's numbering. */
export async function measureDownload(browser, name) {
  const root = join(installedPackage(), name.replaceAll(' ', '-'));
  mkdirSync(root);
  writeFileSync(
    join(root, 'index.html'),
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="./main.js"></script>',
  );
  writeFileSync(join(root, 'main.js'), PAGES[name]);
  await build({ root, configFile: false, logLevel: 'error' });
  const server = await serve({ '/samples/': samplePath(''), '/': join(root, 'dist') });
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
