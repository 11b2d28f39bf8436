import { SparkRenderer, SplatMesh } from '@sparkjsdev/spark';
import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';

export async function show({ canvas, url, view, afterFrame }) {
  const renderer = new WebGLRenderer({ canvas });
  const spark = new SparkRenderer({ renderer });
  const mesh = new SplatMesh({ url });
  mesh.rotation.x = Math.PI;
  const scene = new Scene().add(spark, mesh);
  const camera = new PerspectiveCamera(view.fov);
  camera.position.set(...view.eye);
  camera.lookAt(0, 0, 0);
  renderer.setAnimationLoop(() => {
    renderer.render(scene, camera);
    // A whole mesh becomes active at once, when its first sort arrives.
    afterFrame(spark.activeSplats > 0 && spark.display.numSplats);
  });
  await mesh.initialized;
}
