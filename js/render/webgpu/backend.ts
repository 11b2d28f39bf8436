import { AssetError } from '../../runtime/errors.js';
import { type Backend, type CopyJob, outOfMemory, type Plane, type PlaneSet } from '../backend.js';
import type { Frame } from '../planner.js';
import { QUADS_AN_INSTANCE, quadIndices } from '../quads.js';
import type { View } from '../views.js';
import type { LiveSpan } from '../world.js';
import { type BufferPlane, BufferStore } from './buffers.js';
import { copyProgram, DRAW_WORDS, drawProgram, TILE } from './programs.js';

/** The attachments of the render pass that splats are drawn in. */
export interface PassFormats {
  colorFormat: GPUTextureFormat;
  depthFormat: GPUTextureFormat | undefined;
  sampleCount: number;
}

/** What a bind group holds at each binding: a whole plane, part of a buffer, or nothing. */
export type Bindings = readonly (Plane | GPUBufferBinding | null)[];

/** The offset alignment that every device accepts. */
const ALIGN_WORDS = 64;
const aligned = (words: number): number => Math.ceil(words / ALIGN_WORDS) * ALIGN_WORDS;

/** What the shaders need. Every core device has it; one in compatibility mode may not. */
const NEEDS = {
  maxStorageBuffersPerShaderStage: 8,
  maxStorageBuffersInVertexStage: 5,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
};

export class GpuBackend extends BufferStore implements Backend<BufferPlane> {
  readonly depthRange = [0, 1] as const;
  readonly colorSpace: 'srgb' | 'linear';
  readonly recovers = false;
  readonly #formats: PassFormats;
  readonly #fail: (error: Error) => void;
  readonly #computePipelines = new Map<string, GPUComputePipeline>();
  readonly #renderPipelines = new Map<string, GPURenderPipeline>();
  /** Buffers that last from frame to frame, and serve every camera. */
  readonly #scratch = new Map<string, BufferPlane>();

  constructor(device: GPUDevice, formats: PassFormats, fail: (error: Error) => void) {
    super(device);
    if (Object.entries(NEEDS).some(([name, need]) => (device.limits[name as keyof typeof NEEDS] ?? need) < need)) {
      const message = `Splats need requestDevice({ requiredLimits: ${JSON.stringify(NEEDS)} }), or splatpack/webgl2.`;
      throw new AssetError('device-limit', '', message);
    }
    this.#formats = formats;
    this.#fail = fail;
    this.colorSpace = formats.colorFormat.endsWith('-srgb') ? 'linear' : 'srgb';
  }

  override create(count: number, words: number, usage = 0): BufferPlane {
    this.device.pushErrorScope('out-of-memory');
    const plane = super.create(count, words, usage);
    // A device that is going away rejects this, and says so itself.
    this.device.popErrorScope().then(
      (error) => error && this.#fail(outOfMemory(plane, error)),
      () => {},
    );
    return plane;
  }

  /** Waits, because commands that the caller has recorded but not yet submitted may use the buffer. */
  override destroy(plane: BufferPlane): void {
    const destroy = (): void => super.destroy(plane);
    this.device.queue.onSubmittedWorkDone().then(destroy, destroy);
  }

  /** The scratch buffer of this name, made anew unless it has `count` words. `fill` gives what a new one holds. */
  scratch(name: string, count: number, usage = 0, fill?: () => Uint32Array): BufferPlane {
    let plane = this.#scratch.get(name);
    if (plane?.bytes === count * 4) return plane;
    this.dropScratch(name);
    plane = this.create(count, 1, usage);
    this.#scratch.set(name, plane);
    if (fill) this.write(plane, 0, fill());
    return plane;
  }

  dropScratch(name: string): void {
    const plane = this.#scratch.get(name);
    if (plane) this.destroy(plane);
    this.#scratch.delete(name);
  }

  get scratchBytes(): number {
    return [...this.#scratch.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  idle(): void {
    for (const name of this.#scratch.keys()) this.dropScratch(name);
  }

  #bindGroups(pipeline: GPUPipelineBase, groups: Bindings[]): GPUBindGroup[] {
    return groups.map((bindings, index) => {
      const entries = bindings.flatMap((bound, binding) => {
        if (!bound) return [];
        return { binding, resource: 'words' in bound ? { buffer: (bound as BufferPlane).buffer } : bound };
      });
      return this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(index), entries });
    });
  }

  dispatch(
    pass: GPUComputePassEncoder,
    label: string,
    code: () => string,
    groups: Bindings[],
    workgroups: number,
  ): void {
    const { device } = this;
    const pipeline =
      this.#computePipelines.get(label) ??
      device.createComputePipeline({
        label,
        layout: 'auto',
        compute: { module: device.createShaderModule({ label, code: code() }) },
      });
    this.#computePipelines.set(label, pipeline);
    pass.setPipeline(pipeline);
    for (const [index, group] of this.#bindGroups(pipeline, groups).entries()) pass.setBindGroup(index, group);
    pass.dispatchWorkgroups(workgroups);
  }

  /** Records commands of our own, and submits them at once. */
  submit(record: (encoder: GPUCommandEncoder) => void): void {
    const encoder = this.device.createCommandEncoder({ label: 'splatpack' });
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  async readBack({ buffer, bytes }: BufferPlane): Promise<Uint32Array> {
    const staging = this.device.createBuffer({ size: bytes, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    try {
      this.submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, bytes));
      await staging.mapAsync(GPUMapMode.READ);
      return new Uint32Array(staging.getMappedRange().slice(0));
    } catch (cause) {
      throw new AssetError('device-lost', '', 'The WebGPU device was lost while it was being read.', { cause });
    } finally {
      staging.destroy();
    }
  }

  /** Copies are submitted at once, so that one set of parameters cannot overwrite another that is still to be used. */
  copy(target: PlaneSet<BufferPlane>, jobs: CopyJob<BufferPlane>[]): void {
    const data = new Uint32Array(jobs.reduce((sum, { runs }) => sum + ALIGN_WORDS + aligned(runs.length), 0));
    const parameters = this.create(data.length, 1, GPUBufferUsage.UNIFORM);
    const part = (at: number, words: number) => ({ buffer: parameters.buffer, offset: at * 4, size: words * 4 });
    this.submit((encoder) => {
      const pass = encoder.beginComputePass({ label: jobs[0].colorOnly ? 'splatpack colour' : 'splatpack copy' });
      let at = 0;
      for (const { source, uniforms, runs } of jobs) {
        data.set(new Uint32Array(uniforms.buffer), at);
        let end = 0;
        for (let i = 0; i < runs.length; i += 4) {
          data.set([runs[i] - end, runs[i + 1] - end, end + runs[i + 2], runs[i + 3]], at + ALIGN_WORDS + i);
          end += runs[i + 2];
        }
        const label = `copy ${source.format} ${source.shDegree} ${source.shEncoding} ${target.format}`;
        const groups = [source.planes, target.planes, [part(at, ALIGN_WORDS), part(at + ALIGN_WORDS, runs.length)]];
        this.dispatch(pass, label, () => copyProgram(source, target.format), groups, Math.ceil(end / TILE));
        at += ALIGN_WORDS + aligned(runs.length);
      }
      pass.end();
      this.write(parameters, 0, data);
    });
    super.destroy(parameters);
  }

  /** A view's uniform buffer, and the arguments of its draw. */
  buffersOf(view: View): BufferPlane[] {
    if (view.extras.length === 0) {
      view.extras = [this.create(28, 1, GPUBufferUsage.UNIFORM), this.create(DRAW_WORDS, 1, GPUBufferUsage.INDIRECT)];
      this.setCount(view, 0);
    }
    return view.extras as BufferPlane[];
  }

  setCount(view: View, count: number): void {
    const draw = Uint32Array.of(QUADS_AN_INSTANCE * 6, Math.ceil(count / QUADS_AN_INSTANCE), 0, 0, 0, count);
    this.write(this.buffersOf(view)[1], 0, draw);
  }

  #drawPipeline({ set, view }: Frame): GPURenderPipeline {
    const [near, far] = view.camera.depthRange;
    const depthCompare = near < far ? 'less-equal' : 'greater-equal';
    const label = `draw ${set.format} ${depthCompare}`;
    let pipeline = this.#renderPipelines.get(label);
    if (pipeline) return pipeline;
    const { colorFormat, depthFormat, sampleCount } = this.#formats;
    const module = this.device.createShaderModule({ label, code: drawProgram(set.format) });
    const over: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };
    pipeline = this.device.createRenderPipeline({
      label,
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format: colorFormat, blend: { color: over, alpha: over } }] },
      multisample: { count: sampleCount },
      ...(depthFormat && { depthStencil: { format: depthFormat, depthCompare, depthWriteEnabled: false } }),
    });
    this.#renderPipelines.set(label, pipeline);
    return pipeline;
  }

  /** Gives the function that draws a frame with the buffers as they are now. */
  recordDraw(frame: Frame): (pass: GPURenderPassEncoder) => void {
    const { view, set } = frame;
    const { x, y, width, height } = view.camera;
    const [uniforms, draw] = this.buffersOf(view);
    const pipeline = this.#drawPipeline(frame);
    const groups = this.#bindGroups(pipeline, [set.planes, [uniforms, view.orderPlane, draw]]);
    const indices = this.scratch(
      'indices',
      QUADS_AN_INSTANCE * 3,
      GPUBufferUsage.INDEX,
      () => new Uint32Array(quadIndices().buffer),
    );
    return (pass) => {
      pass.setViewport(x, y, width, height, 0, 1);
      pass.setPipeline(pipeline);
      for (const [index, group] of groups.entries()) pass.setBindGroup(index, group);
      pass.setIndexBuffer(indices.buffer, 'uint16');
      pass.drawIndexedIndirect(draw.buffer, 0);
    };
  }
}

/** Spans as `runAt` searches them: first slot, flags, end, unused. */
export const spanWords = (spans: readonly LiveSpan[]): Uint32Array =>
  new Uint32Array(spans.flatMap(({ slot, count, flags }) => [slot, flags, slot + count, 0]));
