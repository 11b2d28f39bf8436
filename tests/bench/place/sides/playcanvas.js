// PlayCanvas at its defaults, with no multisampling, depth buffer or tone mapping.
import { Application, Asset, Color, Entity, TONEMAP_NONE } from 'playcanvas';
import { stepManually } from './playcanvas-app.js';

export async function open({ url, tilt, budget, isWhole, width, height, fov }) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const app = new Application(canvas, { graphicsDeviceOptions: { antialias: false, depth: false, stencil: false } });
  app.scene.gsplat.splatBudget = budget;
  const asset = new Asset(url, 'gsplat', { url });
  await new Promise((resolve, reject) => {
    asset.once('load', resolve);
    asset.once('error', reject);
    app.assets.add(asset);
    app.assets.load(asset);
  });

  const [camera, splats] = [new Entity(), new Entity()];
  camera.addComponent('camera', { fov, nearClip: 0.05, clearColor: new Color(0, 0, 0, 0), toneMapping: TONEMAP_NONE });
  splats.addComponent('gsplat', { asset });
  if (isWhole) splats.gsplat.lodRangeMax = 0;
  splats.setEulerAngles(tilt, 0, 0);
  for (const entity of [camera, splats]) app.root.addChild(entity);
  const engine = stepManually(app, camera);
  app.start();
  return engine;
}
