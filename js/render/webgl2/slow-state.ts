// Tracks the GL state that a browser must query from its GPU process. Such a query waits for that process to catch up,
// which costs a frame milliseconds. So we watch the calls that set the state, and query only occasionally, to check
// that we miss none.

type Gl = WebGL2RenderingContext;

/** The names of `WEBGL_provoking_vertex`, which `WebGL2RenderingContext` lacks. */
export const [FIRST_VERTEX, LAST_VERTEX, PROVOKING_VERTEX] = [0x8e4d, 0x8e4e, 0x8e4f];

/** The longest time between two checks. The first few frames are all checked. */
const MAX_UNCHECKED_MS = 2000;

function initialValues(gl: Gl): Map<number, unknown> {
  const values = new Map<number, unknown>([
    [gl.BLEND_EQUATION_RGB, gl.FUNC_ADD],
    [gl.BLEND_EQUATION_ALPHA, gl.FUNC_ADD],
    [gl.BLEND_SRC_RGB, gl.ONE],
    [gl.BLEND_DST_RGB, gl.ZERO],
    [gl.BLEND_SRC_ALPHA, gl.ONE],
    [gl.BLEND_DST_ALPHA, gl.ZERO],
    [gl.COLOR_WRITEMASK, [true, true, true, true]],
    [gl.DEPTH_FUNC, gl.LESS],
    [gl.DEPTH_WRITEMASK, true],
    [gl.UNPACK_ROW_LENGTH, 0],
  ]);
  return gl.getExtension('WEBGL_provoking_vertex') ? values.set(PROVOKING_VERTEX, LAST_VERTEX) : values;
}

/** For each method that sets such state: the parameters and values that its arguments stand for. */
function effectsOf(gl: Gl): Record<string, (...args: number[]) => [name: number, value: unknown][]> {
  const blendEquationSeparate = (rgb: number, alpha = rgb): [number, number][] => [
    [gl.BLEND_EQUATION_RGB, rgb],
    [gl.BLEND_EQUATION_ALPHA, alpha],
  ];
  const blendFuncSeparate = (source: number, target: number, sourceAlpha = source, targetAlpha = target) =>
    [
      [gl.BLEND_SRC_RGB, source],
      [gl.BLEND_DST_RGB, target],
      [gl.BLEND_SRC_ALPHA, sourceAlpha],
      [gl.BLEND_DST_ALPHA, targetAlpha],
    ] as [number, number][];
  return {
    blendEquation: blendEquationSeparate,
    blendEquationSeparate,
    blendFunc: blendFuncSeparate,
    blendFuncSeparate,
    colorMask: (...mask) => [[gl.COLOR_WRITEMASK, mask.map(Boolean)]],
    depthFunc: (comparison) => [[gl.DEPTH_FUNC, comparison]],
    depthMask: (writes) => [[gl.DEPTH_WRITEMASK, Boolean(writes)]],
    pixelStorei: (name, value) => (name === gl.UNPACK_ROW_LENGTH ? [[name, value]] : []),
    provokingVertexWEBGL: (mode) => [[PROVOKING_VERTEX, mode]],
  };
}

type Methods = Record<string, ((...args: number[]) => unknown) | undefined>;

/** Calls `note` for each call of an object's method. Returns a function that stops watching. */
function watch(object: Methods, name: string, note: (...args: number[]) => void): () => void {
  const own = Object.hasOwn(object, name) ? object[name] : undefined;
  const watcher = (...args: number[]): unknown => {
    note(...args);
    return (own ?? Object.getPrototypeOf(object)[name]).apply(object, args);
  };
  object[name] = watcher;
  return () => {
    // If other code has wrapped our wrapper since, ours has to stay.
    if (object[name] !== watcher) return;
    if (own) object[name] = own;
    else delete object[name];
  };
}

/** What one renderer knows of that state. */
export class SlowState {
  readonly #gl: Gl;
  /** `'watch'` changes permanently to `'ask'` once a host has been seen to bypass the watched methods. */
  #mode: 'watch' | 'ask' | 'assume';
  #values = new Map<number, unknown>();
  #unwatch: (() => void)[] = [];
  #checks: { first: number; last: number } | null = null;

  /** Without `query`, a frame takes the state to have its initial values. */
  constructor(gl: Gl, query: boolean) {
    this.#gl = gl;
    this.#mode = query ? 'watch' : 'assume';
  }

  /** Returns `undefined` for state that must be queried. */
  get(name: number): unknown {
    return this.#values.get(name);
  }

  #ask(): Map<number, unknown> {
    return new Map([...initialValues(this.#gl).keys()].map((name) => [name, this.#gl.getParameter(name)]));
  }

  /** Starts to watch, if it has not, for work outside a frame. */
  start(): void {
    const gl = this.#gl;
    if (this.#mode !== 'watch' || this.#unwatch.length > 0 || gl.isContextLost()) return;
    this.#values = this.#ask();
    const objects = [gl, gl.getExtension('WEBGL_provoking_vertex') ?? {}] as Methods[];
    for (const [name, effect] of Object.entries(effectsOf(gl))) {
      const note = (...args: number[]): void => {
        for (const [parameter, value] of effect(...args))
          if (this.#values.has(parameter)) this.#values.set(parameter, value);
      };
      for (const object of objects) if (object[name]) this.#unwatch.push(watch(object, name, note));
    }
  }

  /** Stops watching, when the renderer ends or the context is lost. */
  stop(): void {
    for (const unwatch of this.#unwatch.splice(0)) unwatch();
    this.#values = new Map();
    this.#checks = null;
  }

  #checkIfDue(): void {
    const now = performance.now();
    const { first, last } = this.#checks ?? { first: now, last: now };
    if (now - last < Math.min(MAX_UNCHECKED_MS, last - first) || this.#gl.isContextLost()) return;
    this.#checks = { first, last: now };
    if ([...this.#ask()].every(([name, value]) => String(value) === String(this.#values.get(name)))) return;
    this.stop();
    this.#mode = 'ask';
  }

  /** Runs a frame. All queries come first, because a query after an upload would wait for the upload. */
  during(frame: () => void): void {
    this.start();
    if (this.#unwatch.length > 0) this.#checkIfDue();
    if (this.#mode === 'ask') this.#values = this.#ask();
    if (this.#mode === 'assume') this.#values = initialValues(this.#gl);
    try {
      frame();
    } finally {
      if (this.#mode !== 'watch') this.#values = new Map();
    }
  }
}
