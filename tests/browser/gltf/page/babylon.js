// Draws a glTF file with Babylon.js. The test bundles this, since Babylon is thousands of modules.
import '@babylonjs/core/Animations/animatable.js';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Color3, Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';

export const SIZE = 128;

const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
const engine = new Engine(canvas, false, { preserveDrawingBuffer: true, antialias: false });

/**
 * Unlit pictures of the model, one at each of `seconds`, with the bottom row first, and the camera's matrix.
 * `edit` may change the JSON before Babylon reads it. Meshes are white.
 */
export async function drawWithBabylon(source, { eye, target, seconds, edit = () => {} }) {
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  scene.clearColor = new Color4(0, 0, 0, 1);
  const camera = new FreeCamera('', Vector3.FromArray(eye), scene);
  camera.setTarget(Vector3.FromArray(target));
  const gltf = { skipMaterials: true, animationStartMode: 0, onParsed: ({ json }) => edit(json) };
  const pluginExtension = typeof source === 'string' ? '.gltf' : '.glb';
  const assets = await LoadAssetContainerAsync(source, scene, { pluginExtension, pluginOptions: { gltf } });
  assets.addAllToScene();
  const material = Object.assign(new StandardMaterial('', scene), { disableLighting: true, backFaceCulling: false });
  material.emissiveColor = Color3.White();
  for (const mesh of assets.meshes) mesh.material = material;
  await scene.whenReadyAsync();
  const pictures = seconds.map((time) => {
    for (const group of assets.animationGroups)
      group
        .start()
        .goToFrame(60 * time)
        .pause();
    scene.render();
    const pixels = new Uint8Array(4 * SIZE * SIZE);
    const gl = canvas.getContext('webgl2');
    gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  });
  const matrix = [...scene.getTransformMatrix().asArray()];
  scene.dispose();
  return { pictures, matrix };
}
