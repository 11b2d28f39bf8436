import { endOf, type Range } from '../../math/range.js';
import { AssetError } from '../../runtime/errors.js';
import type { SplatFormat } from '../../splat/types.js';
import type { DepthRange } from '../base/camera.js';
import { QUADS_AN_INSTANCE, quadIndices } from '../draw/quads.js';
import { VIEW_UNIFORMS } from '../draw/uniforms.js';
import { type CopyJob, type CopyKind, copyLabel, type RenderBackend } from '../gpu/backend.js';
import { outOfMemory, type Plane, type Planes } from '../gpu/planes.js';
import { Words } from '../gpu/record.js';
import type { ViewState } from '../order/view-state.js';
import type { Frame } from '../scheduler.js';
import { type BufferPlane, BufferStore } from './buffers.js';
import { copyProgram } from './programs/copy.js';
import { DRAWN, drawProgram } from './programs/draw.js';
import { LIVE_SPAN, TILE } from './programs/tiles.js';

/** The attachments of the render pass that splats are drawn in. */
export interface PassFormats {
  colorFormat: GPUTextureFormat;
  depthFormat: GPUTextureFormat | undefined;
  sampleCount: number;
}

export type Draw = (pass: GPURenderPassEncoder) => void;

/** All of a render pipeline that is not its code. */
export interface PipelineOutput extends Pick<GPURenderPipelineDescriptor, 'multisample' | 'depthStencil'> {
  targets: (GPUColorTargetState | null)[];
}

/** Tests against the pass's depth, if it has any. */
export function depthOutput({ depthFormat, sampleCount }: PassFormats, [near, far]: DepthRange, writes: boolean) {
  const depthCompare = near < far ? ('less-equal' as const) : ('greater-equal' as const);
  const depthStencil = depthFormat && { format: depthFormat, depthCompare, depthWriteEnabled: writes };
  return { multisample: { count: sampleCount }, depthStencil };
}

export function blendedOutput(formats: PassFormats, depthRange: DepthRange): PipelineOutput {
  const over: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };
  const target = { format: formats.colorFormat, blend: { color: over, alpha: over } };
  return { targets: [target], ...depthOutput(formats, depthRange, false) };
}

/** What a bind group holds at each binding: a whole plane, any other resource, or nothing. */
export type Bindings = readonly (Plane | GPUBindingResource | null | undefined)[];

/** Makes a buffer that lasts for one copy. */
type Upload = (data: Uint32Array, usage?: number) => Plane;

/** A `CopyProgram`. It returns the pipeline for a job, and the bindings that follow the runs in group 2. */
export type GpuCopyProgram = (job: CopyJob, upload: Upload) => { pipeline: GPUComputePipeline; bindings: Bindings };

/** Group 0 of programs/placed.ts. */
export const placedBindings = (
  { color, transformA, transformB }: Planes,
  table: Plane | null,
  uniforms: Plane,
): Bindings => [color, transformA, transformB, table, uniforms];

export function spanRecords(spans: readonly Range[]): Uint32Array {
  const words = new Words(spans.length * LIVE_SPAN.words);
  for (const [i, span] of spans.entries()) LIVE_SPAN.write(words, i, { slot: span.first, end: endOf(span) });
  return words.uints;
}

/** Returns the end of the last span. The spans must be ascending, and there must be at least one. */
export const endOfAll = (spans: readonly Range[]): number => endOf(spans[spans.length - 1]);

/** What the shaders need. Every core device has it; one in compatibility mode may not. */
const NEEDS = {
  maxStorageBuffersPerShaderStage: 8,
  maxStorageBuffersInVertexStage: 5,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
};

export class GpuBackend extends BufferStore implements RenderBackend<BufferPlane> {
  readonly depthRange = [0, 1] as const;
  readonly colorSpace: 'srgb' | 'linear';
  readonly recovers = false;
  readonly formats: PassFormats;
  readonly #fail: (error: Error) => void;
  readonly computePipelines = new Map<string, GPUComputePipeline>();
  readonly #renderPipelines = new Map<string, GPURenderPipeline>();
  /** Buffers that last from frame to frame, and serve every camera. */
  readonly #scratch = new Map<string, BufferPlane>();

  constructor(device: GPUDevice, formats: PassFormats, fail: (error: Error) => void) {
    super(device);
    if (Object.entries(NEEDS).some(([name, need]) => (device.limits[name as keyof typeof NEEDS] ?? need) < need)) {
      const message = `Splats need requestDevice({ requiredLimits: ${JSON.stringify(NEEDS)} }), or splatpack/webgl2.`;
      throw new AssetError('device-limit', '', message);
    }
    this.formats = formats;
    this.#fail = fail;
    this.colorSpace = formats.colorFormat.endsWith('-srgb') ? 'linear' : 'srgb';
  }

  override create(count: number, words: number, usage = 0): BufferPlane {
    this.device.pushErrorScope('out-of-memory');
    const plane = super.create(count, words, usage);
    // A device that is being lost rejects this, and reports the loss itself.
    this.device.popErrorScope().then(
      (error) => error && this.#fail(outOfMemory(plane, error)),
      () => {},
    );
    return plane;
  }

  createWith(data: Uint32Array, usage = 0): BufferPlane {
    const plane = this.create(data.length, 1, usage);
    this.write(plane, 0, data);
    return plane;
  }

  /** Defers destruction, because commands that the caller has recorded but not yet submitted may use the resource. */
  override release(resource: GPUBuffer | GPUTexture): void {
    const destroy = (): void => resource.destroy();
    this.device.queue.onSubmittedWorkDone().then(destroy, destroy);
  }

  /**
   * Returns the scratch buffer of this name, recreated unless it has `count` words. `fill` supplies a new one's
   * content.
   */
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

  idle(): void {
    for (const name of this.#scratch.keys()) this.dropScratch(name);
  }

  bindGroups(pipeline: GPUPipelineBase, groups: Bindings[]): GPUBindGroup[] {
    return groups.map((bindings, index) => {
      const entries = bindings.flatMap((bound, binding) => {
        if (!bound) return [];
        return { binding, resource: 'words' in bound ? { buffer: (bound as BufferPlane).buffer } : bound };
      });
      return this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(index), entries });
    });
  }

  /** A new pipeline compiles in the background, and the first dispatch waits for it. */
  computePipeline(label: string, code: () => string): GPUComputePipeline {
    const { device } = this;
    const pipeline =
      this.computePipelines.get(label) ??
      device.createComputePipeline({
        label,
        layout: 'auto',
        compute: { module: device.createShaderModule({ label, code: code() }) },
      });
    this.computePipelines.set(label, pipeline);
    return pipeline;
  }

  dispatch(pass: GPUComputePassEncoder, pipeline: GPUComputePipeline, groups: Bindings[], workgroups: number): void {
    pass.setPipeline(pipeline);
    for (const [index, group] of this.bindGroups(pipeline, groups).entries()) pass.setBindGroup(index, group);
    pass.dispatchWorkgroups(workgroups);
  }

  /** Reads `bytes` of a plane from `offset` on, as they are now. */
  async readBack({ buffer, bytes: all }: BufferPlane, offset = 0, bytes = all): Promise<Uint32Array> {
    const staging = this.device.createBuffer({ size: bytes, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    try {
      this.submit((encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, bytes));
      await staging.mapAsync(GPUMapMode.READ);
      return new Uint32Array(staging.getMappedRange().slice(0));
    } catch (cause) {
      throw new AssetError('device-lost', '', 'The WebGPU device was lost while it was being read.', { cause });
    } finally {
      staging.destroy();
    }
  }

  expectCopy(kind: CopyKind): GPUComputePipeline {
    return this.computePipeline(copyLabel(kind), () => copyProgram(kind));
  }

  /** Copies are submitted at once, and so come before whatever the caller has recorded but not yet submitted. */
  copy(jobs: CopyJob<BufferPlane>[]): void {
    const temporaries: BufferPlane[] = [];
    const upload: Upload = (data, usage) => {
      const plane = this.createWith(data, usage);
      temporaries.push(plane);
      return plane;
    };
    this.submit((encoder) => {
      const isColor = jobs.every(({ writes }) => writes === 'color');
      const pass = encoder.beginComputePass({ label: isColor ? 'splatpack colour' : 'splatpack copy' });
      for (const job of jobs) {
        const { source, target } = job;
        const read = [source.color, source.transformA, source.transformB];
        const groups =
          job.writes === 'color'
            ? [[...read, source.sh, source.palette], [target.color]]
            : [read, [target.transformA, target.transformB]];
        const program = job.program as GpuCopyProgram | undefined;
        const { pipeline, bindings } = program?.(job, upload) ?? { pipeline: this.expectCopy(job), bindings: [] };
        this.dispatch(pass, pipeline, [...groups, [upload(job.runs), ...bindings]], Math.ceil(job.splats / TILE));
      }
      pass.end();
    });
    for (const plane of temporaries) this.destroy(plane);
  }

  /** A view's `VIEW_UNIFORMS` and its `DRAWN`. */
  buffersOf(view: ViewState): { uniforms: BufferPlane; drawn: BufferPlane } {
    if (view.extras.length === 0) {
      const { UNIFORM, INDIRECT } = GPUBufferUsage;
      view.extras = [this.create(VIEW_UNIFORMS.words, 1, UNIFORM), this.create(DRAWN.words, 1, UNIFORM | INDIRECT)];
      this.setCount(view, 0);
    }
    const [uniforms, drawn] = view.extras as BufferPlane[];
    return { uniforms, drawn };
  }

  setCount(view: ViewState, splats: number): void {
    const drawn = DRAWN.pack({
      indexCount: QUADS_AN_INSTANCE * 6,
      instanceCount: Math.ceil(splats / QUADS_AN_INSTANCE),
      firstIndex: 0,
      baseVertex: 0,
      firstInstance: 0,
      splats,
      maxKey: 0,
      invertedMinKey: 0,
    });
    this.write(this.buffersOf(view).drawn, 0, drawn);
  }

  /** A new pipeline compiles in the background, and the first draw waits for it. `label` must identify `code`. */
  renderPipeline(label: string, code: () => string, { targets, ...rest }: PipelineOutput): GPURenderPipeline {
    const key = label + JSON.stringify([targets, rest]);
    let pipeline = this.#renderPipelines.get(key);
    if (pipeline) return pipeline;
    const module = this.device.createShaderModule({ label, code: code() });
    const stages = { vertex: { module }, fragment: { module, targets } };
    pipeline = this.device.createRenderPipeline({ label, layout: 'auto', ...stages, ...rest });
    this.#renderPipelines.set(key, pipeline);
    return pipeline;
  }

  drawPipeline(format: SplatFormat, depthRange: DepthRange = this.depthRange, formats = this.formats) {
    return this.renderPipeline(`draw ${format}`, () => drawProgram(format), blendedOutput(formats, depthRange));
  }

  /** Returns a function that sets up a pass to draw quads with this pipeline and these bindings. */
  quadsWith(pipeline: GPURenderPipeline, bindings: Bindings[]): Draw {
    const groups = this.bindGroups(pipeline, bindings);
    const fill = () => new Uint32Array(quadIndices().buffer);
    const indices = this.scratch('indices', QUADS_AN_INSTANCE * 3, GPUBufferUsage.INDEX, fill);
    return (pass) => {
      pass.setPipeline(pipeline);
      for (const [index, group] of groups.entries()) pass.setBindGroup(index, group);
      pass.setIndexBuffer(indices.buffer, 'uint16');
    };
  }

  /** Returns a function that draws a frame's splats with the current buffers, in whatever viewport is set. */
  recordDraw({ view, eye, planes }: Frame, pipeline: GPURenderPipeline, uniforms: Plane, ...more: Bindings): Draw {
    const { drawn } = this.buffersOf(view);
    const placed = placedBindings(planes, eye.table.plane, uniforms);
    const ready = this.quadsWith(pipeline, [placed, [view.orderPlane, drawn, ...more]]);
    return (pass) => {
      ready(pass);
      pass.drawIndexedIndirect(drawn.buffer, 0);
    };
  }
}
