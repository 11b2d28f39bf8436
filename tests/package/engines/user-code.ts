// Type-checked against the installed package, and never run. Each expected error would vanish if a type were `any`.
import type { Scene as BabylonScene } from '@babylonjs/core/scene.js';
import type { Application } from 'playcanvas';
import { loadSplatMesh } from 'splatpack/babylon';
import { loadSplatResource, SplatParser } from 'splatpack/playcanvas';
import { GLTFAccessorPlugin, getSplatRenderer, SplatLoader } from 'splatpack/three';
import type { Camera, Scene, WebGLRenderer } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

export async function three(renderer: WebGLRenderer, scene: Scene, camera: Camera) {
  const mesh = await new SplatLoader().setPath('scenes/').setOptions({ maxShDegree: 1 }).loadAsync('garden.spz');
  mesh.clone().material.color.set('red');
  scene.add(mesh);
  const splats = await getSplatRenderer(renderer);
  await splats.settled(scene, camera);
  new GLTFLoader().register((parser) => new GLTFAccessorPlugin(parser, { strict: true }));
  // @ts-expect-error
  splats.dataFormat = 'small';
  // @ts-expect-error
  mesh.clone().lod = { level: 'finest' };
}

export async function playcanvas(app: Application) {
  const resource = await loadSplatResource('garden.spz', app.graphicsDevice, { format: 'large' });
  app.root.addChild(resource.instantiate());
  resource.instantiate().addComponent('gsplat', { resource });
  app.loader.getHandler('gsplat')?.addParser(new SplatParser({ worker: true }));
  // @ts-expect-error
  await loadSplatResource('garden.spz', app.graphicsDevice, { format: 'tight' });
  // @ts-expect-error
  await loadSplatResource('garden.spz', app);
}

export async function babylon(scene: BabylonScene) {
  const mesh = await loadSplatMesh('garden.spz', scene, { name: 'garden' });
  mesh.shDegree = 1;
  // @ts-expect-error
  mesh.position.y = 'up';
}
