// Runs in the page: one engine on one back end, with the camera orbiting a 4 × 2 grid of copies of a scene.
import { toPng } from '../../browser/render/page/pictures.js';
import { detachFromScreen, openPlayCanvas } from '../../browser/render/page/playcanvas.js';
import { readFramebuffer, readTexture } from '../../browser/render/page/stage.js';
import { makeCamera } from '../../support/camera.js';
import { timePasses } from './pass-timer.js';

/** PLAYBOT stands on a square two units wide, so these tile the ground. */
const GRID = [-3, -1, 1, 3].flatMap((x) => [-1, 1].map((z) => [x, 0, z]));
const TARGET = [0, 0, 0.1];
const FOV = 50;
const ORBITS = 5;

/** From above, so that the grid fills the picture. Half a degree a frame is 30° a second at 60 Hz. */
function eyeAt(frame, frames) {
  const angle = ((frame - frames / 2) * 0.5 * Math.PI) / 180;
  return [2 * Math.sin(angle), 4.3, 2 * Math.cos(angle)];
}

async function openSplatpack(backEnd, url, { width, height, positions, settings }) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const depthRange = backEnd === 'webgl2' ? [-1, 1] : [0, 1];
  const cameraAt = (eye, target) => makeCamera(eye, target, { width, height, fov: FOV, depthRange });
  const engine = {};
  let renderer;
  if (backEnd === 'webgl2') {
    const gl = canvas.getContext('webgl2', { antialias: false, powerPreference: 'high-performance' });
    renderer = await (await import('splatpack/webgl2')).createSplatRenderer(gl, settings);
    engine.gl = gl;
    engine.frame = (eye, target) => {
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      renderer.render(cameraAt(eye, target));
    };
  } else {
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
    const device = await adapter.requestDevice({ requiredFeatures: ['timestamp-query'] });
    const context = detachFromScreen(canvas);
    context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
    // PlayCanvas draws against a depth buffer, so we do too.
    const depthFormat = 'depth32float';
    const depth = device.createTexture({
      size: [width, height],
      format: depthFormat,
      usage: GPUTextureUsage.RENDER_ATTACHMENT,
    });
    const sort = backEnd === 'webgpu' ? 'gpu' : 'worker';
    renderer = await (await import('splatpack/webgpu')).createSplatRenderer(device, { depthFormat, sort, ...settings });
    Object.assign(engine, { device, context });
    engine.frame = (eye, target) => {
      const encoder = device.createCommandEncoder();
      renderer.prepare(cameraAt(eye, target), encoder);
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }],
        depthStencilAttachment: {
          view: depth.createView(),
          depthClearValue: 1,
          depthLoadOp: 'clear',
          depthStoreOp: 'store',
        },
      });
      renderer.draw(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
    };
  }
  for (const position of positions)
    renderer.add(url, { matrix: new DOMMatrix().translate(...position).toFloat64Array() });
  return { ...engine, renderer, settle: (eye, target) => renderer.settled(cameraAt(eye, target)) };
}

function adapterName({ gl, device }) {
  if (!gl)
    return ['vendor', 'architecture', 'description']
      .map((part) => device.adapterInfo[part])
      .join(' ')
      .trim();
  return gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
}

/** Resolves, in a later task, when the GPU has done what it has been given so far. */
async function finished({ gl, device }) {
  if (device) return device.queue.onSubmittedWorkDone();
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  do await new Promise((resolve) => setTimeout(resolve));
  while (gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.SIGNALED);
  gl.deleteSync(fence);
}

/** Draws as fast as the GPU allows, with two frames in flight as under a browser's own frame loop. */
async function orbit(engine, frames) {
  const began = performance.now();
  let busy = 0;
  let previous;
  for (let frame = 0; frame < frames; frame++) {
    const start = performance.now();
    engine.frame(eyeAt(frame, frames), TARGET);
    busy += performance.now() - start;
    const current = finished(engine);
    await previous;
    previous = current;
  }
  await previous;
  return { frameMs: (performance.now() - began) / frames, mainMs: busy / frames };
}

/** Mean milliseconds of the best orbit: from one frame to the next, on the main thread, and in each pass. */
export async function measure({ engine: name, backEnd, url, copies, frames, width, height, settings }) {
  const open = name === 'PlayCanvas' ? openPlayCanvas : openSplatpack;
  const engine = await open(backEnd, url, { width, height, positions: GRID.slice(0, copies), fov: FOV, settings });
  const { gl, device } = engine;

  await engine.settle(eyeAt(frames / 2, frames), TARGET);
  engine.frame(eyeAt(frames / 2, frames), TARGET);
  const picture = await (gl
    ? readFramebuffer(gl, { width, height })
    : readTexture(device, engine.context.getCurrentTexture()));

  const result = { adapter: adapterName(engine), png: toPng([picture]), passes: {} };
  // The first orbit warms up shaders and clocks.
  await orbit(engine, frames);
  const orbits = [];
  while (orbits.length < ORBITS) orbits.push(await orbit(engine, frames));
  orbits.sort((a, b) => a.frameMs - b.frameMs);
  Object.assign(result, orbits[0], { slowestMs: orbits.at(-1).frameMs });
  const timed = device && timePasses(device);
  for (let frame = 0; timed && frame < frames; frame++) {
    const times = await timed(() => engine.frame(eyeAt(frame, frames), TARGET));
    for (const [label, ms] of Object.entries(times)) result.passes[label] = (result.passes[label] ?? 0) + ms / frames;
  }
  return { ...result, stats: engine.renderer?.stats };
}

/** The bytes of one slot of the work buffer in each format, once a scene is in it. */
export async function measureSlots({ url, formats }) {
  const engine = await openSplatpack('webgl2', url, { width: 1, height: 1, positions: [TARGET] });
  const slotBytes = {};
  for (const format of formats) {
    engine.renderer.dataFormat = format;
    await engine.settle(eyeAt(0, 0), TARGET);
    const { bytes, slots } = engine.renderer.stats;
    slotBytes[format] = bytes.workBuffer / slots;
  }
  return { adapter: adapterName(engine), slotBytes };
}
