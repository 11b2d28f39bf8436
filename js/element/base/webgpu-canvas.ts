import { createSplatRenderer } from '../../render/webgpu/renderer.js';
import { AssetError } from '../../runtime/errors.js';
import type { CanvasOptions, CanvasRenderer } from './canvas-renderer.js';

async function withDevice(
  device: GPUDevice,
  { canvas, hasDepth, settings, onLost }: CanvasOptions,
): Promise<CanvasRenderer> {
  // Safari 26 fires this event, but has no `onuncapturederror` property.
  device.addEventListener('uncapturederror', ({ error }) => onLost(new AssetError('device-lost', '', error.message)));
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  const colorFormat = navigator.gpu.getPreferredCanvasFormat();
  const depthFormat = hasDepth ? 'depth24plus' : undefined;
  context.configure({ device, format: colorFormat, alphaMode: 'premultiplied' });
  const renderer = await createSplatRenderer(device, { ...settings, colorFormat, depthFormat });

  let depth: GPUTexture | undefined;
  function depthAttachment(width: number, height: number): GPURenderPassDepthStencilAttachment | undefined {
    if (!depthFormat) return undefined;
    if (depth?.width !== width || depth.height !== height) {
      depth?.destroy();
      const usage = GPUTextureUsage.RENDER_ATTACHMENT;
      depth = device.createTexture({ size: [width, height], format: depthFormat, usage });
    }
    return { view: depth.createView(), depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'discard' };
  }

  let inFlight = 0;
  const finished = (): number => inFlight--;
  return {
    surface: { backend: 'webgpu', canvas, device, colorFormat, depthFormat },
    renderer,
    render(camera, drawOpaque) {
      const encoder = device.createCommandEncoder();
      renderer.prepare(camera, encoder);
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }],
        depthStencilAttachment: depthAttachment(camera.width, camera.height),
      });
      drawOpaque(pass);
      renderer.draw(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
      inFlight++;
      device.queue.onSubmittedWorkDone().then(finished, finished);
    },
    framesInFlight() {
      // A browser may look for finished work only on a slow timer, unless more is submitted.
      if (inFlight > 0) device.queue.submit([]);
      return inFlight;
    },
    dispose() {
      renderer.dispose();
      device.destroy();
    },
  };
}

export async function createCanvasRenderer(adapter: GPUAdapter, options: CanvasOptions): Promise<CanvasRenderer> {
  // The default limits stop at eight million splats.
  const { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D } = adapter.limits;
  const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize, maxTextureDimension2D };
  const device = await adapter.requestDevice({ requiredLimits });
  return withDevice(device, options).catch((error) => {
    device.destroy();
    throw error;
  });
}
