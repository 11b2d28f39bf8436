import { expectArgument } from '../../runtime/errors.js';
import type { Vec3 } from '../../splat/types.js';
import { normalize, numbers } from '../matrix.js';
import { pixelRay, type Ray, rayUniforms, resolveHits } from '../pick.js';
import { Planner } from '../planner.js';
import type { Camera, PickResult, Placement, RaycastOptions, RendererOptions, SplatRenderer } from '../types.js';
import { GlBackend } from './backend.js';
import { readingAhead } from './state.js';

export interface WebGL2RendererOptions extends RendererOptions {
  /**
   * With `false`, `render` does not wait for the browser to report the blend equations and factors, the colour and depth
   * masks, the depth function, `UNPACK_ROW_LENGTH` and the provoking vertex. It may reset them to their initial values.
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
  const { queryState = true } = options;
  expectArgument(typeof queryState === 'boolean', 'queryState must be true or false.');
  // A failure removes placements, which must not happen in the midst of a frame or an upload.
  const backend = new GlBackend(gl, (error) => queueMicrotask(() => planner.fail(error)));
  const planner: Planner = new Planner(backend, options, true);
  planner.suspended = gl.isContextLost();

  const listening = new AbortController();
  const listen = (type: string, listener: (event: Event) => void): void =>
    gl.canvas.addEventListener(type, listener, { signal: listening.signal });
  listen('webglcontextlost', (event) => {
    // A browser restores only a context whose loss was answered so.
    event.preventDefault();
    planner.suspended = true;
    backend.reset(true);
  });
  listen('webglcontextrestored', () => planner.recover());

  const trace = (ray: Ray, only?: Placement): PickResult | null => {
    const { world, workBuffer } = planner;
    const set = planner.update();
    const spans = only ? world.spansOf([...world.instances].filter(({ placement }) => placement === only)) : world.live;
    if (!set || spans.length === 0) return null;
    return resolveHits(backend.trace(set, spans, rayUniforms(ray, workBuffer.origin)), ray, world);
  };

  return planner.publish({
    render(camera: Camera): void {
      const viewpoint = planner.viewpoint(camera);
      const draw = (): void => {
        const frame = planner.frame(viewpoint);
        if (frame && frame.count > 0) backend.draw(frame);
      };
      if (planner.world.capacity > 0) readingAhead(gl, queryState, draw);
      else draw();
    },
    settled: (camera: Camera) => planner.settle(camera),
    async pick(camera: Camera, x: number, y: number): Promise<PickResult | null> {
      return trace(pixelRay(planner.viewpoint(camera), x, y, planner.settings.blur));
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
      planner.dispose();
      backend.reset(gl.isContextLost());
    },
  });
}
