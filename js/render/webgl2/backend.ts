import type { SplatFormat } from '../../splat/types.js';
import type { Viewpoint } from '../base/camera.js';
import { COPY_RUN } from '../copy/batch.js';
import { QUADS_AN_INSTANCE, quadIndices } from '../draw/quads.js';
import { type CopyJob, type CopyKind, copyLabel, type RenderBackend } from '../gpu/backend.js';
import type { Plane, Planes } from '../gpu/planes.js';
import { HIT_CELLS, type Trace } from '../pick/trace.js';
import type { Frame } from '../scheduler.js';
import { Program, UNITS } from './link.js';
import { COPY_UNIFORMS, COPY_VERTICES, copyProgram } from './programs/copy.js';
import { drawProgram } from './programs/draw.js';
import { pickProgram } from './programs/pick.js';
import type { Sources } from './programs/placed.js';
import { SlowState } from './slow-state.js';
import type { StateChanges } from './state.js';
import { type TexturePlane, TextureStore } from './textures.js';

export type Samplers = Partial<Record<keyof typeof UNITS, Plane | null>>;

export const samplersOf = ({ color, transformA, transformB }: Planes): Samplers => ({
  splatColor: color,
  splatTransformA: transformA,
  splatTransformB: transformB,
});

export const samplersOfFrame = ({ planes, view, eye }: Frame): Samplers => ({
  ...samplersOf(planes),
  splatOrder: view.orderPlane,
  instanceTable: eye.table.plane,
});

/** A `CopyProgram`: it sets the shaders and the inputs of a job, whose targets have the size of `target`. */
export type GlCopyProgram = (state: StateChanges, job: CopyJob, target: TexturePlane, samplers: Samplers) => void;

/** A vertex array, and its one buffer. */
interface Vertices {
  array: WebGLVertexArrayObject;
  buffer: WebGLBuffer;
  bytes: number;
}

export class GlBackend extends TextureStore implements RenderBackend<TexturePlane> {
  readonly depthRange = [-1, 1] as const;
  readonly colorSpace = 'srgb';
  readonly recovers = true;
  override readonly slowState: SlowState;
  readonly programs = new Map<string, Program>();
  readonly #vertices = new Map<string, Vertices>();
  #framebuffer: WebGLFramebuffer | null = null;

  constructor(gl: WebGL2RenderingContext, queryState: boolean, fail: (error: Error) => void) {
    super(gl, fail);
    this.slowState = new SlowState(gl, queryState);
  }

  override get bytes(): number {
    return [...this.#vertices.values()].reduce((sum, { bytes }) => sum + bytes, super.bytes);
  }

  idle(): void {
    for (const { array, buffer } of this.#vertices.values()) {
      this.gl.deleteVertexArray(array);
      this.gl.deleteBuffer(buffer);
    }
    this.#vertices.clear();
  }

  /** Deletes the back end's objects or, if the context was lost, only forgets them. */
  reset(lost: boolean): void {
    if (!lost) {
      for (const program of this.programs.values()) program.delete();
      this.gl.deleteFramebuffer(this.#framebuffer);
      this.idle();
    }
    this.programs.clear();
    this.#vertices.clear();
    this.#framebuffer = null;
    this.planes.clear();
    this.slowState.stop();
  }

  program(label: string, sources: () => Sources): Program {
    const program = this.programs.get(label) ?? new Program(this.gl, sources());
    this.programs.set(label, program);
    return program;
  }

  #drawProgram(format: SplatFormat): Program {
    return this.program(`draw ${format}`, () => drawProgram(format));
  }

  #copyProgram(kind: CopyKind): Program {
    return this.program(copyLabel(kind), () => copyProgram(kind));
  }

  #startCompiling(start: () => Program): void {
    if (this.gl.isContextLost()) return;
    // Query the state first, because later queries would wait for the compiler.
    this.slowState.start();
    start();
    this.gl.flush();
  }

  expectDraw(format: SplatFormat): void {
    this.#startCompiling(() => this.#drawProgram(format));
  }

  expectCopy(kind: CopyKind): void {
    this.#startCompiling(() => this.#copyProgram(kind));
  }

  use(state: StateChanges, program: Program, uniforms: Uint32Array, samplers: Samplers): void {
    const { gl } = this;
    program.finish();
    state.set([gl.CURRENT_PROGRAM], gl.useProgram, program.handle);
    program.setUniforms(uniforms);
    for (const [name, plane] of Object.entries(samplers) as [keyof Samplers, TexturePlane | undefined][]) {
      if (plane) state.texture(UNITS[name], plane.texture);
    }
  }

  /** Binds a vertex array. `setUp` runs the first time. */
  #bindVertices(state: StateChanges, name: string, setUp: (vertices: Vertices) => void): Vertices {
    const { gl } = this;
    const known = this.#vertices.get(name);
    const vertices = known ?? { array: gl.createVertexArray(), buffer: gl.createBuffer(), bytes: 0 };
    this.#vertices.set(name, vertices);
    state.set([gl.VERTEX_ARRAY_BINDING], gl.bindVertexArray, vertices.array);
    if (!known) setUp(vertices);
    return vertices;
  }

  bindQuads(state: StateChanges): void {
    const { gl } = this;
    this.#bindVertices(state, 'quads', (vertices) => {
      const indices = quadIndices();
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, vertices.buffer);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
      vertices.bytes = indices.byteLength;
    });
  }

  /** Leaves the buffer of runs bound. */
  #bindRuns(state: StateChanges): void {
    const { gl } = this;
    const bind = ({ buffer }: Vertices): void =>
      state.bind(gl.ARRAY_BUFFER_BINDING, gl.bindBuffer, gl.ARRAY_BUFFER, buffer);
    const setUp = (vertices: Vertices): void => {
      bind(vertices);
      for (let texel = 0; texel < COPY_RUN.texels; texel++) {
        gl.enableVertexAttribArray(texel);
        gl.vertexAttribIPointer(texel, 4, gl.UNSIGNED_INT, 4 * COPY_RUN.words, 16 * texel);
        gl.vertexAttribDivisor(texel, 1);
      }
    };
    bind(this.#bindVertices(state, 'runs', setUp));
  }

  rasterize(state: StateChanges, x: number, y: number, width: number, height: number): void {
    const { gl } = this;
    state.set([gl.VIEWPORT], gl.viewport, x, y, width, height);
    state.set([gl.COLOR_WRITEMASK], gl.colorMask, true, true, true, true);
    state.flatFromFirstVertex();
    state.enable(
      false,
      gl.RASTERIZER_DISCARD,
      gl.CULL_FACE,
      gl.POLYGON_OFFSET_FILL,
      gl.SAMPLE_ALPHA_TO_COVERAGE,
      gl.SAMPLE_COVERAGE,
    );
  }

  /** Draws into planes of one size. They are detached afterwards, or deleting them would not free them. */
  drawInto(state: StateChanges, planes: readonly TexturePlane[], work: () => void): void {
    const { gl } = this;
    const attachments = planes.map((_, i) => gl.COLOR_ATTACHMENT0 + i);
    const attach = (textures: readonly TexturePlane[]): void => {
      for (const [i, attachment] of attachments.entries()) {
        gl.framebufferTexture2D(gl.DRAW_FRAMEBUFFER, attachment, gl.TEXTURE_2D, textures[i]?.texture ?? null, 0);
      }
    };
    this.#framebuffer ??= gl.createFramebuffer();
    state.bind(gl.DRAW_FRAMEBUFFER_BINDING, gl.bindFramebuffer, gl.DRAW_FRAMEBUFFER, this.#framebuffer);
    attach(planes);
    gl.drawBuffers(attachments);
    this.rasterize(state, 0, 0, planes[0].width, planes[0].height);
    state.enable(false, gl.BLEND, gl.SCISSOR_TEST, gl.STENCIL_TEST);
    work();
    attach([]);
  }

  readonly #plainCopy: GlCopyProgram = (state, job, target, samplers) =>
    this.use(state, this.#copyProgram(job), COPY_UNIFORMS.pack(target), samplers);

  copy(jobs: CopyJob<TexturePlane>[]): void {
    const { gl } = this;
    this.keepingState((state) => {
      this.#bindRuns(state);
      for (const job of jobs) {
        const { source, target, runs } = job;
        const written = job.writes === 'color' ? [target.color] : [target.transformA, target.transformB];
        const planes = written.filter((plane) => plane !== undefined);
        const use = (job.program as GlCopyProgram | undefined) ?? this.#plainCopy;
        use(state, job, planes[0], { ...samplersOf(source), splatSh: source.sh, splatPalette: source.palette });
        gl.bufferData(gl.ARRAY_BUFFER, runs, gl.STREAM_DRAW);
        this.drawInto(state, planes, () =>
          gl.drawArraysInstanced(gl.TRIANGLES, 0, COPY_VERTICES, runs.length / COPY_RUN.words),
        );
      }
      gl.bufferData(gl.ARRAY_BUFFER, 0, gl.STREAM_DRAW);
    });
  }

  /**
   * Sets the camera's viewport and the depth test on the caller's target. The caller's scissor and stencil still apply.
   */
  aim(state: StateChanges, { x, y, width, height, depthRange }: Viewpoint, writesDepth: boolean): void {
    const { gl } = this;
    this.rasterize(state, x, y, width, height);
    state.enable(true, gl.DEPTH_TEST);
    state.set([gl.DEPTH_FUNC], gl.depthFunc, depthRange[0] < depthRange[1] ? gl.LEQUAL : gl.GEQUAL);
    state.set([gl.DEPTH_WRITEMASK], gl.depthMask, writesDepth);
  }

  blend(state: StateChanges, source: number, target: number): void {
    const { gl } = this;
    state.enable(true, gl.BLEND);
    state.set([gl.BLEND_EQUATION_RGB, gl.BLEND_EQUATION_ALPHA], gl.blendEquationSeparate, gl.FUNC_ADD, gl.FUNC_ADD);
    const factors = [gl.BLEND_SRC_RGB, gl.BLEND_DST_RGB, gl.BLEND_SRC_ALPHA, gl.BLEND_DST_ALPHA];
    state.set(factors, gl.blendFuncSeparate, source, target, source, target);
  }

  drawQuads(state: StateChanges, count: number): void {
    const { gl } = this;
    this.bindQuads(state);
    const instances = Math.ceil(count / QUADS_AN_INSTANCE);
    gl.drawElementsInstanced(gl.TRIANGLES, QUADS_AN_INSTANCE * 6, gl.UNSIGNED_SHORT, 0, instances);
  }

  draw(frame: Frame, program = this.#drawProgram(frame.format)): void {
    const { gl } = this;
    this.keepingState((state) => {
      this.use(state, program, frame.uniforms, samplersOfFrame(frame));
      this.aim(state, frame.eye.camera, false);
      this.blend(state, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
      this.drawQuads(state, frame.count);
    });
  }

  /** Makes a plane the source of `readPixels`, and `buffer` its target, while `read` runs. */
  reading(plane: TexturePlane, buffer: WebGLBuffer | null, read: () => void): void {
    const { gl } = this;
    this.keepingState((state) =>
      this.drawInto(state, [plane], () => {
        state.bind(gl.READ_FRAMEBUFFER_BINDING, gl.bindFramebuffer, gl.READ_FRAMEBUFFER, this.#framebuffer);
        state.bind(gl.PIXEL_PACK_BUFFER_BINDING, gl.bindBuffer, gl.PIXEL_PACK_BUFFER, buffer);
        state.pixelStore(0, gl.PACK_ROW_LENGTH, gl.PACK_SKIP_ROWS, gl.PACK_SKIP_PIXELS);
        read();
      }),
    );
  }

  /** Reads a whole plane that has four words an item. It blocks until the GPU has finished. */
  readNow(plane: TexturePlane): Uint32Array {
    const { gl } = this;
    const { width, height, bytes } = plane;
    const words = new Uint32Array(bytes / 4);
    this.reading(plane, null, () => gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words));
    return words;
  }

  /** Fills the cells of ../pick/trace.ts, and returns the result of `read` on them. */
  trace<Cells>({ format, planes, table, spans, uniforms }: Trace, read: (cells: TexturePlane) => Cells): Cells {
    const { gl } = this;
    const target = this.createUnchecked(HIT_CELLS, 4);
    const { width, height } = target;
    this.keepingState((state) => {
      const depth = gl.createRenderbuffer();
      state.bind(gl.RENDERBUFFER_BINDING, gl.bindRenderbuffer, gl.RENDERBUFFER, depth);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
      this.drawInto(state, [target], () => {
        gl.framebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);
        state.enable(true, gl.DEPTH_TEST);
        state.set([gl.DEPTH_FUNC], gl.depthFunc, gl.LESS);
        state.set([gl.DEPTH_WRITEMASK], gl.depthMask, true);
        gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
        gl.clearBufferfv(gl.DEPTH, 0, [1]);
        const program = this.program(`pick ${format}`, () => pickProgram(format, [width, height]));
        this.use(state, program, uniforms, { ...samplersOf(planes), instanceTable: table });
        this.bindQuads(state);
        for (const { first, count } of spans) gl.drawArrays(gl.POINTS, first, count);
        gl.deleteRenderbuffer(depth);
      });
    });
    const cells = read(target);
    this.destroy(target);
    return cells;
  }
}
