import { createSplatRenderer } from '../../render/webgl2/renderer.js';
import { AssetError } from '../../runtime/errors.js';
import type { CanvasOptions, CanvasRenderer } from './canvas-renderer.js';

/** `null` if the browser has no WebGL2. */
export async function createCanvasRenderer({
  canvas,
  hasDepth,
  settings,
  onLost,
}: CanvasOptions): Promise<CanvasRenderer | null> {
  const gl = canvas.getContext('webgl2', { antialias: false, depth: hasDepth, powerPreference: 'high-performance' });
  if (!gl) return null;
  // A browser need not restore a context, and never does if it took the context away to make room for another.
  const lost = (): void => onLost(new AssetError('device-lost', '', 'The WebGL context was lost.'));
  canvas.addEventListener('webglcontextlost', lost);
  const renderer = await createSplatRenderer(gl, { ...settings, queryState: false });
  const fences: WebGLSync[] = [];
  return {
    surface: { backend: 'webgl2', canvas, gl },
    renderer,
    render(camera, drawOpaque) {
      gl.viewport(0, 0, camera.width, camera.height);
      gl.depthMask(true);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      drawOpaque();
      renderer.render(camera);
      const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
      if (fence) fences.push(fence);
      gl.flush();
    },
    framesInFlight() {
      // A lost context gives no status, and so holds no frame back.
      while (fences[0] && gl.getSyncParameter(fences[0], gl.SYNC_STATUS) !== gl.UNSIGNALED)
        gl.deleteSync(fences.shift() ?? null);
      return fences.length;
    },
    dispose() {
      canvas.removeEventListener('webglcontextlost', lost);
      renderer.dispose();
      // Otherwise the context would count against the browser's limit until it is garbage-collected.
      gl.getExtension('WEBGL_lose_context')?.loseContext();
    },
  };
}
