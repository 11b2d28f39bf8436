// Runs in the page: one of three's renderers, and the graphics API behind it.
import { WebGLRenderer } from 'three';

export async function openThree(kind, width, height) {
  const canvas = Object.assign(document.body.appendChild(document.createElement('canvas')), { width, height });
  if (kind === 'WebGLRenderer') {
    const renderer = new WebGLRenderer({ canvas });
    return { renderer, gl: renderer.getContext() };
  }
  const renderer = await new (await import('three/webgpu')).WebGPURenderer({ canvas }).init();
  if (!renderer.backend.device) throw new Error('WebGPURenderer has fallen back to WebGL2.');
  return { renderer, device: renderer.backend.device };
}

/** The canvas on black, a quarter as wide and high, as base-64 bytes. Call it in the task that drew. */
export function thumbnailOf({ domElement: canvas }) {
  const [width, height] = [canvas.width >> 2, canvas.height >> 2];
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(canvas, 0, 0, width, height);
  return new Uint8Array(context.getImageData(0, 0, width, height).data).toBase64();
}
