import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateTorus } from '@babylonjs/core/Meshes/Builders/torusBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import { loadSplatMesh } from 'splatpack/babylon';

const engine = new Engine(document.querySelector('canvas'), true, {}, true);
const scene = new Scene(engine);
scene.clearColor.set(0, 0, 0, 0);

const camera = new ArcRotateCamera('camera', -1, 1.3, 9.5, new Vector3(0, 0.55, 0), scene);
Object.assign(camera, { fov: 0.7, minZ: 0.1, lowerRadiusLimit: 2, wheelPrecision: 50, useAutoRotationBehavior: true });
camera.attachControl();

await loadSplatMesh('./generated/island.compressed.ply', scene);

new HemisphericLight('sky', new Vector3(0.4, 1, -0.3), scene);
const gold = new StandardMaterial('gold', scene);
gold.diffuseColor.set(1, 0.78, 0.4);
gold.emissiveColor.set(0.3, 0.18, 0.08);
const ring = CreateTorus('ring', { diameter: 5.2, thickness: 0.06, tessellation: 96 }, scene);
ring.material = gold;
ring.rotation.z = 0.25;

addEventListener('resize', () => engine.resize());
engine.runRenderLoop(() => {
  ring.rotation.y += engine.getDeltaTime() / 4000;
  const isUpright = engine.getAspectRatio(camera) < 1;
  camera.fovMode = isUpright ? ArcRotateCamera.FOVMODE_HORIZONTAL_FIXED : ArcRotateCamera.FOVMODE_VERTICAL_FIXED;
  scene.render();
});
