import type { Texture } from 'three';
import { GlRecoder } from '../../render/webgl2/recode.js';
import type { Bridge } from './bridge.js';
import { openGlDrawing } from './gl-drawing.js';
import { isBoundForScreen, type NodeRenderer, nodeBridge } from './node-bridge.js';

interface WebGLBackend {
  gl: WebGL2RenderingContext;
  get(texture: Texture): { textureGPU: WebGLTexture };
}

export async function openBridge(renderer: NodeRenderer<WebGLBackend>): Promise<Bridge> {
  const drawing = await openGlDrawing(renderer.backend.gl);
  const recoder = new GlRecoder(drawing.backend);
  return {
    ...drawing,
    ...nodeBridge(renderer, true),
    textureOf(texture) {
      renderer.initTexture(texture);
      return renderer.backend.get(texture).textureGPU;
    },
    draw(shots, cast) {
      const recoded = isBoundForScreen(renderer) ? shots.map(({ view }) => drawing.scheduler.viewpoint(view)) : [];
      for (const viewpoint of recoded) recoder.recode(viewpoint, true);
      drawing.draw(shots, cast);
      for (const viewpoint of recoded) recoder.recode(viewpoint, false);
    },
    idle: () => recoder.free(),
  };
}
