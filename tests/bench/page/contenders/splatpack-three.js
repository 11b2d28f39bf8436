import { getSplatRenderer, SplatLoader } from 'splatpack/three';
import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';

export async function show({ canvas, url, view, afterFrame }) {
  const renderer = new WebGLRenderer({ canvas });
  const scene = new Scene();
  const camera = new PerspectiveCamera(view.fov);
  camera.position.set(...view.eye);
  camera.lookAt(0, 0, 0);
  let count = 0;
  renderer.setAnimationLoop(() => {
    renderer.render(scene, camera);
    afterFrame(count);
  });
  const mesh = await new SplatLoader().loadAsync(url);
  scene.add(mesh);
  const splats = await getSplatRenderer(renderer);
  await splats.settled(scene, camera);
  count = splats.stats.splats;
  return { statedBytes: () => splats.stats.bytes.total };
}
