import { normalize } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { nextTask } from '../../runtime/turns.js';
import type { Vec3 } from '../../splat/types.js';
import { pixelRay, type Ray } from '../pick/rays.js';
import { resolveHits, traceRay } from '../pick/trace.js';
import { checkKeys, publish } from '../renderer.js';
import { Scheduler } from '../scheduler.js';
import { numbers } from '../settings.js';
import type { Camera, PickResult, Placement, RaycastOptions, RendererOptions, SplatRenderer } from '../types.js';
import { GlBackend } from './backend.js';

export interface WebGL2RendererOptions extends RendererOptions {
  /**
   * With `false`, the renderer neither watches nor asks for the blend equations and factors, the colour and depth masks,
   * the depth function, `UNPACK_ROW_LENGTH` and the provoking vertex. `render` may reset them to their initial values.
   * Default `true`.
   */
  queryState?: boolean;
}

export interface WebGL2SplatRenderer extends SplatRenderer {
  /** Draws into the bound framebuffer, against its depth, and leaves the context's state as it was. */
  render(camera: Camera): void;
  /**
   * The surface that a ray in the world meets. It waits for the GPU, so it suits clicks better than every frame.
   *
   * @example
   * const floor = renderer.raycast([0, 10, 0], [0, -1, 0])?.point;
   */
  raycast(origin: ArrayLike<number>, direction: ArrayLike<number>, options?: RaycastOptions): PickResult | null;
}

/**
 * A renderer that draws splats with your context, in your frame loop.
 *
 * @example
 * const renderer = await createSplatRenderer(gl, { onFrameNeeded: () => requestAnimationFrame(draw) });
 * renderer.add('scene.ply');
 * function draw() { gl.clear(gl.COLOR_BUFFER_BIT); renderer.render({ view, projection, width, height }); }
 */
export async function createSplatRenderer(
  gl: WebGL2RenderingContext,
  options: WebGL2RendererOptions = {},
): Promise<WebGL2SplatRenderer> {
  await checkKeys(options, 'queryState');
  const { queryState = true } = options;
  expectArgument(typeof queryState === 'boolean', 'queryState must be true or false.');
  // A failure removes placements, which must not happen in the midst of a frame or an upload.
  const backend = new GlBackend(gl, queryState, (error) => queueMicrotask(() => scheduler.fail(error)));
  const scheduler: Scheduler = new Scheduler(backend, options, true);
  scheduler.suspended = gl.isContextLost();
  // After the request for the caller's first file.
  void nextTask().then(() => scheduler.failure || backend.expectDraw(scheduler.settings.dataFormat));

  const listening = new AbortController();
  const listen = (type: string, listener: (event: Event) => void): void =>
    gl.canvas.addEventListener(type, listener, { signal: listening.signal });
  listen('webglcontextlost', (event) => {
    // A browser restores only a context whose loss was answered so.
    event.preventDefault();
    scheduler.suspended = true;
    backend.reset(true);
  });
  listen('webglcontextrestored', () => scheduler.recover());

  const trace = (ray: Ray, only?: Placement): PickResult | null =>
    resolveHits(
      scheduler,
      ray,
      traceRay(scheduler, ray, only, (job) => backend.trace(job)),
    );

  return publish(scheduler, {
    render(camera: Camera): void {
      const viewpoint = scheduler.viewpoint(camera);
      const draw = (): void => {
        const frame = scheduler.frame(viewpoint);
        if (frame && frame.count > 0) backend.draw(frame);
      };
      if (scheduler.world.capacity > 0) backend.slowState.during(draw);
      else draw();
    },
    settled: (camera: Camera) => scheduler.settle(camera),
    async pick(camera: Camera, x: number, y: number): Promise<PickResult | null> {
      return trace(pixelRay(scheduler.viewpoint(camera), x, y, scheduler.settings.blur));
    },
    raycast(
      origin: ArrayLike<number>,
      direction: ArrayLike<number>,
      { placement, near = 0, far = Number.POSITIVE_INFINITY }: RaycastOptions = {},
    ) {
      const toward = normalize(numbers(direction, 3, 'direction') as Vec3);
      expectArgument(toward.some(Boolean), 'direction must not be zero.');
      return trace(
        { origin: numbers(origin, 3, 'origin') as Vec3, direction: toward, near, far, width: 0, spread: 0 },
        placement,
      );
    },
    dispose(): void {
      listening.abort();
      scheduler.dispose();
      backend.reset(gl.isContextLost());
    },
  });
}
