// Runs in the page: a renderer of either back end on a target that tests can read.
import { makeCamera } from '../../../support/camera.js';

/** Rows from the top, as RGBA from 0 to 1. */
function toPicture(values, { width, height }, { stride = width * 4, flipped = false, scale }) {
  const data = new Float32Array(width * height * 4);
  for (let y = 0; y < height; y++) {
    const row = (flipped ? height - 1 - y : y) * stride;
    for (let i = 0; i < width * 4; i++) data[y * width * 4 + i] = values[row + i] * scale;
  }
  return { width, height, data };
}

export function readFramebuffer(gl, size, float = false) {
  const values = new (float ? Float32Array : Uint8Array)(size.width * size.height * 4);
  gl.readPixels(0, 0, size.width, size.height, gl.RGBA, float ? gl.FLOAT : gl.UNSIGNED_BYTE, values);
  const error = gl.getError();
  if (error && !gl.isContextLost()) throw new Error(`WebGL error ${error}`);
  return toPicture(values, size, { flipped: true, scale: float ? 1 : 1 / 255 });
}

async function openWebGL2(size, { float, prepareContext, ...options }) {
  const gl = new OffscreenCanvas(size.width, size.height).getContext('webgl2', { antialias: false });
  prepareContext?.(gl);
  if (float) {
    gl.getExtension('EXT_color_buffer_float');
    // Mesa, under Firefox and WebKit, darkens each blend of half floats a little, and a deep scene by 1%.
    const blendsFloats = !/Chrome/.test(navigator.userAgent) && gl.getExtension('EXT_float_blend');
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    for (const [format, point] of [
      [blendsFloats ? gl.RGBA32F : gl.RGBA16F, gl.COLOR_ATTACHMENT0],
      [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT],
    ]) {
      const buffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, size.width, size.height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, point, gl.RENDERBUFFER, buffer);
    }
  }
  const { createSplatRenderer } = await import('splatpack/webgl2');
  const renderer = await createSplatRenderer(gl, options);
  return {
    gl,
    renderer,
    async draw(cameras, { depth = 1 } = {}) {
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
      gl.clearBufferfv(gl.DEPTH, 0, [depth]);
      for (const camera of [cameras].flat()) renderer.render(camera);
      return readFramebuffer(gl, size, float);
    },
    release: () => gl.getExtension('WEBGL_lose_context')?.loseContext(),
  };
}

export async function requestDevice() {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  device.onuncapturederror = ({ error }) => console.error(error.message);
  return device;
}

/** Gives `record` a buffer to copy into, and resolves with that buffer's bytes. */
export async function readFromDevice(device, size, record) {
  const buffer = device.createBuffer({ size, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  const encoder = device.createCommandEncoder();
  record(encoder, buffer);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = buffer.getMappedRange().slice(0);
  buffer.destroy();
  return bytes;
}

/** Reads a texture after whatever `record` does to it. */
export async function readTexture(device, texture, record) {
  const { width, height, format } = texture;
  const float = format === 'rgba16float';
  const Values = float ? Float16Array : Uint8Array;
  const bytesPerRow = Math.ceil((width * 4 * Values.BYTES_PER_ELEMENT) / 256) * 256;
  const bytes = await readFromDevice(device, bytesPerRow * height, (encoder, buffer) => {
    record?.(encoder);
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
  });
  const values = new Values(bytes);
  if (format === 'bgra8unorm') for (let i = 0; i < values.length; i += 4) values.subarray(i, i + 3).reverse();
  return toPicture(values, texture, { stride: bytesPerRow / Values.BYTES_PER_ELEMENT, scale: float ? 1 : 1 / 255 });
}

export const beginClearedPass = (encoder, color, depth, depthClearValue = 1) =>
  encoder.beginRenderPass({
    colorAttachments: [{ view: color.createView(), loadOp: 'clear', storeOp: 'store' }],
    depthStencilAttachment: { view: depth.createView(), depthClearValue, depthLoadOp: 'clear', depthStoreOp: 'store' },
  });

async function openWebGPU(size, { float, prepareContext, device, ...options }) {
  device ??= await requestDevice();
  prepareContext?.(device);
  const formats = { colorFormat: float ? 'rgba16float' : 'rgba8unorm', depthFormat: 'depth24plus' };
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const [color, depthTexture] = Object.values(formats).map((format) => device.createTexture({ size, format, usage }));
  const { createSplatRenderer } = await import('splatpack/webgpu');
  const renderer = await createSplatRenderer(device, { ...formats, ...options });
  return {
    device,
    renderer,
    draw: (cameras, { depth = 1 } = {}) =>
      readTexture(device, color, (encoder) => {
        for (const camera of [cameras].flat()) renderer.prepare(camera, encoder);
        const pass = beginClearedPass(encoder, color, depthTexture, depth);
        if (Array.isArray(cameras)) for (const camera of cameras) renderer.draw(pass, camera);
        else renderer.draw(pass);
        pass.end();
      }),
    release: () => device.destroy(),
  };
}

/**
 * `draw(cameras)` gives the very next frame, and `final(camera)` the settled one. `camera(eye, target, lens)` suits the
 * back end. Options are the renderer's, and `float` for a half-float target.
 */
export async function openStage(backEnd, { width = 64, height = width, ...options } = {}) {
  const size = { width, height };
  const sort = backEnd === 'webgpu-worker' ? 'worker' : 'gpu';
  const stage = await (backEnd === 'webgl2' ? openWebGL2(size, options) : openWebGPU(size, { sort, ...options }));
  return {
    ...stage,
    camera: (eye, target, lens) =>
      makeCamera(eye, target, { ...size, depthRange: backEnd === 'webgl2' ? [-1, 1] : [0, 1], ...lens }),
    async final(cameras, clear) {
      for (const camera of [cameras].flat()) await stage.renderer.settled(camera);
      return stage.draw(cameras, clear);
    },
    close() {
      stage.renderer.dispose();
      stage.release();
    },
  };
}

/** Runs `work(stage)`, and closes the stage whatever happens. */
export async function withStage(backEnd, options, work) {
  const stage = await openStage(backEnd, options);
  try {
    return await work(stage);
  } finally {
    stage.close();
  }
}
