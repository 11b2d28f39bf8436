// Scores a file against saved pictures of its scene's input.
import { readFileSync, writeFileSync } from 'node:fs';
import { renderSplats } from 'splatpack';
import { decibels, meanSquaredError } from '../../support/likeness.js';
import { plateauRenderer } from '../simplify/plateau.js';
import { readUpright } from '../simplify/scenes.js';
import { scenePath } from './scenes.js';

/** JSON has no infinity, which is the score of equal pictures. */
const MAX_PSNR = 99;

const picturePath = (scene, kind, index) => scenePath(scene, `views/${kind}-${index}.rgba`);
export const savedCameras = (scene) => JSON.parse(readFileSync(scenePath(scene, 'views/cameras.json'), 'utf8'));
export const savedPicture = (scene, kind, index) => ({ data: readFileSync(picturePath(scene, kind, index)) });

/** Saves the scene's cameras, and its input's picture from each. Returns the input's count and SH degree. */
export async function saveViews(scene) {
  const input = await readUpright(scenePath(scene, 'input.ply'));
  const cameras = scene.cameras(input);
  for (const kind of ['far', 'close']) {
    for (const [index, camera] of cameras[kind].entries()) {
      writeFileSync(picturePath(scene, kind, index), (await renderSplats(input, { camera })).data);
    }
  }
  writeFileSync(scenePath(scene, 'views/cameras.json'), JSON.stringify(cameras));
  return { count: input.count, shDegree: input.shDegree };
}

async function psnrOf(scene, kind, draw) {
  const cameras = savedCameras(scene)[kind];
  let sum = 0;
  for (const [index, camera] of cameras.entries()) {
    sum += meanSquaredError(savedPicture(scene, kind, index), await draw(camera));
  }
  return Math.min(decibels(sum / cameras.length), MAX_PSNR);
}

/**
 * Returns a file's dB in the far and in the close views. With `triesPlateau`, opacities above 1 are also drawn as
 * splat-transform draws them, and the higher score counts.
 */
export async function scoreFile(scene, path, triesPlateau) {
  const splats = await readUpright(path);
  const renderers = [(camera) => renderSplats(splats, { camera })];
  if (triesPlateau && splats.opacities.some((opacity) => opacity > 1)) renderers.push(plateauRenderer(splats));
  const scores = { count: splats.count, shDegree: splats.shDegree, far: 0, close: 0 };
  for (const kind of ['far', 'close']) {
    for (const draw of renderers) scores[kind] = Math.max(scores[kind], await psnrOf(scene, kind, draw));
  }
  return scores;
}
