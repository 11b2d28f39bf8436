import * as pc from 'playcanvas';
import { encodeSplats, loadSplats } from 'splatpack';
import { loadSplatResource, SplatParser, SplatResource } from 'splatpack/playcanvas';
import { compare, toPng } from '../../../browser/render/page/pictures.js';
import { against, balls, failureOf, LENS, newCanvas, pause, SCENES, SIZE, withThirdBand } from './own.js';

/** Runs `work` with an app that is stepped by hand, and draws into a texture. */
async function staged({ eye, target }, deviceType, work) {
  const canvas = newCanvas();
  const device = await pc.createGraphicsDevice(canvas, { deviceTypes: [deviceType], antialias: false });
  if (device.deviceType !== deviceType) throw new Error(`PlayCanvas could not start on ${deviceType}.`);
  const app = new pc.Application(canvas, { graphicsDevice: device });
  // Its GPU sort is not repeatable, and by default it leaves out small and faint splats.
  Object.assign(app.scene.gsplat, {
    renderer: pc.GSPLAT_RENDERER_RASTER_CPU_SORT,
    minPixelSize: 0,
    minContribution: 0,
  });
  const colorBuffer = new pc.Texture(device, { width: SIZE, height: SIZE, mipmaps: false });
  const camera = new pc.Entity();
  camera.addComponent('camera', {
    fov: LENS.fov,
    nearClip: LENS.near,
    farClip: LENS.far,
    clearColor: new pc.Color(0, 0, 0, 0),
    toneMapping: pc.TONEMAP_NONE,
    renderTarget: new pc.RenderTarget({ colorBuffer, origin: pc.RENDERTARGET_ORIGIN_TOP }),
  });
  camera.setPosition(...eye);
  camera.lookAt(...target);
  app.root.addChild(camera);
  let ready = false;
  app.systems.gsplat.on('frame:ready', (_camera, _layer, isReady, loading) => {
    ready = isReady && loading === 0;
  });
  app.requestAnimationFrame = () => {};
  app.start();

  async function picture() {
    ready = false;
    for (let frame = 0; !ready; frame++) {
      if (frame > 5000) throw new Error('PlayCanvas never finished a frame.');
      app.tick(performance.now());
      await pause();
    }
    const bytes = await colorBuffer.read(0, 0, SIZE, SIZE, { immediate: true });
    return { width: SIZE, height: SIZE, data: Float32Array.from(bytes, (byte) => byte / 255) };
  }
  try {
    return await work({ app, device, picture });
  } finally {
    app.destroy();
  }
}

export function compareScene(name, deviceType, { format, ...options } = {}) {
  const scene = { ...SCENES[name], options };
  return staged(scene, deviceType, async ({ app, device, picture }) => {
    app.root.addChild((await loadSplatResource(scene.url, device, { ...options, format })).instantiate());
    return against(await picture(), scene);
  });
}

/** The picture after a lost context has been restored, against the one before. */
export const restored = () =>
  staged(SCENES.small, 'webgl2', async ({ app, device, picture }) => {
    app.root.addChild((await loadSplatResource(SCENES.small.url, device)).instantiate());
    const before = await picture();
    const told = (name) => new Promise((resolve) => device.once(name, resolve));
    const extension = device.gl.getExtension('WEBGL_lose_context');
    await Promise.all([told('devicelost'), extension.loseContext()]);
    await pause();
    await Promise.all([told('devicerestored'), extension.restoreContext()]);
    const after = await picture();
    return { ...compare(after, before), png: toPng([after, before]) };
  });

/** Splats of degree 3, with other traits. */
export async function compareTraits(deviceType, traits) {
  const source = await encodeSplats({ ...(await withThirdBand()), ...traits });
  return staged(SCENES.small, deviceType, async ({ app, device, picture }) => {
    app.root.addChild(new SplatResource(device, source).instantiate());
    return against(await picture(), { ...SCENES.small, source, checksSh: true });
  });
}

/** Whether each texture starts with its plane, word for word. */
export const planesKept = () =>
  staged(SCENES.small, 'webgl2', async ({ device }) => {
    const splats = await loadSplats(SCENES.small.url);
    const resource = new SplatResource(device, splats);
    const planes = { spColor: 'color', spTransformA: 'transformA', spTransformB: 'transformB', splatSh: 'sh' };
    return Object.entries(planes).map(([name, plane]) => {
      const words = resource.getTexture(name).getSource();
      return splats[plane].length > 0 && splats[plane].every((word, i) => word === words[i]);
    });
  });

export const throughAssets = (url) =>
  staged(SCENES.small, 'webgl2', async ({ app, picture }) => {
    app.loader.getHandler('gsplat').addParser(new SplatParser());
    let loaded = 0;
    const load = (file) =>
      new Promise((resolve, reject) => {
        const asset = new pc.Asset('splats', 'gsplat', file);
        asset.once('load', resolve);
        asset.once('error', reject);
        asset.on('progress', (bytes) => {
          loaded = bytes;
        });
        app.assets.add(asset);
        app.assets.load(asset);
      });
    const missing = await failureOf(load({ url: '/missing.spz' }));
    const asset = await load({ url });
    const entity = new pc.Entity();
    entity.setEulerAngles(180, 0, 0);
    entity.addComponent('gsplat', { asset });
    app.root.addChild(entity);
    const result = await against(await picture(), { ...SCENES.small, url });
    return { ...result, missing, loaded, isOurs: asset.resource instanceof SplatResource };
  });

export const refusals = () =>
  staged(SCENES.small, 'webgl2', async ({ device }) => {
    const make = async (given, gaussians, options) => new SplatResource(given, await encodeSplats(gaussians, options));
    const one = balls([
      [0, 0, 0],
      [1, 1, 1],
    ]);
    return {
      tight: await failureOf(make(device, one, { format: 'tight' })),
      noDevice: await failureOf(make(undefined, one)),
      tooMany: await failureOf(loadSplatResource(SCENES.small.url, { maxTextureSize: 64 })),
      empty: (await make(device, balls())).numSplats,
    };
  });
