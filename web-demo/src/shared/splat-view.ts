import type { Camera, RendererOptions, SplatRenderer } from 'splatpack/webgl2';
import { drawFrame, type Surface } from './surface.js';

/** A splat renderer of either back end, and a whole frame of it. */
export interface SplatView {
  renderer: SplatRenderer;
  /** Clears the surface and draws. `drawOpaque` goes first, and gets the render pass on WebGPU. */
  draw(camera: Camera, drawOpaque?: (pass?: GPURenderPassEncoder) => void): void;
}

/** Fetches only the back end that the surface has. */
export async function openSplatView(surface: Surface, options: RendererOptions): Promise<SplatView> {
  if (surface.backend === 'webgl2') {
    const { createSplatRenderer } = await import('splatpack/webgl2');
    // These pages leave blending, masks and the depth function at their initial values.
    const renderer = await createSplatRenderer(surface.gl, { ...options, queryState: false });
    return {
      renderer,
      draw(camera, drawOpaque) {
        drawFrame(surface, () => drawOpaque?.());
        renderer.render(camera);
      },
    };
  }
  const { device, colorFormat, depthFormat } = surface;
  const { createSplatRenderer } = await import('splatpack/webgpu');
  const renderer = await createSplatRenderer(device, { ...options, colorFormat, depthFormat });
  return {
    renderer,
    draw(camera, drawOpaque) {
      const draw = (pass?: GPURenderPassEncoder): void => {
        drawOpaque?.(pass);
        if (pass) renderer.draw(pass);
      };
      drawFrame(surface, draw, (encoder) => renderer.prepare(camera, encoder));
    },
  };
}
