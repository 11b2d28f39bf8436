// Runs in the page: each of three's renderers, by the name that the tests give it.
import * as THREE from 'three';

export async function rendererOf(kind, parameters) {
  if (kind === 'WebGLRenderer') return new THREE.WebGLRenderer(parameters);
  const { WebGPURenderer } = await import('three/webgpu');
  const renderer = await new WebGPURenderer({ ...parameters, forceWebGL: kind.endsWith('WebGL2') }).init();
  if (Boolean(renderer.backend.isWebGPUBackend) !== kind.endsWith('on WebGPU'))
    throw new Error('three has fallen back.');
  return renderer;
}

/** What the canvas shows over black. Call it in the task that drew it. */
export function shownOn(canvas) {
  const { width, height } = canvas;
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  context.fillRect(0, 0, width, height);
  context.drawImage(canvas, 0, 0);
  return {
    width,
    height,
    data: Float32Array.from(context.getImageData(0, 0, width, height).data, (byte) => byte / 255),
  };
}
