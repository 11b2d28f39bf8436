import { importFeature } from '../../runtime/compile.js';
import { AssetError, expectArgument } from '../../runtime/errors.js';
import type { Camera, PickResult, RendererOptions, SettleOptions, SplatRenderer } from '../base/types.js';
import type { Effects } from '../effects/effects.js';
import type { PickRay } from '../pick/rays.js';
import { resolveHits, traceRay } from '../pick/trace.js';
import { checkKeys, publish } from '../renderer.js';
import { type Frame, Scheduler } from '../scheduler.js';
import { type Draw, GpuBackend, type PassFormats } from './backend.js';
import type { GpuEffects } from './effects.js';
import { GpuSort } from './gpu-sort.js';

export interface WebGPURendererOptions extends RendererOptions {
  /** The format of the pass's only colour attachment. Default: the preferred canvas format. */
  colorFormat?: GPUTextureFormat;
  /** The format of the pass's depth attachment, if it has one. */
  depthFormat?: GPUTextureFormat;
  /** Default 1. */
  sampleCount?: number;
  /** `'gpu'`, the default, culls and sorts in the frame itself. `'worker'` spares the GPU, and takes less of its memory. */
  sort?: 'gpu' | 'worker';
}

export interface WebGPUSplatRenderer extends SplatRenderer {
  /** Records what must come before the render pass. Call it each frame for each camera, and submit `encoder` in the same task. */
  prepare(camera: Camera, encoder: GPUCommandEncoder): void;
  /**
   * Draws for a camera that was prepared; by default the last. It sets the pass's viewport, pipeline, index buffer and
   * bind groups 0 and 1.
   */
  draw(pass: GPURenderPassEncoder, camera?: Pick<Camera, 'id'>): void;
}

/**
 * A renderer that draws splats with your device, in your render pass.
 *
 * @example
 * const renderer = await createSplatRenderer(device, { colorFormat, depthFormat: 'depth24plus' });
 * renderer.add('scene.ply');
 * renderer.prepare(camera, encoder);
 * const pass = encoder.beginRenderPass(attachments);
 * renderer.draw(pass);
 */
export async function createSplatRenderer(
  device: GPUDevice,
  options: WebGPURendererOptions = {},
): Promise<WebGPUSplatRenderer> {
  return (await openRenderer(device, options)).renderer;
}

/** Returns the renderer, with the internals that an engine's integration needs. */
export async function openRenderer(device: GPUDevice, options: WebGPURendererOptions) {
  await checkKeys(options, 'colorFormat', 'depthFormat', 'sampleCount', 'sort');
  const { depthFormat, sampleCount = 1, sort = 'gpu' } = options;
  const { colorFormat = globalThis.navigator?.gpu?.getPreferredCanvasFormat() ?? 'rgba8unorm' } = options;
  expectArgument(sort === 'gpu' || sort === 'worker', "sort must be 'gpu' or 'worker'.");
  const backend = new GpuBackend(device, { colorFormat, depthFormat, sampleCount }, (error) => scheduler.fail(error));
  const importers = {
    editing: async () => (await import('./edit.js')).editing(scheduler, backend),
    effects: async (): Promise<GpuEffects> => new (await import('./effects.js')).GpuEffects(scheduler, backend),
  };
  const scheduler: Scheduler<GpuEffects> = new Scheduler(backend, options, sort === 'worker', importers);
  const gpuSort = sort === 'gpu' ? new GpuSort(backend, scheduler) : null;
  backend.drawPipeline(scheduler.settings.dataFormat);
  void device.lost.then(({ message }) => {
    const hint = 'Request a new device, and create a new renderer with it.';
    scheduler.fail(new AssetError('device-lost', '', `The WebGPU device was lost: ${message} ${hint}`));
  });

  const draws = new Map<string | number, Draw | null>();
  let lastId: string | number | undefined;

  /** Sorts the frame if needed, and returns whether there is anything to draw. */
  function order(frame: Frame, encoder: GPUCommandEncoder): boolean {
    const { view, eye, count } = frame;
    const uniforms = eye === view ? frame.uniforms : scheduler.uniformsFor(view, count);
    backend.write(backend.buffersOf(view).uniforms, 0, uniforms);
    if (eye !== view) backend.write(backend.buffersOf(eye).uniforms, 0, frame.uniforms);
    if (gpuSort) return gpuSort.order({ ...frame, uniforms }, encoder);
    backend.setCount(view, count);
    return count > 0;
  }

  /** Records the work that precedes a pass of these formats, and returns a function that draws in that pass. */
  function prepare(camera: Camera, encoder: GPUCommandEncoder, formats: PassFormats, effects?: Effects): Draw | null {
    const frame = scheduler.frame(scheduler.viewpoint(camera));
    if (!frame || !order(frame, encoder)) return null;
    const { x, y, width, height, depthRange } = frame.eye.camera;
    const drawer = scheduler.drawerFor(effects);
    const draw = drawer
      ? drawer.record(frame, encoder, formats, effects)
      : backend.recordDraw(
          frame,
          backend.drawPipeline(frame.format, depthRange, formats),
          backend.buffersOf(frame.eye).uniforms,
        );
    return (pass) => {
      pass.setViewport(x, y, width, height, 0, 1);
      draw(pass);
    };
  }

  async function pick(ray: PickRay): Promise<PickResult | null> {
    const { trace } = await importFeature(import('./trace.js'));
    return resolveHits(scheduler, ray, await traceRay(scheduler, ray, (job) => trace(backend, job)));
  }

  const renderer: WebGPUSplatRenderer = publish(scheduler, pick, {
    prepare(camera: Camera, encoder: GPUCommandEncoder): void {
      expectArgument(
        typeof encoder?.beginComputePass === 'function',
        'prepare() takes a camera and a GPUCommandEncoder.',
      );
      const draw = prepare(camera, encoder, backend.formats);
      lastId = camera.id ?? 0;
      draws.set(lastId, draw);
    },
    draw(pass: GPURenderPassEncoder, camera?: Pick<Camera, 'id'>): void {
      const draw = draws.get((camera ? (camera.id ?? 0) : lastId) ?? 0);
      expectArgument(draw !== undefined, 'Call prepare(camera, encoder) before draw(pass).');
      draw?.(pass);
    },
    async settled(camera: Camera, options?: SettleOptions): Promise<void> {
      await scheduler.settle(camera, options?.signal, (frame) => backend.submit((encoder) => order(frame, encoder)));
      await gpuSort?.counting;
    },
    releaseCamera(id: string | number): void {
      scheduler.releaseCamera(id);
      draws.delete(id);
    },
    dispose(): void {
      scheduler.dispose();
      draws.clear();
    },
  });
  return { renderer, scheduler, backend, prepare };
}
