import type { Texture } from 'three';
import { type Bridge, canRecode } from './bridge.js';
import { openGlDrawing } from './gl-drawing.js';
import { isEncodedByMaterials, type NodeRenderer, nodeBridge } from './node-bridge.js';

interface WebGLBackend {
  gl: WebGL2RenderingContext;
  get(texture: Texture): { textureGPU: WebGLTexture };
}

export async function openBridge(renderer: NodeRenderer<WebGLBackend>): Promise<Bridge> {
  const targetOf = () => renderer._currentRenderContext?.renderTarget ?? null;
  const isRecoded = () => canRecode(targetOf()) && !isEncodedByMaterials(renderer);
  return {
    ...(await openGlDrawing(renderer.backend.gl, targetOf, isRecoded)),
    ...nodeBridge(renderer, { countsFromBottom: true, isRecoded }),
    textureOf(texture) {
      renderer.initTexture(texture);
      return renderer.backend.get(texture).textureGPU;
    },
  };
}
