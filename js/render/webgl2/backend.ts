import type { Backend, CopyJob, PlaneSet } from '../backend.js';
import { HIT_CELLS } from '../pick.js';
import type { Frame } from '../planner.js';
import { QUADS_AN_INSTANCE, quadIndices } from '../quads.js';
import type { Span } from '../slots.js';
import { link, type Sources } from './link.js';
import { COPY_VERTICES, copyProgram, drawProgram, pickProgram } from './programs.js';
import { keepingState, type StateChanges } from './state.js';
import { type TexturePlane, TextureStore } from './textures.js';

type Planes = readonly (TexturePlane | null)[];

interface Program {
  handle: WebGLProgram;
  uniforms: WebGLUniformLocation | null;
  count: WebGLUniformLocation | null;
}

/** Each plane's texture unit is its index here. Drawing has no SH plane, and puts the order in its place. */
const SAMPLERS = [['splatColor'], ['splatTransformA'], ['splatTransformB'], ['splatSh', 'splatOrder']];

export class GlBackend extends TextureStore implements Backend<TexturePlane> {
  readonly depthRange = [-1, 1] as const;
  readonly colorSpace = 'srgb';
  readonly recovers = true;
  readonly #programs = new Map<string, Program>();
  readonly #geometry = new Map<string, { array: WebGLVertexArrayObject; buffer: WebGLBuffer }>();
  #framebuffer: WebGLFramebuffer | null = null;

  /** Deletes what it has made or, for a context that was lost, only forgets it. */
  reset(lost: boolean): void {
    const { gl } = this;
    if (!lost) {
      for (const { handle } of this.#programs.values()) gl.deleteProgram(handle);
      for (const { array, buffer } of this.#geometry.values()) {
        gl.deleteVertexArray(array);
        gl.deleteBuffer(buffer);
      }
      gl.deleteFramebuffer(this.#framebuffer);
    }
    this.#programs.clear();
    this.#geometry.clear();
    this.#framebuffer = null;
    this.planes.clear();
  }

  #use(state: StateChanges, key: string, sources: () => Sources, planes: Planes, uniforms: Float32Array): Program {
    const { gl } = this;
    const known = this.#programs.get(key);
    const handle = known?.handle ?? link(gl, sources());
    const program = known ?? {
      handle,
      uniforms: gl.getUniformLocation(handle, 'u'),
      count: gl.getUniformLocation(handle, 'count'),
    };
    state.set([gl.CURRENT_PROGRAM], gl.useProgram, handle);
    if (!known) {
      this.#programs.set(key, program);
      for (const [unit, names] of SAMPLERS.entries()) {
        for (const name of names) gl.uniform1i(gl.getUniformLocation(handle, name), unit);
      }
    }
    gl.uniform4fv(program.uniforms, uniforms);
    for (const [unit, plane] of planes.entries()) if (plane) state.texture(unit, plane.texture);
    return program;
  }

  /** Binds a vertex array and gives its one buffer. `setUp` runs the first time. */
  #bindGeometry(state: StateChanges, key: string, setUp: (buffer: WebGLBuffer) => void): WebGLBuffer {
    const { gl } = this;
    const known = this.#geometry.get(key);
    const geometry = known ?? { array: gl.createVertexArray(), buffer: gl.createBuffer() };
    this.#geometry.set(key, geometry);
    state.set([gl.VERTEX_ARRAY_BINDING], gl.bindVertexArray, geometry.array);
    if (!known) setUp(geometry.buffer);
    return geometry.buffer;
  }

  #bindQuads(state: StateChanges): void {
    const { gl } = this;
    this.#bindGeometry(state, 'quads', (buffer) => {
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, quadIndices(), gl.STATIC_DRAW);
    });
  }

  #rasterize(state: StateChanges, x: number, y: number, width: number, height: number): void {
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
  #drawInto(state: StateChanges, planes: Planes, work: () => void): void {
    const { gl } = this;
    const attach = (textures: Planes): void => {
      for (let i = 0; i < planes.length; i++) {
        gl.framebufferTexture2D(
          gl.DRAW_FRAMEBUFFER,
          gl.COLOR_ATTACHMENT0 + i,
          gl.TEXTURE_2D,
          textures[i]?.texture ?? null,
          0,
        );
      }
    };
    this.#framebuffer ??= gl.createFramebuffer();
    state.bind(gl.DRAW_FRAMEBUFFER_BINDING, gl.bindFramebuffer, gl.DRAW_FRAMEBUFFER, this.#framebuffer);
    attach(planes);
    gl.drawBuffers(planes.map((plane, i) => (plane ? gl.COLOR_ATTACHMENT0 + i : gl.NONE)));
    this.#rasterize(state, 0, 0, planes[0]?.width ?? 0, planes[0]?.height ?? 0);
    state.enable(false, gl.BLEND, gl.SCISSOR_TEST, gl.STENCIL_TEST);
    work();
    attach([]);
  }

  copy(target: PlaneSet<TexturePlane>, jobs: CopyJob<TexturePlane>[]): void {
    const { gl } = this;
    const { width, height } = target.planes[0] as TexturePlane;
    keepingState(gl, (state) => {
      const bindRuns = (buffer: WebGLBuffer): void =>
        state.bind(gl.ARRAY_BUFFER_BINDING, gl.bindBuffer, gl.ARRAY_BUFFER, buffer);
      const buffer = this.#bindGeometry(state, 'runs', (fresh) => {
        bindRuns(fresh);
        gl.enableVertexAttribArray(0);
        gl.vertexAttribIPointer(0, 4, gl.UNSIGNED_INT, 0, 0);
        gl.vertexAttribDivisor(0, 1);
      });
      bindRuns(buffer);
      this.#drawInto(state, target.planes.slice(0, jobs[0].colorOnly ? 1 : 3), () => {
        for (const { source, uniforms, runs } of jobs) {
          uniforms.set([width, height], 33);
          const key = `copy ${source.format} ${source.shDegree} ${source.shEncoding} ${target.format}`;
          this.#use(state, key, () => copyProgram(source, target.format), source.planes, uniforms);
          gl.bufferData(gl.ARRAY_BUFFER, runs, gl.STREAM_DRAW);
          gl.drawArraysInstanced(gl.TRIANGLES, 0, COPY_VERTICES, runs.length / 4);
        }
      });
    });
  }

  /** The caller's scissor and stencil tests stay in force. */
  draw({ view, set, uniforms, count }: Frame): void {
    const { gl } = this;
    const { x, y, width, height, depthRange } = view.camera;
    keepingState(gl, (state) => {
      const planes = set.planes.with(3, view.orderPlane) as Planes;
      const program = this.#use(
        state,
        `draw ${set.format}`,
        () => drawProgram(set.format),
        planes,
        uniforms.subarray(0, 24),
      );
      gl.uniform1ui(program.count, count);
      this.#bindQuads(state);
      this.#rasterize(state, x, y, width, height);
      state.enable(true, gl.BLEND, gl.DEPTH_TEST);
      state.set([gl.DEPTH_FUNC], gl.depthFunc, depthRange[0] < depthRange[1] ? gl.LEQUAL : gl.GEQUAL);
      state.set([gl.DEPTH_WRITEMASK], gl.depthMask, false);
      state.set([gl.BLEND_EQUATION_RGB, gl.BLEND_EQUATION_ALPHA], gl.blendEquationSeparate, gl.FUNC_ADD, gl.FUNC_ADD);
      const factors = [gl.BLEND_SRC_RGB, gl.BLEND_DST_RGB, gl.BLEND_SRC_ALPHA, gl.BLEND_DST_ALPHA];
      state.set(factors, gl.blendFuncSeparate, gl.ONE, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
      gl.drawElementsInstanced(
        gl.TRIANGLES,
        QUADS_AN_INSTANCE * 6,
        gl.UNSIGNED_SHORT,
        0,
        Math.ceil(count / QUADS_AN_INSTANCE),
      );
    });
  }

  /** The cells of ../pick.ts for a ray. It waits for the GPU. */
  trace(set: PlaneSet, spans: readonly Span[], uniforms: Float32Array): Uint32Array {
    const { gl } = this;
    const cells = new Uint32Array(HIT_CELLS * 4);
    const target = this.create(HIT_CELLS, 4);
    const { width, height } = target;
    keepingState(gl, (state) => {
      const depth = gl.createRenderbuffer();
      state.bind(gl.RENDERBUFFER_BINDING, gl.bindRenderbuffer, gl.RENDERBUFFER, depth);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
      this.#drawInto(state, [target], () => {
        gl.framebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);
        state.enable(true, gl.DEPTH_TEST);
        state.set([gl.DEPTH_FUNC], gl.depthFunc, gl.LESS);
        state.set([gl.DEPTH_WRITEMASK], gl.depthMask, true);
        gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
        gl.clearBufferfv(gl.DEPTH, 0, [1]);
        uniforms.set([width, height], 10);
        this.#use(state, `pick ${set.format}`, () => pickProgram(set.format), set.planes as Planes, uniforms);
        this.#bindQuads(state);
        for (const { slot, count } of spans) gl.drawArrays(gl.POINTS, slot, count);
        state.bind(gl.READ_FRAMEBUFFER_BINDING, gl.bindFramebuffer, gl.READ_FRAMEBUFFER, this.#framebuffer);
        state.bind(gl.PIXEL_PACK_BUFFER_BINDING, gl.bindBuffer, gl.PIXEL_PACK_BUFFER, null);
        state.pixelStore(0, gl.PACK_ROW_LENGTH, gl.PACK_SKIP_ROWS, gl.PACK_SKIP_PIXELS);
        gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, cells);
        gl.deleteRenderbuffer(depth);
      });
    });
    this.destroy(target);
    return cells;
  }
}
