// Runs in the page: draws a streamed scene frame by frame until something shows.
import { ink } from '../../render/page/pictures.js';
import { openStage } from '../../render/page/stage.js';

const SIZE = { width: 512, height: 512 };
const [EYE, TARGET] = [
  [1.2, 1.3, -1.6],
  [0, 0.4, 0],
];

async function splatpackFrames(backEnd, url) {
  const stage = await openStage(backEnd, SIZE);
  stage.renderer.add(url);
  return async () => ink(await stage.draw(stage.camera(EYE, TARGET))) > 0;
}

async function playCanvasFrames(url, settings) {
  const { openPlayCanvas } = await import('../../render/page/playcanvas.js');
  const { gl, frame } = await openPlayCanvas('webgl2', url, { ...SIZE, settings });
  const pixels = new Uint8Array(SIZE.width * SIZE.height * 4);
  return () => {
    frame(EYE, TARGET);
    gl.readPixels(0, 0, SIZE.width, SIZE.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels.some((value) => value > 0);
  };
}

/** `engine` is one of our back ends, or 'playcanvas'. Calls the page's `pictured()` after the first frame with a splat. */
export async function firstPicture(engine, url, settings) {
  const shows = await (engine === 'playcanvas' ? playCanvasFrames(url, settings) : splatpackFrames(engine, url));
  while (!(await shows())) await new Promise(requestAnimationFrame);
  await globalThis.pictured();
}
