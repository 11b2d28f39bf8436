import { FIRST_VERTEX, PROVOKING_VERTEX, type SlowState } from './slow-state.js';

type Gl = WebGL2RenderingContext;

/** Changes a context's state, and records how to undo each change. */
export class StateChanges {
  readonly #gl: Gl;
  readonly #slow: SlowState | undefined;
  readonly #undo = new Map<string | number, () => void>();

  constructor(gl: Gl, slow: SlowState | undefined) {
    this.#gl = gl;
    this.#slow = slow;
  }

  /** Calls `setter(...values)`. On the first call, `queries` read the values to restore at the end. */
  set<A extends unknown[]>(queries: number[], setter: (...values: A) => void, ...values: A): void {
    const gl = this.#gl;
    if (!this.#undo.has(queries[0])) {
      const old = queries.flatMap((query) => {
        const value = this.#slow?.get(query) ?? gl.getParameter(query);
        return ArrayBuffer.isView(value) ? [...(value as Int32Array)] : value;
      }) as A;
      this.#undo.set(queries[0], () => setter.apply(gl, old));
    }
    setter.apply(gl, values);
  }

  /** Like `set`, for a setter whose first argument is the binding target. */
  bind<T>(query: number, setter: (target: number, value: T) => void, target: number, value: T): void {
    this.set([query], (bound: T) => setter.call(this.#gl, target, bound), value);
  }

  enable(on: boolean, ...capabilities: number[]): void {
    const gl = this.#gl;
    for (const capability of capabilities) {
      if (gl.isEnabled(capability) === on) continue;
      if (!this.#undo.has(capability))
        this.#undo.set(capability, () => (on ? gl.disable(capability) : gl.enable(capability)));
      if (on) gl.enable(capability);
      else gl.disable(capability);
    }
  }

  /** Binds a texture, and takes away any sampler object, whose filter would make an integer texture incomplete. */
  texture(unit: number, texture: WebGLTexture | null): void {
    const gl = this.#gl;
    this.set([gl.ACTIVE_TEXTURE], gl.activeTexture, gl.TEXTURE0 + unit);
    if (!this.#undo.has(`unit ${unit}`)) {
      const [oldTexture, oldSampler] = [gl.getParameter(gl.TEXTURE_BINDING_2D), gl.getParameter(gl.SAMPLER_BINDING)];
      this.#undo.set(`unit ${unit}`, () => {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, oldTexture);
        if (oldSampler) gl.bindSampler(unit, oldSampler);
      });
      if (oldSampler) gl.bindSampler(unit, null);
    }
    gl.bindTexture(gl.TEXTURE_2D, texture);
  }

  /** A browser offers this choice only where taking a flat output from the last vertex has to be emulated. */
  flatFromFirstVertex(): void {
    const extension = this.#gl.getExtension('WEBGL_provoking_vertex');
    if (extension) this.set([PROVOKING_VERTEX], (mode: number) => extension.provokingVertexWEBGL(mode), FIRST_VERTEX);
  }

  /** Sets each of these `pixelStorei` parameters. */
  pixelStore(value: number, ...names: number[]): void {
    for (const name of names) this.bind(name, this.#gl.pixelStorei, name, value);
  }

  undo(): void {
    for (const undo of [...this.#undo.values()].reverse()) undo();
  }
}

/** Runs `work`, and leaves the context as it was. A lost context has no state to read, so nothing is done with it. */
export function keepingState<T>(gl: Gl, slow: SlowState | undefined, work: (state: StateChanges) => T): T | undefined {
  if (gl.isContextLost()) return undefined;
  const state = new StateChanges(gl, slow);
  try {
    return work(state);
  } finally {
    state.undo();
  }
}
