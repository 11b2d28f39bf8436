import { AssetError } from '../../runtime/errors.js';

import type { Sources } from './programs/placed.js';

const HEADER = '#version 300 es\nprecision highp float;\nprecision highp int;\n';

/** Each sampler's texture unit. No program has two that share one. */
export const UNITS = {
  splatColor: 0,
  splatTransformA: 1,
  splatTransformB: 2,
  splatSh: 3,
  splatOrder: 3,
  splatPalette: 4,
  instanceTable: 4,
};

/** A program that compiles in the background until it is first used. */
export class Program {
  readonly handle: WebGLProgram;
  readonly #gl: WebGL2RenderingContext;
  #shaders: WebGLShader[];
  #uniforms: WebGLUniformLocation | null | undefined;

  constructor(gl: WebGL2RenderingContext, sources: Sources) {
    this.#gl = gl;
    this.handle = gl.createProgram();
    this.#shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
      const shader = gl.createShader(type) as WebGLShader;
      gl.shaderSource(shader, HEADER + sources[i]);
      gl.compileShader(shader);
      gl.attachShader(this.handle, shader);
      return shader;
    });
    gl.linkProgram(this.handle);
  }

  /** Waits for the compiler, and returns its messages if compilation failed. */
  refusal(): string | null {
    const gl = this.#gl;
    if (this.#shaders.length === 0 || gl.getProgramParameter(this.handle, gl.LINK_STATUS) || gl.isContextLost()) {
      this.#deleteShaders();
      return null;
    }
    return [...this.#shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(this.handle)].join(
      '\n',
    );
  }

  finish(): void {
    const refusal = this.refusal();
    if (refusal !== null)
      throw new AssetError('internal', '', `This driver refused one of splatpack's shaders: ${refusal}`);
  }

  /** The program must be in use. */
  setUniforms(record: Uint32Array): void {
    const gl = this.#gl;
    if (this.#uniforms === undefined) {
      this.#uniforms = gl.getUniformLocation(this.handle, 'uniformTexels');
      for (const [name, unit] of Object.entries(UNITS)) gl.uniform1i(gl.getUniformLocation(this.handle, name), unit);
    }
    gl.uniform4uiv(this.#uniforms, record);
  }

  #deleteShaders(): void {
    for (const shader of this.#shaders.splice(0)) this.#gl.deleteShader(shader);
  }

  delete(): void {
    this.#deleteShaders();
    this.#gl.deleteProgram(this.handle);
  }
}
