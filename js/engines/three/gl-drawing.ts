// What the two bridges that draw with WebGL2 share.
import { orderNow } from '../../render/webgl2/order-now.js';
import { openRenderer } from '../../render/webgl2/renderer.js';
import type { Bridge } from './bridge.js';

export async function openGlDrawing(gl: WebGL2RenderingContext) {
  const { renderer: splats, scheduler, backend, render } = await openRenderer(gl, {});
  const drawing: Pick<Bridge, 'draw' | 'castShadow'> = {
    draw(shots, cast) {
      for (const { view, effects } of shots) {
        if (cast) orderNow(scheduler, backend, scheduler.viewpoint(view), cast);
        render(view, effects);
      }
    },
    castShadow: (instance, { view, effects }) =>
      scheduler.effects.request()?.castShadow(instance, scheduler.viewpoint(view), effects),
  };
  return { ...drawing, splats, scheduler, backend };
}
