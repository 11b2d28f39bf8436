import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import { encodeSplats, readGaussians, writeSplats } from 'splatpack';
import { loadSplatMesh } from 'splatpack/babylon';
import { compare, toPng } from '../../../browser/render/page/pictures.js';
import { against, failureOf, LENS, newCanvas, pause, readCanvas, SCENES, withThirdBand } from './own.js';

const canvas = newCanvas();
const engine = new Engine(canvas, false);

async function staged({ eye, target }, rightHanded, work) {
  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: rightHanded });
  scene.clearColor.set(0, 0, 0, 0);
  const point = ([x, y, z]) => new Vector3(x, y, rightHanded ? z : -z);
  const camera = new TargetCamera('camera', point(eye), scene);
  Object.assign(camera, { fov: (LENS.fov * Math.PI) / 180, minZ: LENS.near, maxZ: LENS.far });
  camera.setTarget(point(target));

  async function picture() {
    for (let frame = 0; !scene.isReady(); frame++) {
      if (frame > 5000) throw new Error('Babylon never became ready.');
      scene.render();
      await pause();
    }
    scene.render();
    return readCanvas(canvas.getContext('webgl2'));
  }
  try {
    return await work({ scene, picture });
  } finally {
    scene.dispose();
  }
}

/** The splats of a file, cut to the ranges of Babylon's bytes. */
async function clamped({ url, options }) {
  const gaussians = await readGaussians(url, options);
  const cut = (values, min) => values.map((value) => Math.max(min, Math.min(1, value)));
  const { colors, opacities, sh } = gaussians;
  const within = { colors: cut(colors, 0), opacities: cut(opacities, 0), sh: cut(sh, -1) };
  return encodeSplats({ ...gaussians, ...within }, { format: 'large' });
}

export function compareScene(name, { rightHanded = false, clamp = false, ...changes } = {}) {
  const view = { ...SCENES[name], ...changes };
  return staged(view, rightHanded, async ({ scene, picture }) => {
    const mesh = await loadSplatMesh(view.url, scene, view.options);
    const clampedView = clamp && { source: await clamped(view), options: undefined };
    const facts = { name: mesh.name, className: mesh.getClassName(), compensation: mesh.compensation };
    return {
      ...(await against(await picture(), { ...view, ...clampedView })),
      facts,
    };
  });
}

export async function compareThirdBand() {
  const url = await writeSplats(await withThirdBand(), { type: 'ply' });
  return compareScene('small', { url, clamp: true, checksSh: true });
}

/** The picture after a lost context has been restored, against the one before. */
export const restored = () =>
  staged(SCENES.small, false, async ({ scene, picture }) => {
    await loadSplatMesh(SCENES.small.url, scene);
    const before = await picture();
    const told = (observable) => new Promise((resolve) => observable.addOnce(resolve));
    const extension = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
    await Promise.all([told(engine.onContextLostObservable), extension.loseContext()]);
    await pause();
    await Promise.all([told(engine.onContextRestoredObservable), extension.restoreContext()]);
    let after = await picture();
    // A worker sorts the splats again, though the camera is still.
    for (let frame = 0; frame < 2000 && compare(after, before).psnr < 60; frame++) after = await pause().then(picture);
    return { ...compare(after, before), png: toPng([after, before]) };
  });

export const failures = () =>
  staged(SCENES.small, false, async ({ scene }) => {
    const { url } = SCENES.small;
    const gone = new Scene(engine);
    const orphan = failureOf(loadSplatMesh(url, gone));
    gone.dispose();
    return {
      missing: await failureOf(loadSplatMesh('/missing.ply', scene)),
      aborted: await failureOf(loadSplatMesh(url, scene, { signal: AbortSignal.abort() })),
      tooLarge: await failureOf(loadSplatMesh(url, scene, { limits: { outputBytes: 1000 } })),
      noScene: await failureOf(loadSplatMesh(url)),
      orphan: await orphan,
      meshes: scene.meshes.length,
    };
  });
