// What the two bridges that draw with WebGL2 share.
import type { RenderTarget } from 'three';
import { orderNow } from '../../render/webgl2/order-now.js';
import { GlRecoder } from '../../render/webgl2/recode.js';
import { openRenderer } from '../../render/webgl2/renderer.js';
import type { Bridge } from './bridge.js';

/** WebGL2 refuses a draw whose shader does not write every attachment, and splats have only a colour. */
function inFirstAttachment(gl: WebGL2RenderingContext, target: RenderTarget | null, draw: () => void): void {
  const attachments = target?.textures.map((_, index) => gl.COLOR_ATTACHMENT0 + index) ?? [];
  if (attachments.length > 1) gl.drawBuffers([gl.COLOR_ATTACHMENT0]);
  try {
    draw();
  } finally {
    if (attachments.length > 1) gl.drawBuffers(attachments);
  }
}

/** `targetOf` and `isRecoded` describe the pass that is under way. */
export async function openGlDrawing(
  gl: WebGL2RenderingContext,
  targetOf: () => RenderTarget | null,
  isRecoded: () => boolean,
) {
  const { renderer: splats, scheduler, backend, render } = await openRenderer(gl, {});
  const recoder = new GlRecoder(backend);
  const drawing: Pick<Bridge, 'draw' | 'castShadow' | 'idle'> = {
    draw(passViews, instances) {
      const recoded = isRecoded() ? passViews.map(({ view }) => scheduler.viewpoint(view)) : [];
      inFirstAttachment(gl, targetOf(), () => {
        for (const viewpoint of recoded) recoder.recode(viewpoint, true);
        for (const { view, effects } of passViews) {
          if (instances) orderNow(scheduler, backend, scheduler.viewpoint(view), instances);
          render(view, effects);
        }
        for (const viewpoint of recoded) recoder.recode(viewpoint, false);
      });
    },
    castShadow: (instance, { view, effects }) =>
      scheduler.effects.request()?.castShadow(instance, scheduler.viewpoint(view), effects),
    idle: () => recoder.free(),
  };
  return { ...drawing, splats, scheduler };
}
