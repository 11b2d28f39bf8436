// Runs in the page: our renderer on either back end, with a target of its own that is never presented.

import { detachFromScreen } from '../browser/render/page/playcanvas.js';
import { beginClearedPass } from '../browser/render/page/stage.js';

async function openWebGL2(canvas, settings) {
  const gl = canvas.getContext('webgl2', { antialias: false, powerPreference: 'high-performance' });
  const renderer = await (await import('splatpack/webgl2')).createSplatRenderer(gl, settings);
  function draw(camera) {
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    renderer.render(camera);
  }
  return { gl, renderer, draw, depthRange: [-1, 1] };
}

async function openWebGPU(canvas, settings) {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  const requiredFeatures = ['timestamp-query'].filter((name) => adapter.features.has(name));
  const device = await adapter.requestDevice({ requiredFeatures });
  const context = detachFromScreen(canvas);
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  // PlayCanvas draws against a depth buffer, so we do too.
  const depthFormat = 'depth32float';
  const size = [canvas.width, canvas.height];
  const depth = device.createTexture({ size, format: depthFormat, usage: GPUTextureUsage.RENDER_ATTACHMENT });
  const renderer = await (await import('splatpack/webgpu')).createSplatRenderer(device, { depthFormat, ...settings });
  function draw(camera) {
    const encoder = device.createCommandEncoder();
    renderer.prepare(camera, encoder);
    const pass = beginClearedPass(encoder, context.getCurrentTexture(), depth);
    renderer.draw(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
  return { device, context, renderer, draw, depthRange: [0, 1] };
}

/** Gives `renderer`, `draw(camera)`, the `depthRange` of its cameras, and `gl` or else `device` and `context`. */
export function openRenderer(backEnd, { width, height }, settings = {}) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  return (backEnd === 'webgl2' ? openWebGL2 : openWebGPU)(canvas, settings);
}
