import { importFeature } from '../../runtime/compile.js';
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { pixelRay } from '../pick/rays.js';
import { resolveHits, traceRay } from '../pick/trace.js';
import { checkKeys, publish } from '../renderer.js';
import { type Frame, Scheduler } from '../scheduler.js';
import type { Camera, PickResult, RendererOptions, SplatRenderer } from '../types.js';
import { GpuBackend } from './backend.js';
import { GpuSort } from './gpu-sort.js';

export interface WebGPURendererOptions extends RendererOptions {
  /** Of the pass's one colour attachment. Default: the preferred canvas format. */
  colorFormat?: GPUTextureFormat;
  /** Of its depth attachment, if it has one. */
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
  await checkKeys(options, 'colorFormat', 'depthFormat', 'sampleCount', 'sort');
  const { depthFormat, sampleCount = 1, sort = 'gpu' } = options;
  const { colorFormat = globalThis.navigator?.gpu?.getPreferredCanvasFormat() ?? 'rgba8unorm' } = options;
  expectArgument(sort === 'gpu' || sort === 'worker', "sort must be 'gpu' or 'worker'.");
  const backend = new GpuBackend(device, { colorFormat, depthFormat, sampleCount }, (error) => scheduler.fail(error));
  const scheduler: Scheduler = new Scheduler(backend, options, sort === 'worker');
  const gpuSort = sort === 'gpu' ? new GpuSort(backend, scheduler) : null;
  backend.drawPipeline(scheduler.settings.dataFormat);
  void device.lost.then(({ message }) => {
    const cure = 'Request a new device, and create a new renderer with it.';
    scheduler.fail(new AssetError('device-lost', '', `The WebGPU device was lost: ${message} ${cure}`));
  });

  const draws = new Map<string | number, ((pass: GPURenderPassEncoder) => void) | null>();
  let lastId: string | number | undefined;

  /** Makes the frame's order ready, and says whether there is anything to draw. */
  function order(frame: Frame, encoder: GPUCommandEncoder): boolean {
    backend.write(backend.buffersOf(frame.view).uniforms, 0, frame.uniforms);
    if (gpuSort) return gpuSort.order(frame, encoder);
    backend.setCount(frame.view, frame.count);
    return frame.count > 0;
  }

  return publish(scheduler, {
    prepare(camera: Camera, encoder: GPUCommandEncoder): void {
      expectArgument(
        typeof encoder?.beginComputePass === 'function',
        'prepare() takes a camera and a GPUCommandEncoder.',
      );
      const viewpoint = scheduler.viewpoint(camera);
      const frame = scheduler.frame(viewpoint);
      lastId = viewpoint.id;
      draws.set(lastId, frame && order(frame, encoder) ? backend.recordDraw(frame) : null);
    },
    draw(pass: GPURenderPassEncoder, camera?: Pick<Camera, 'id'>): void {
      const draw = draws.get((camera ? (camera.id ?? 0) : lastId) ?? 0);
      expectArgument(draw !== undefined, 'Call prepare(camera, encoder) before draw(pass).');
      draw?.(pass);
    },
    async settled(camera: Camera): Promise<void> {
      await scheduler.settle(camera, (frame) => backend.submit((encoder) => order(frame, encoder)));
      await gpuSort?.counting;
    },
    async pick(camera: Camera, x: number, y: number): Promise<PickResult | null> {
      const ray = pixelRay(scheduler.viewpoint(camera), x, y, scheduler.settings.blur);
      const { trace } = await importFeature(import('./trace.js'));
      return resolveHits(scheduler, ray, await traceRay(scheduler, ray, undefined, (job) => trace(backend, job)));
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
}
