import { importFeature } from '../../runtime/compile.js';
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { pixelRay, rayUniforms, resolveHits } from '../pick.js';
import { type Frame, Planner } from '../planner.js';
import type { Camera, PickResult, RendererOptions, SplatRenderer } from '../types.js';
import { GpuBackend } from './backend.js';
import type { BufferPlane } from './buffers.js';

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
  const { depthFormat, sampleCount = 1, sort = 'gpu' } = options;
  const { colorFormat = globalThis.navigator?.gpu?.getPreferredCanvasFormat() ?? 'rgba8unorm' } = options;
  expectArgument(sort === 'gpu' || sort === 'worker', "sort must be 'gpu' or 'worker'.");
  const backend = new GpuBackend(device, { colorFormat, depthFormat, sampleCount }, (error) => planner.fail(error));
  const gpuSort = sort === 'gpu' ? await importFeature(import('./gpu-sort.js')) : null;
  const planner: Planner = new Planner(backend, options, !gpuSort);
  const { world, workBuffer, views } = planner;
  void device.lost.then(({ message }) => {
    const cure = 'Request a new device, and create a new renderer with it.';
    planner.fail(new AssetError('device-lost', '', `The WebGPU device was lost: ${message} ${cure}`));
  });

  const draws = new Map<string | number, ((pass: GPURenderPassEncoder) => void) | null>();
  let lastId: string | number | undefined;
  /** By the arguments of a view's draw: all that its order was made from. */
  const sortedFor = new WeakMap<BufferPlane, string>();
  let uncounted: BufferPlane | null = null;
  let counting: Promise<void> | null = null;

  /** Reads back how many splats the GPU kept. One reading is in flight, and none holds up a frame. */
  async function count(): Promise<void> {
    // By then the caller has submitted the sort.
    await device.queue.onSubmittedWorkDone();
    while (uncounted) {
      const draw = uncounted;
      uncounted = null;
      if (!views.all.some(({ extras }) => extras.includes(draw))) continue;
      const drawn = (await backend.readBack(draw))[5];
      if (world.live.length > 0) planner.drawn = drawn;
    }
  }

  /** Makes the frame's order ready, and says whether there is anything to draw. */
  function order(frame: Frame, encoder: GPUCommandEncoder): boolean {
    const { view } = frame;
    const [uniforms, draw] = backend.buffersOf(view);
    backend.write(uniforms, 0, frame.uniforms);
    if (!gpuSort) {
      backend.setCount(view, frame.count);
      return frame.count > 0;
    }
    if (world.live.length === 0) {
      planner.drawn = 0;
      return false;
    }
    const key = `${world.version},${workBuffer.revision},${frame.uniforms}`;
    if (view.orderSlots === workBuffer.slots && sortedFor.get(draw) === key) return true;
    if (view.orderSlots !== workBuffer.slots) view.resizeOrder(workBuffer.slots);
    gpuSort.sortOnGpu(backend, encoder, frame, world.live);
    sortedFor.set(draw, key);
    views.sorts++;
    uncounted = draw;
    // The only failure is a lost device, which is reported above.
    counting ??= count()
      .catch(() => {})
      .finally(() => {
        counting = null;
      });
    return true;
  }

  return planner.publish({
    prepare(camera: Camera, encoder: GPUCommandEncoder): void {
      expectArgument(
        typeof encoder?.beginComputePass === 'function',
        'prepare() takes a camera and a GPUCommandEncoder.',
      );
      const viewpoint = planner.viewpoint(camera);
      const frame = planner.frame(viewpoint);
      lastId = viewpoint.id;
      draws.set(lastId, frame && order(frame, encoder) ? backend.recordDraw(frame) : null);
    },
    draw(pass: GPURenderPassEncoder, camera?: Pick<Camera, 'id'>): void {
      const draw = draws.get((camera ? (camera.id ?? 0) : lastId) ?? 0);
      expectArgument(draw !== undefined, 'Call prepare(camera, encoder) before draw(pass).');
      draw?.(pass);
    },
    async settled(camera: Camera): Promise<void> {
      await planner.settle(camera, (frame) => backend.submit((encoder) => order(frame, encoder)));
      await counting;
    },
    async pick(camera: Camera, x: number, y: number): Promise<PickResult | null> {
      const ray = pixelRay(planner.viewpoint(camera), x, y, planner.settings.blur);
      const { trace } = await importFeature(import('./trace.js'));
      const set = planner.update();
      if (!set || world.live.length === 0) return null;
      return resolveHits(await trace(backend, set, world.live, rayUniforms(ray, workBuffer.origin)), ray, world);
    },
    releaseCamera(id: string | number): void {
      planner.releaseCamera(id);
      draws.delete(id);
    },
    dispose(): void {
      planner.dispose();
      draws.clear();
    },
  });
}
