import type { Splats } from '../../splat/types.js';
import { type UploadedSplats, uploadTo } from '../upload.js';
import { TextureStore } from './textures.js';

/**
 * Puts each plane in an integer texture, as `glsl.read` and `glsl.readSh` expect it.
 *
 * @example
 * const { color, transformA, transformB, sh } = uploadSplats(gl, await loadSplats('scene.ply'));
 */
export function uploadSplats(gl: WebGL2RenderingContext, splats: Splats): UploadedSplats<WebGLTexture> {
  return uploadTo(new TextureStore(gl), splats, (plane) => plane.texture);
}
