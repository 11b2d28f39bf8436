import * as pc from 'playcanvas';

const SIZE = 256;

/** Draws a PLY, a SOG or a GLB with PlayCanvas, upright in glTF's axes. Gives its pixels and a PNG. */
export async function drawWithPlayCanvas(url) {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  const device = await pc.createGraphicsDevice(canvas, { deviceTypes: ['webgl2'], antialias: false });
  const app = new pc.Application(canvas, { graphicsDevice: device });
  app.scene.gsplat.renderer = pc.GSPLAT_RENDERER_RASTER_CPU_SORT;
  const isGlb = url.endsWith('.glb');
  const asset = new pc.Asset(url, isGlb ? 'container' : 'gsplat', { url });
  await new Promise((resolve, reject) => {
    asset.once('load', resolve);
    asset.once('error', reject);
    app.assets.add(asset);
    app.assets.load(asset);
  });
  const entity = isGlb ? asset.resource.instantiateRenderEntity() : new pc.Entity();
  if (!isGlb) {
    entity.setEulerAngles(0, 0, 180);
    entity.addComponent('gsplat', { asset });
  }
  const camera = new pc.Entity();
  camera.addComponent('camera', { clearColor: new pc.Color(0, 0, 0), toneMapping: pc.TONEMAP_NONE });
  camera.setPosition(1.2, 1.3, -2);
  camera.lookAt(0, 0.4, 0);
  for (const child of [entity, camera]) app.root.addChild(child);

  let ready = false;
  app.systems.gsplat.on('frame:ready', (_camera, _layer, isReady, loading) => {
    ready = isReady && loading === 0;
  });
  app.requestAnimationFrame = () => {};
  app.start();
  while (!ready) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    app.tick(performance.now());
  }
  app.tick(performance.now());
  const copy = new OffscreenCanvas(SIZE, SIZE).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  const picture = { pixels: copy.getImageData(0, 0, SIZE, SIZE).data, png: canvas.toDataURL() };
  app.destroy();
  return picture;
}
