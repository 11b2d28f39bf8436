import { GaussianSplatPLYLoader } from 'three/addons/loaders/GaussianSplatPLYLoader.js';
import { GaussianSplat } from 'three/addons/objects/GaussianSplat.js';
import { PerspectiveCamera, Scene, WebGPURenderer } from 'three/webgpu';

export async function show({ canvas, url, view, afterFrame }) {
  // GaussianSplat does not work with WebGLRenderer. This is its one way onto WebGL2.
  const renderer = new WebGPURenderer({ canvas, forceWebGL: true });
  const scene = new Scene();
  const camera = new PerspectiveCamera(view.fov);
  camera.position.set(...view.eye);
  camera.lookAt(0, 0, 0);
  let count = 0;
  renderer.setAnimationLoop(() => {
    renderer.render(scene, camera);
    afterFrame(count);
  });
  const geometry = await new GaussianSplatPLYLoader().loadAsync(url);
  const mesh = new GaussianSplat(geometry);
  mesh.rotation.x = Math.PI;
  scene.add(mesh);
  // It sorts on the main thread, in the frame that first draws it.
  count = geometry.getAttribute('position').count;
}
