// Runs in the page: one engine on one back end, with the camera orbiting a 4 × 2 grid of copies of a scene.
import { Application, GSPLAT_RENDERER_RASTER_CPU_SORT, NullGraphicsDevice } from 'playcanvas';
import { toPng } from '../../browser/render/page/pictures.js';
import { openPlayCanvas } from '../../browser/render/page/playcanvas.js';
import { readFramebuffer, readTexture } from '../../browser/render/page/stage.js';
import { makeCamera } from '../../support/camera.js';
import { adapterName, bestRun } from '../gpu.js';
import { openRenderer } from '../renderers.js';
import { timePasses } from './pass-timer.js';

/** PLAYBOT stands on a square two units wide, so these tile the ground. */
const GRID = [-3, -1, 1, 3].flatMap((x) => [-1, 1].map((z) => [x, 0, z]));
const TARGET = [0, 0, 0.1];
const FOV = 50;
const PEER_RENDERERS = { GSPLAT_RENDERER_RASTER_CPU_SORT };

/** From above, so that the grid fills the picture. Half a degree a frame is 30° a second at 60 Hz. */
function eyeAt(frame, frames) {
  const angle = ((frame - frames / 2) * 0.5 * Math.PI) / 180;
  return [2 * Math.sin(angle), 4.3, 2 * Math.cos(angle)];
}

async function openSplatpack(backEnd, url, { width, height, positions, settings }) {
  const engine = await openRenderer(backEnd, { width, height }, settings);
  const { renderer, draw, depthRange } = engine;
  const cameraAt = (eye, target) => makeCamera(eye, target, { width, height, fov: FOV, depthRange });
  for (const position of positions)
    renderer.add(url, { matrix: new DOMMatrix().translate(...position).toFloat64Array() });
  return {
    ...engine,
    frame: (eye, target) => draw(cameraAt(eye, target)),
    settle: (eye, target) => renderer.settled(cameraAt(eye, target)),
  };
}

/** What a new PlayCanvas application has for the settings that `openPlayCanvas` changes unless it is given them. */
function peerDefaults() {
  const canvas = document.createElement('canvas');
  const app = new Application(canvas, { graphicsDevice: new NullGraphicsDevice(canvas) });
  const { renderer, minPixelSize, minContribution } = app.scene.gsplat;
  app.destroy();
  return { renderer, minPixelSize, minContribution };
}

function openPeer(backEnd, url, { settings, ...scene }) {
  const renderer = settings.renderer && { renderer: PEER_RENDERERS[settings.renderer] };
  return openPlayCanvas(backEnd, url, { ...scene, settings: { ...peerDefaults(), ...settings, ...renderer } });
}

/** Mean milliseconds of the best orbit: from one frame to the next, on the main thread, and in each pass. */
export async function measure({ engine: name, backEnd, url, copies, frames, width, height, settings }) {
  const open = name === 'PlayCanvas' ? openPeer : openSplatpack;
  const engine = await open(backEnd, url, { width, height, positions: GRID.slice(0, copies), fov: FOV, settings });
  const { gl, device } = engine;

  await engine.settle(eyeAt(frames / 2, frames), TARGET);
  engine.frame(eyeAt(frames / 2, frames), TARGET);
  const picture = await (gl
    ? readFramebuffer(gl, { width, height })
    : readTexture(device, engine.context.getCurrentTexture()));

  const pixels = new Uint8Array(new Uint8ClampedArray(picture.data.map((value) => 255 * value))).toBase64();
  const result = { adapter: adapterName(engine), png: toPng([picture]), pixels, passes: {} };
  Object.assign(result, await bestRun(engine, frames, (frame) => engine.frame(eyeAt(frame, frames), TARGET)));
  const timed = device && timePasses(device);
  for (let frame = 0; timed && frame < frames; frame++) {
    const times = await timed(() => engine.frame(eyeAt(frame, frames), TARGET));
    for (const [label, ms] of Object.entries(times)) result.passes[label] = (result.passes[label] ?? 0) + ms / frames;
  }
  return { ...result, sortMs: engine.renderer?.stats.sortMs };
}
