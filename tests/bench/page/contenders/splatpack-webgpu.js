import { createSplatRenderer } from 'splatpack/webgpu';

export async function show({ canvas, url, view, afterFrame }) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = canvas.getContext('webgpu');
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat(), usage });
  const renderer = await createSplatRenderer(device);
  const placement = renderer.add(url);
  let isFinal = false;
  requestAnimationFrame(function frame() {
    requestAnimationFrame(frame);
    const encoder = device.createCommandEncoder();
    renderer.prepare(view.webgpu, encoder);
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    renderer.draw(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
    afterFrame(isFinal && renderer.stats.splats);
  });
  await placement.loaded;
  await renderer.settled(view.webgpu);
  isFinal = true;
  return { statedBytes: () => renderer.stats.bytes.total };
}
