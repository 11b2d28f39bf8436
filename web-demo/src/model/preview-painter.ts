import type { Surface, ViewerEvents } from 'splatpack/viewer';
import { multiply } from '../shared/math.js';
import { viewer } from '../shared/page.js';
import { glPainter } from './gl-painter.js';
import { gpuPainter } from './gpu-painter.js';
import type { Painter, Preview } from './preview.js';

/** Draws one preview at a time in the viewer's frames. A new surface, or another preview, gets a new painter. */
export class PreviewPainter {
  #made: { surface: Surface; preview: Preview; painter: Painter } | undefined;

  paint(preview: Preview, { camera, pass }: ViewerEvents['draw']): void {
    const surface = viewer.surface as Surface;
    if (this.#made?.surface !== surface || this.#made.preview !== preview) {
      this.dispose();
      const painter = surface.backend === 'webgpu' ? gpuPainter(surface, preview) : glPainter(surface, preview);
      this.#made = { surface, preview, painter };
    }
    preview.update(multiply(camera.projection, camera.view), viewer.pose.position);
    this.#made.painter.paint(pass);
  }

  dispose(): void {
    // What was made on an earlier surface has gone with it.
    if (this.#made?.surface === viewer.surface) this.#made.painter.dispose();
    this.#made = undefined;
  }
}
