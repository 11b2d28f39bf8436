import { AssetError } from '../../runtime/errors.js';
import type { Splats } from '../../splat/types.js';
import { type UploadedSplats, uploadTo } from '../gpu/upload.js';
import { TextureStore } from './textures.js';

/**
 * Puts each plane in an integer texture, as `glsl.read` and `glsl.readSh` expect it.
 *
 * @example
 * const { color, transformA, transformB, sh } = uploadSplats(gl, await loadSplats('scene.ply'));
 */
export function uploadSplats(gl: WebGL2RenderingContext, splats: Splats): UploadedSplats<WebGLTexture> {
  let failure: Error | undefined;
  const store = new TextureStore(gl, (error) => {
    failure = error;
  });
  if (gl.isContextLost()) throw new AssetError('device-lost', '', 'The WebGL context is lost.');
  const uploaded = uploadTo(store, splats, (plane) => plane.texture);
  if (!failure) return uploaded;
  uploaded.dispose();
  throw failure;
}
