import { Application, Asset, Color, Entity } from 'playcanvas';

export async function show({ canvas, url, view, afterFrame }) {
  const app = new Application(canvas);
  const asset = new Asset(url, 'gsplat', { url });
  const loaded = new Promise((resolve, reject) => {
    asset.once('load', resolve);
    asset.once('error', reject);
  });
  app.assets.add(asset);
  app.assets.load(asset);

  const camera = new Entity();
  camera.addComponent('camera', { fov: view.fov, clearColor: new Color(0, 0, 0, 0) });
  camera.setPosition(...view.eye);
  camera.lookAt(0, 0, 0);
  app.root.addChild(camera);
  let isFinal = false;
  app.systems.gsplat.on('frame:ready', (_camera, _layer, isReady, loading) => {
    isFinal = isReady && loading === 0;
  });
  app.on('frameend', () => afterFrame(isFinal && asset.resource.numSplats));
  app.start();

  await loaded;
  const splats = new Entity();
  splats.addComponent('gsplat', { asset });
  splats.rotate(180, 0, 0);
  app.root.addChild(splats);
}
