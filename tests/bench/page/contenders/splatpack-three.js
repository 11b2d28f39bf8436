import { getSplatRenderer, SplatLoader } from 'splatpack/three';
import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';

export async function show({ canvas, url, view, afterFrame, loaderOptions = {} }) {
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
  const mesh = await new SplatLoader().setOptions(loaderOptions).loadAsync(url);
  scene.add(mesh);
  const splats = await getSplatRenderer(renderer);
  await splats.settled(scene, camera);
  count = splats.stats.splats;
  const isIgnored = loaderOptions.keepSplats === false && mesh.splats;
  return { statedBytes: () => splats.stats.bytes.total, note: isIgnored ? 'this build ignores keepSplats' : undefined };
}
