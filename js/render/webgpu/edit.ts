// Editing on WebGPU. A renderer imports this when a placement first needs it.
import type { Range } from '../../math/range.js';
import { describe } from '../../runtime/errors.js';
import type { Stages } from '../copy/stages.js';
import {
  type Checksum,
  type EditDevice,
  type EditInputs,
  editLabel,
  type Query,
  SLOTS_A_TEXEL,
} from '../edit/device.js';
import { type EditorMaker, editorMakerFor } from '../edit/editor.js';
import type { Fault, Shader } from '../edit/shader.js';
import type { CopyKind } from '../gpu/backend.js';
import type { Plane } from '../gpu/planes.js';
import { type Bindings, type GpuBackend, type GpuCopyProgram, placedBindings } from './backend.js';
import type { BufferPlane } from './buffers.js';
import { checksumProgram, editProgram, queryProgram } from './programs/edit.js';
import { TILE } from './programs/tiles.js';

const linesIn = (text: string): number => text.split('\n').length;

class GpuEditDevice implements EditDevice {
  readonly language = 'wgsl';
  readonly #backend: GpuBackend;
  readonly #sampler: GPUSampler;

  constructor(backend: GpuBackend) {
    this.#backend = backend;
    const repeating = { addressModeU: 'repeat', addressModeV: 'repeat' } as const;
    this.#sampler = backend.device.createSampler({ ...repeating, magFilter: 'linear', minFilter: 'linear' });
  }

  holds(): boolean {
    return true;
  }

  /** Compiles and caches the pipeline. An error in the user's code is caught, so that the device does not report it. */
  async #compile(shader: Shader, kind: CopyKind): Promise<Fault | null> {
    const { device, computePipelines } = this.#backend;
    const code = editProgram(shader, kind);
    device.pushErrorScope('validation');
    const module = device.createShaderModule({ code });
    device.popErrorScope().catch(() => {});
    const errors = (await module.getCompilationInfo()).messages.filter(({ type }) => type === 'error');
    const before = linesIn(code) - linesIn(shader.code ?? '');
    if (errors.length > 0)
      return errors.map(({ lineNum, message }) => ({ line: lineNum > before ? lineNum - before : null, message }));
    computePipelines.set(
      editLabel(shader, kind),
      await device.createComputePipelineAsync({ layout: 'auto', compute: { module } }),
    );
    return null;
  }

  async check(shader: Shader, kind: CopyKind): Promise<Fault | null> {
    try {
      return (await this.#compile(shader, kind)) ?? (await this.#compile(shader, { ...kind, writes: 'geometry' }));
    } catch (error) {
      return [{ line: null, message: describe(error) }];
    }
  }

  forget({ key }: Shader): void {
    const { computePipelines } = this.#backend;
    for (const label of computePipelines.keys()) if (label.endsWith(key)) computePipelines.delete(label);
  }

  program({ shader, uniforms, textures, marks }: EditInputs): GpuCopyProgram {
    const sampled = (textures as (GPUTexture | GPUTextureView)[]).flatMap((texture) => [
      'createView' in texture ? texture.createView() : texture,
      this.#sampler,
    ]);
    return (job, upload) => ({
      pipeline: this.#backend.computePipeline(editLabel(shader, job), () => editProgram(shader, job)),
      bindings: [marks, upload(uniforms(0, 0), GPUBufferUsage.UNIFORM), ...sampled],
    });
  }

  /** Runs a pass of `threads` threads. `groups` gets the buffer that holds `uniforms`. */
  #run(
    label: string,
    code: () => string,
    uniforms: Uint32Array,
    threads: number,
    groups: (uniforms: Plane) => Bindings[],
  ): void {
    const backend = this.#backend;
    const values = backend.createWith(uniforms, GPUBufferUsage.UNIFORM);
    const pipeline = backend.computePipeline(label, code);
    backend.submit((encoder) => {
      const pass = encoder.beginComputePass({ label: `splatpack ${label}` });
      backend.dispatch(pass, pipeline, groups(values), Math.ceil(threads / TILE));
      pass.end();
    });
    backend.destroy(values);
  }

  query({ format, planes, table, corners, uniforms, answer, texels }: Query): void {
    const groups = (values: Plane): Bindings[] => [placedBindings(planes, table, values), [corners, answer]];
    this.#run(`query ${format}`, () => queryProgram(format), uniforms(0), texels * SLOTS_A_TEXEL, groups);
  }

  checksum({ transformA, uniforms, answer, texels }: Checksum): void {
    this.#run('checksum', checksumProgram, uniforms(0), texels, (values) => [[transformA, values, answer]]);
  }

  read(plane: Plane, spans: readonly Range[]): Promise<Uint32Array[]> {
    const itemBytes = 4 * plane.words;
    const read = ({ first, count }: Range) =>
      this.#backend.readBack(plane as BufferPlane, first * itemBytes, count * itemBytes);
    return Promise.all(spans.map(read));
  }
}

export const editing = (stages: Stages, backend: GpuBackend): EditorMaker =>
  editorMakerFor(stages, new GpuEditDevice(backend));
