import type { Texture } from 'three';
import { type Bridge, canRecode } from './bridge.js';
import { openGlDrawing } from './gl-drawing.js';
import { type NodeRenderer, nodeBridge } from './node-bridge.js';

interface WebGLBackend {
  gl: WebGL2RenderingContext;
  get(texture: Texture): { textureGPU: WebGLTexture };
}

export async function openBridge(renderer: NodeRenderer<WebGLBackend>): Promise<Bridge> {
  const targetOf = () => renderer._currentRenderContext?.renderTarget ?? null;
  return {
    ...(await openGlDrawing(renderer.backend.gl, targetOf)),
    ...nodeBridge(renderer, { countsFromBottom: true, isRecoded: () => canRecode(targetOf()) }),
    textureOf(texture) {
      renderer.initTexture(texture);
      return renderer.backend.get(texture).textureGPU;
    },
  };
}
