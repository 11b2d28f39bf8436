// Runs in the page: what a renderer makes of a release's files.
import { compare, toPng } from '../browser/render/page/pictures.js';
import { withStage } from '../browser/render/page/stage.js';

const SIZE = 96;
/** Off every axis, so that each SH coefficient counts, and near enough for the scene to fill the picture. */
const EYE = [0.9, 0.7, 1.9];

const draw = (backEnd, url, settings = {}) =>
  withStage(backEnd, { width: SIZE }, async (stage) => {
    for (const [name, value] of Object.entries(settings)) if (name in stage.renderer) stage.renderer[name] = value;
    await stage.renderer.add(url).loaded;
    return stage.final(stage.camera(EYE));
  });

async function fetchPicture(url) {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext('2d');
  context.drawImage(await createImageBitmap(await (await fetch(url)).blob()), 0, 0);
  return { data: Float32Array.from(context.getImageData(0, 0, SIZE, SIZE).data, (byte) => byte / 255) };
}

/** As a base-64 PNG. */
export const takePicture = async (url) => toPng([await draw('webgl2', url)]);

/** In dB. It is drawn with the `settings` that the release started with, since a default may have changed. */
export const scorePicture = async (backEnd, url, pictureUrl, settings) =>
  compare(await draw(backEnd, url, settings), await fetchPicture(pictureUrl)).psnr;

const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));

/** The value that each named setting starts with. */
export const readDefaults = (backEnd, url, names) =>
  withStage(backEnd, {}, async ({ renderer }) => {
    const placement = renderer.add(url);
    await placement.loaded;
    return { renderer: pick(renderer, names.renderer), placement: pick(placement, names.placement) };
  });
