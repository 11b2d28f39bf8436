import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import { nextTask } from '../../runtime/waiting.js';
import type {
  Camera,
  PickResult,
  RaycastOptions,
  RendererOptions,
  SettleOptions,
  SplatRenderer,
} from '../base/types.js';
import type { Effects } from '../effects/effects.js';
import { type PickRay, worldRay } from '../pick/rays.js';
import { resolveHits, traceRay } from '../pick/trace.js';
import { checkKeys, publish } from '../renderer.js';
import { Scheduler } from '../scheduler.js';
import { GlBackend } from './backend.js';
import type { GlEffects } from './effects.js';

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
   * Finds the surface that a world-space ray hits. It waits for the GPU, so use it for clicks rather than in every
   * frame.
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
  return (await openRenderer(gl, options)).renderer;
}

/** Returns the renderer, with the internals that an engine's integration needs. */
export async function openRenderer(gl: WebGL2RenderingContext, options: WebGL2RendererOptions) {
  await checkKeys(options, 'queryState');
  const { queryState = true } = options;
  expectArgument(typeof queryState === 'boolean', 'queryState must be true or false.');
  // A failure removes placements, which must not happen during a frame or an upload.
  const backend = new GlBackend(gl, queryState, (error) => queueMicrotask(() => scheduler.fail(error)));
  const importers = {
    editing: async () => (await import('./edit.js')).editing(scheduler, backend),
    effects: async (): Promise<GlEffects> => new (await import('./effects.js')).GlEffects(scheduler, backend),
  };
  const scheduler: Scheduler<GlEffects> = new Scheduler(backend, options, true, importers);
  scheduler.suspended = gl.isContextLost();
  // Wait until the caller's first file has been requested.
  void nextTask().then(() => scheduler.failure || backend.expectDraw(scheduler.settings.dataFormat));

  const listening = new AbortController();
  const listen = (type: string, listener: (event: Event) => void): void =>
    gl.canvas.addEventListener(type, listener, { signal: listening.signal });
  listen('webglcontextlost', (event) => {
    // A browser restores a context only if this is called when it is lost.
    event.preventDefault();
    scheduler.suspended = true;
    backend.reset(true);
  });
  listen('webglcontextrestored', () => scheduler.recover());

  async function pick(ray: PickRay): Promise<PickResult | null> {
    const { readSoon } = await importFeature(import('./passes.js'));
    const reading = traceRay(scheduler, ray, (job) => backend.trace(job, (cells) => readSoon(backend, cells)));
    return resolveHits(scheduler, ray, (await reading)?.[0] ?? null);
  }

  function render(camera: Camera, effects?: Effects): void {
    const viewpoint = scheduler.viewpoint(camera);
    const draw = (): void => {
      const frame = scheduler.frame(viewpoint);
      if (!frame?.count) return;
      const drawer = scheduler.drawerFor(effects);
      if (drawer) drawer.draw(frame, effects);
      else backend.draw(frame);
    };
    if (scheduler.world.capacity > 0) backend.slowState.during(draw);
    else draw();
  }

  const renderer: WebGL2SplatRenderer = publish(scheduler, pick, {
    render: (camera: Camera) => render(camera),
    settled: (camera: Camera, options?: SettleOptions) => scheduler.settle(camera, options?.signal),
    raycast(...given: Parameters<typeof worldRay>) {
      const ray = worldRay(...given);
      const cells = traceRay(scheduler, ray, (job) => backend.trace(job, (plane) => backend.readNow(plane)));
      return resolveHits(scheduler, ray, cells);
    },
    dispose(): void {
      listening.abort();
      scheduler.dispose();
      backend.reset(gl.isContextLost());
    },
  });
  return { renderer, scheduler, backend, render };
}
