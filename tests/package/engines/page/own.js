// The scenes, and our own renderer's picture of each: what an engine's picture is held against.
import { readGaussians } from 'splatpack';
import { createSplatRenderer } from 'splatpack/webgl2';
import { compare, toPng } from '../../../browser/render/page/pictures.js';
import { makeCamera } from '../../../support/camera.js';

export const SIZE = 320;
export const LENS = { fov: 40, near: 0.05, far: 100 };

/** Eye and target are in the upright, right-handed world. */
export const SCENES = {
  guitar: { url: '/data/splats/playcanvas-engine/guitar.compressed.ply', eye: [3.6, 2, 2.2], target: [0.1, 1.5, -0.2] },
  fine: {
    url: '/build/samples/fine.compressed.ply',
    checksSh: true,
    eye: [1, 1.5, 2.4],
    target: [0, 0.25, 0],
  },
  small: { url: '/build/samples/toy.ply', eye: [1, 1.5, 2.4], target: [0, 0.25, 0] },
};

export const newCanvas = (size = SIZE) =>
  Object.assign(document.createElement('canvas'), { width: size, height: size });

/** A canvas's premultiplied colours, top row first. Call it in the task that drew them. */
export function readCanvas(gl) {
  const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
  const bytes = new Uint8Array(width * height * 4);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  const row = width * 4;
  const data = Float32Array.from(bytes, (_, i) => bytes[(height - 1 - Math.floor(i / row)) * row + (i % row)] / 255);
  return { width, height, data };
}

const gl = newCanvas().getContext('webgl2', { antialias: false });

/** Our picture with each of several settings. */
async function ownPictures({ url, source = url, eye, target, options }, settingsList) {
  const renderer = await createSplatRenderer(gl);
  const placement = renderer.add(source, options);
  await placement.loaded;
  const camera = makeCamera(eye, target, { ...LENS, width: SIZE, height: SIZE });
  const pictures = [];
  for (const settings of settingsList) {
    await Object.assign(renderer, settings).settled(camera);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    renderer.render(camera);
    pictures.push({ ...readCanvas(gl), localBounds: placement.localBounds });
  }
  renderer.dispose();
  return pictures;
}

const drawn = new Map();

/** Compares an engine's picture of a scene with ours, and if asked with ours without SH too. */
export async function against(picture, scene, settings = {}) {
  const variants = scene.checksSh ? [settings, { shDegree: 0 }] : [settings];
  // Drawing in software is most of these tests' time, so a file's picture is kept.
  const key = scene.source ?? JSON.stringify([scene, variants]);
  if (!drawn.has(key)) drawn.set(key, await ownPictures(scene, variants));
  const [own, withoutSh] = drawn.get(key);
  const psnrWithoutSh = withoutSh && compare(picture, withoutSh).psnr;
  return { ...compare(picture, own), psnrWithoutSh, localBounds: own.localBounds, png: toPng([picture, own]) };
}

/** The small scene with a pattern in all three bands of SH, since the sample files have only two. */
export async function withThirdBand() {
  const gaussians = await readGaussians(SCENES.small.url);
  const sh = Float32Array.from({ length: 45 * gaussians.count }, (_, i) => 0.1 * Math.sin(7 * (i % 45)));
  return { ...gaussians, shDegree: 3, sh };
}

/** Round splats, from `[position, colour, opacity, radius]`. */
export const balls = (...list) => ({
  count: list.length,
  positions: Float32Array.from(list.flatMap(([position]) => position)),
  rotations: Float32Array.from(list.flatMap(() => [0, 0, 0, 1])),
  scales: Float32Array.from(list.flatMap(([, , , radius = 1]) => [radius, radius, radius])),
  colors: Float32Array.from(list.flatMap(([, color]) => color)),
  opacities: Float32Array.from(list, ([, , opacity = 1]) => opacity),
});

/** What a promise rejects with, as plain data. */
export const failureOf = (promise) =>
  promise.then(
    () => null,
    ({ name, code, message }) => ({ name, code, message }),
  );

export const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
