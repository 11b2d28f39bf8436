// Runs in the page: a scene in an emulated headset, through our own renderer's example and through three's.
import { getSplatRenderer, SplatLoader } from 'splatpack/three';
import { createSplatRenderer } from 'splatpack/webgl2';
import * as THREE from 'three';
import { enterVr } from '../../../../examples/xr/enter-vr.js';
import { compare, toPng } from '../../../browser/render/page/pictures.js';
import { metaQuest3, XRDevice } from '../../../peers/node_modules/iwer/build/iwer.module.js';
import { newCanvas, readCanvas, SCENES } from './own.js';

const { url } = SCENES.small;
const [WIDTH, HEIGHT] = [320, 160];
/** The order of a still head has come after so many frames with no new sort. */
const QUIET_FRAMES = 10;

// The emulator's display is as large as the window.
Object.assign(window, { innerWidth: WIDTH, innerHeight: HEIGHT });
const headset = new XRDevice(metaQuest3, { stereoEnabled: true, fovy: Math.PI / 4 });
headset.installRuntime({ forceInstall: true });

async function enterWithThree(renderer) {
  const mesh = await new SplatLoader().loadAsync(url);
  mesh.position.set(0, -0.4, -1.6);
  const [scene, camera] = [new THREE.Scene().add(mesh), new THREE.PerspectiveCamera()];
  renderer.xr.enabled = true;
  renderer.xr.setReferenceSpaceType('local');
  renderer.setAnimationLoop(() => renderer.render(scene, camera));
  await renderer.xr.setSession(await navigator.xr.requestSession('immersive-vr'));
  const splats = Object.assign(await getSplatRenderer(renderer), { radialSort: true });
  mesh.updateMatrixWorld();
  return { splats, matrix: mesh.matrixWorld.elements };
}

const WAYS = {
  async 'the example'(canvas) {
    const splats = await enterVr(canvas, url);
    return { splats, matrix: splats.placements[0].matrix };
  },
  WebGLRenderer: (canvas) => enterWithThree(new THREE.WebGLRenderer({ canvas, alpha: true })),
};

/** Each eye by itself, with an order of its own. */
async function eyesApart(eyes, matrix) {
  const gl = Object.assign(newCanvas(), { width: WIDTH, height: HEIGHT }).getContext('webgl2', { antialias: false });
  const renderer = await createSplatRenderer(gl, { radialSort: true });
  renderer.add(url, { matrix });
  const cameras = eyes.map((eye, id) => ({ ...eye, id, x: (id * WIDTH) / 2, width: WIDTH / 2, height: HEIGHT }));
  for (const camera of cameras) await renderer.settled(camera);
  for (const camera of cameras) renderer.render(camera);
  const picture = readCanvas(gl);
  renderer.dispose();
  return picture;
}

/** Gives the picture against that of two plain cameras, and the sorts that one step of the head causes. */
export async function wear(way) {
  const canvas = document.body.appendChild(newCanvas());
  headset.position.x = 0;
  const { splats, matrix } = await WAYS[way](canvas);
  const session = headset.activeSession;
  const space = await session.requestReferenceSpace('local');
  const see = (frame) => ({
    picture: readCanvas(canvas.getContext('webgl2')),
    eyes: frame
      .getViewerPose(space)
      .views.map((eye) => ({ view: [...eye.transform.inverse.matrix], projection: [...eye.projectionMatrix] })),
  });
  // This callback is asked for after the page's own, and so comes after it.
  const nextFrame = () => new Promise((resolve) => session.requestAnimationFrame((_, frame) => resolve(see(frame))));
  /** Waits for this many sorts in all, however long the worker takes, and then for any more. */
  async function holdStill(minSorts) {
    for (let quiet = 0, last = 0; ; last = splats.stats.sorts) {
      const seen = await nextFrame();
      quiet = splats.stats.drawn > 0 && last >= minSorts && splats.stats.sorts === last ? quiet + 1 : 0;
      if (quiet === QUIET_FRAMES) return seen;
    }
  }
  await holdStill(1);
  const before = splats.stats.sorts;
  headset.position.x = 0.2;
  const { picture, eyes } = await holdStill(before + 1);
  const sorts = splats.stats.sorts - before;
  await session.end();
  splats.dispose();
  const apart = await eyesApart(eyes, matrix);
  // A headset's layer is opaque.
  for (const { data } of [picture, apart]) for (let i = 3; i < data.length; i += 4) data[i] = Number(data[i - 1] > 0);
  return { ...compare(picture, apart), png: toPng([picture, apart]), sorts };
}
