import type { Surface, ViewerEvents } from 'splatpack/viewer';
import { multiply } from '../shared/math.js';
import { viewer } from '../shared/page.js';
import { glRenderer } from './gl-renderer.js';
import { gpuRenderer } from './gpu-renderer.js';
import type { MeshRenderer, Preview } from './preview.js';

/** Draws one preview at a time in the viewer's frames. A new surface, or another preview, gets a new renderer. */
export class PreviewRenderer {
  #made: { surface: Surface; preview: Preview; meshRenderer: MeshRenderer } | undefined;

  render(preview: Preview, { camera, pass }: ViewerEvents['draw']): void {
    const surface = viewer.surface as Surface;
    if (this.#made?.surface !== surface || this.#made.preview !== preview) {
      this.dispose();
      const meshRenderer = surface.backend === 'webgpu' ? gpuRenderer(surface, preview) : glRenderer(surface, preview);
      this.#made = { surface, preview, meshRenderer };
    }
    preview.update(multiply(camera.projection, camera.view), viewer.pose.position);
    this.#made.meshRenderer.render(pass);
  }

  dispose(): void {
    // What was made on an earlier surface has gone with it.
    if (this.#made?.surface === viewer.surface) this.#made.meshRenderer.dispose();
    this.#made = undefined;
  }
}
