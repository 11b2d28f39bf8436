// PlayCanvas's own splat renderer, stepped by hand, as an oracle for tests and a peer for the frame benchmark.
import * as pc from 'playcanvas';
import { readFramebuffer } from './stage.js';

/** A WebGPU canvas that is never presented, so that its picture can be read and frames are not tied to a display. */
export function detachFromScreen(canvas) {
  let texture;
  const context = {
    canvas,
    configure({ device, format, viewFormats }) {
      const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
      texture = device.createTexture({ size: [canvas.width, canvas.height], format, viewFormats, usage });
    },
    unconfigure: () => texture?.destroy(),
    getCurrentTexture: () => texture,
  };
  canvas.getContext = () => context;
  return context;
}

/** Shows a PLY, a SOG or a GLB upright at each of `positions`. `settings` go to `scene.gsplat`; nothing is culled unless they say so. */
export async function openPlayCanvas(backEnd, url, { width, height, positions = [[0, 0, 0]], fov = 60, settings }) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = backEnd === 'webgl2' ? undefined : detachFromScreen(canvas);
  const deviceTypes = [backEnd === 'webgl2' ? 'webgl2' : 'webgpu'];
  const device = await pc.createGraphicsDevice(canvas, { deviceTypes, antialias: false, stencil: false });
  if (device.deviceType !== deviceTypes[0]) throw new Error(`PlayCanvas could not start on ${backEnd}.`);
  const app = new pc.Application(canvas, { graphicsDevice: device });
  const renderer = backEnd === 'webgpu' ? pc.GSPLAT_RENDERER_RASTER_GPU_SORT : pc.GSPLAT_RENDERER_RASTER_CPU_SORT;
  Object.assign(app.scene.gsplat, { renderer, minPixelSize: 0, minContribution: 0, ...settings });

  const isGlb = url.endsWith('.glb');
  const asset = new pc.Asset(url, isGlb ? 'container' : 'gsplat', { url });
  await new Promise((resolve, reject) => {
    asset.once('load', resolve);
    asset.once('error', reject);
    app.assets.add(asset);
    app.assets.load(asset);
  });
  for (const position of positions) {
    const entity = isGlb ? asset.resource.instantiateRenderEntity() : new pc.Entity();
    if (!isGlb) entity.addComponent('gsplat', { asset });
    entity.setPosition(...position);
    // Either way the scene's right is +X.
    entity.rotate(...(isGlb ? [0, 180, 0] : [180, 0, 0]));
    app.root.addChild(entity);
  }
  const camera = new pc.Entity();
  camera.addComponent('camera', {
    fov,
    nearClip: 0.05,
    farClip: 1000,
    clearColor: new pc.Color(0, 0, 0, 0),
    toneMapping: pc.TONEMAP_NONE,
  });
  app.root.addChild(camera);

  let ready = false;
  app.systems.gsplat.on('frame:ready', (_camera, _layer, isReady, loading) => {
    ready = isReady && loading === 0;
  });
  app.requestAnimationFrame = () => {};
  app.start();
  const frame = (eye, target) => {
    camera.setPosition(...eye);
    camera.lookAt(...target);
    app.tick(performance.now());
  };
  return {
    gl: device.gl,
    device: device.wgpu,
    context,
    frame,
    async settle(eye, target) {
      do {
        frame(eye, target);
        await new Promise((resolve) => setTimeout(resolve, 100));
      } while (!ready);
    },
    /** On WebGL2. */
    async picture(eye, target) {
      await this.settle(eye, target);
      frame(eye, target);
      return readFramebuffer(device.gl, canvas);
    },
    close: () => app.destroy(),
  };
}
