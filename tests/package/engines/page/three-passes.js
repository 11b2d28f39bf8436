// Runs in the page: splats in the render targets, pipelines, bundles and devices that three offers.
import { getSplatRenderer } from 'splatpack/three';
import * as THREE from 'three';
import { pixel } from '../../../browser/render/page/pictures.js';
import { newCanvas, pause } from './own.js';
import { rendererOf, shownOn } from './three-renderers.js';
import { meshOf, staged, wall } from './three-scenes.js';

const [RED, WHITE] = [
  [1, 0, 0],
  [1, 1, 1],
];

/** Runs `work(stage)`, which gives a function that renders a frame. Gives the middle of that frame, and the errors. */
const shown = (kind, work) =>
  staged(kind, async (stage) => {
    const { renderer, scene, camera, splats, middleOf } = stage;
    const errors = [];
    splats.onError = ({ message }) => errors.push(message);
    const render = (await work(stage)) ?? (() => renderer.render(scene, camera));
    for (let frame = 0; frame < 3; frame++) {
      await splats.settled(scene, camera);
      await new Promise(requestAnimationFrame);
      render();
    }
    return { color: middleOf(shownOn(renderer.domElement)), errors };
  });

/** Half white over a black wall, with a red splat hidden behind that. */
async function addHalfWhite(scene) {
  scene.add(await meshOf([[0, 0, 0], WHITE, 0.5], [[0, 0, -2], RED]), wall('#000', -1));
}

export const postProcessed = (kind, samples) =>
  shown(kind, async ({ renderer, scene, camera }) => {
    await addHalfWhite(scene);
    if (kind !== 'WebGLRenderer') {
      const { RenderPipeline, TSL } = await import('three/webgpu');
      const pipeline = new RenderPipeline(renderer, TSL.pass(scene, camera, { samples }));
      return () => pipeline.render();
    }
    const addon = async (name) => (await import(`three/addons/postprocessing/${name}.js`))[name];
    const [EffectComposer, RenderPass, OutputPass] = await Promise.all(
      ['EffectComposer', 'RenderPass', 'OutputPass'].map(addon),
    );
    const composer = new EffectComposer(renderer);
    for (const target of [composer.renderTarget1, composer.renderTarget2]) target.samples = samples;
    composer.addPass(new RenderPass(scene, camera));
    composer.addPass(new OutputPass());
    return () => composer.render();
  });

/** With `inTarget`, a target of half floats stands for the canvas, and is then copied to it as it is. */
export const direct = (kind, inTarget) =>
  shown(kind, async ({ renderer, scene, camera }) => {
    scene.add(
      await meshOf([
        [0, 0, 0],
        [0.75, 0.5, 0.25],
      ]),
    );
    const { DirectRenderPipeline, RenderPipeline, TSL } = await import('three/webgpu');
    const pipeline = new DirectRenderPipeline(renderer);
    if (!inTarget) return () => pipeline.render(scene, camera);
    const target = new THREE.RenderTarget(33, 33, { type: THREE.HalfFloatType });
    const copy = Object.assign(new RenderPipeline(renderer, TSL.texture(target.texture)), {
      outputColorTransform: false,
    });
    return () => {
      renderer.setOutputRenderTarget(target);
      pipeline.render(scene, camera);
      renderer.setOutputRenderTarget(null);
      renderer.setRenderTarget(null);
      copy.render();
    };
  });

/** A half-transparent red splat before a green wall, and a blue one behind it, through a pass of a `RenderPipeline`. */
export const throughTarget = (kind, { withNormals = false, ...settings }) =>
  shown(kind, async ({ renderer, scene, camera }) => {
    scene.add(
      await meshOf(
        [[0, 0, 0], RED, 0.5],
        [
          [0, 0, -2],
          [0, 0, 1],
        ],
      ),
      wall('#0f0', -1),
    );
    const { RenderPipeline, TSL } = await import('three/webgpu');
    const pass = TSL.pass(scene, camera, { samples: settings.samples });
    Object.assign(pass.renderTarget, settings);
    if (withNormals) {
      pass.setMRT(TSL.mrt({ output: TSL.output, normal: TSL.normalView }));
      pass.getTexture('normal');
    }
    const pipeline = new RenderPipeline(renderer, pass);
    return () => pipeline.render();
  });

/** A half-transparent red splat before a green wall. Each of those that `bundled` names is in a `BundleGroup`. */
export const withBundle = (kind, bundled) =>
  shown(kind, async ({ scene }) => {
    const objects = { splats: await meshOf([[0, 0, 0], RED, 0.5]), wall: wall('#0f0', -1) };
    const bundle = new (await import('three/webgpu')).BundleGroup();
    scene.add(...Object.values(objects), bundle);
    for (const name of bundled) bundle.add(objects[name]);
  });

/** Two cameras that draw into the two layers of a target at once. */
export const layered = (kind) =>
  shown(kind, async ({ renderer, scene, camera }) => {
    scene.add(await meshOf([[0, 0, 0], RED]));
    const depthTexture = new THREE.DepthTexture(33, 33);
    depthTexture.image.depth = 2;
    const target = new THREE.RenderTarget(33, 33, { depth: 2, depthTexture, useArrayDepthTexture: true });
    const eyes = [0, 1].map(() => Object.assign(camera.clone(), { viewport: new THREE.Vector4(0, 0, 33, 33) }));
    const cameras = new THREE.ArrayCamera(eyes);
    return () => {
      renderer.setRenderTarget(target);
      renderer.render(scene, cameras);
      renderer.setRenderTarget(null);
    };
  });

/**
 * A red splat before a green wall, in a program that only renders. Gives the middle of its last frame, and what it left
 * unhandled or logged.
 */
export async function plainLoop(kind, { parameters, isBundled = false } = {}) {
  const [errors, { error: log }, listening] = [[], console, new AbortController()];
  console.error = ({ message }) => errors.push(message);
  const onRejection = (event) => errors.push(event.reason.message) && event.preventDefault();
  addEventListener('unhandledrejection', onRejection, { signal: listening.signal });
  const renderer = await rendererOf(kind, { canvas: newCanvas(33), ...parameters });
  try {
    const holder = isBundled ? new (await import('three/webgpu')).BundleGroup() : new THREE.Group();
    const scene = new THREE.Scene().add(holder.add(await meshOf([[0, 0, -4], RED])), wall('#0f0', -5));
    const camera = new THREE.PerspectiveCamera();
    let color = [0];
    const draw = async () => {
      await pause();
      renderer.render(scene, camera);
      color = pixel(shownOn(renderer.domElement), 16, 16).slice(0, 3);
    };
    for (let frame = 0; frame < 3000 && errors.length === 0 && color[0] < 0.5; frame++) await draw();
    // An error must not come again.
    for (let frame = 0; frame < 3; frame++) await draw();
    return { errors, color };
  } finally {
    listening.abort();
    console.error = log;
    await getSplatRenderer(renderer).then(
      (splats) => splats.dispose(),
      () => {},
    );
    renderer.dispose();
  }
}

/** With the device that a GPU gives if it has only compatibility mode. */
export async function onCompatibilityDevice(kind) {
  const device = await (await navigator.gpu.requestAdapter({ featureLevel: 'compatibility' })).requestDevice();
  return {
    isCore: device.features.has('core-features-and-limits'),
    ...(await plainLoop(kind, { parameters: { device } })),
  };
}
