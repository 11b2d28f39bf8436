// Editing on WebGL2. A renderer imports this when a placement first needs it.
import type { Range } from '../../math/range.js';
import type { Stages } from '../copy/stages.js';
import { type Checksum, type EditDevice, type EditInputs, editLabel, type Query } from '../edit/device.js';
import { type EditorMaker, editorMakerFor } from '../edit/editor.js';
import type { Fault, Shader } from '../edit/shader.js';
import type { CopyKind } from '../gpu/backend.js';
import type { Plane } from '../gpu/planes.js';
import { type GlBackend, type GlCopyProgram, samplersOf } from './backend.js';
import type { Program } from './link.js';
import { bindTextures, fill, readSoon } from './passes.js';
import { checksumCode, editProgram, OWN_SOURCE, queryCode } from './programs/edit.js';
import type { TexturePlane } from './textures.js';

/** Browsers all translate shaders with ANGLE, which writes `ERROR: source:line: message`. */
function faultOf(log: string): Fault {
  const isNews = (line: string): boolean => /\w/.test(line) && !/^WARNING|not compiled|successfully/i.test(line);
  return log
    .split('\n')
    .filter(isNews)
    .map((text) => {
      const [, source, line, message = text] = /ERROR: (-?\d+):(-?\d+): (.*)/.exec(text) ?? [];
      return { line: Number(source) === OWN_SOURCE ? Number(line) : null, message };
    });
}

const marksOf = (plane: Plane): [string, WebGLTexture] => ['splatMarks', (plane as TexturePlane).texture];

class GlEditDevice implements EditDevice {
  readonly language = 'glsl';
  readonly #backend: GlBackend;

  constructor(backend: GlBackend) {
    this.#backend = backend;
  }

  holds(plane: Plane): boolean {
    return this.#backend.planes.has(plane as TexturePlane);
  }

  #program(shader: Shader, kind: CopyKind): Program {
    return this.#backend.program(editLabel(shader, kind), () => editProgram(shader, kind));
  }

  check(shader: Shader, kind: CopyKind): Fault | null | Promise<Fault | null> {
    const { gl } = this.#backend;
    if (gl.isContextLost()) {
      const restored = new Promise((wake) => gl.canvas.addEventListener('webglcontextrestored', wake, { once: true }));
      return restored.then(() => this.check(shader, kind));
    }
    const programs = (['color', 'geometry'] as const).map((writes) => this.#program(shader, { ...kind, writes }));
    const log = programs[0].refusal() ?? programs[1].refusal();
    return log === null ? null : faultOf(log);
  }

  forget({ key }: Shader): void {
    const { programs } = this.#backend;
    for (const [label, program] of programs) if (label.endsWith(key) && programs.delete(label)) program.delete();
  }

  program({ shader, uniforms, textures, marks }: EditInputs): GlCopyProgram {
    const backend = this.#backend;
    const named = shader.textures.map((name, i): [string, WebGLTexture] => [name, textures[i]]);
    return (state, job, { width, height }, samplers) => {
      const program = this.#program(shader, job);
      backend.use(state, program, uniforms(width, height), samplers);
      bindTextures(backend, state, program, [marksOf(marks), ...named]);
    };
  }

  query({ format, planes, table, corners, uniforms, answer }: Query): void {
    const target = answer as TexturePlane;
    fill(this.#backend, target, {
      label: `query ${format}`,
      code: () => queryCode(format),
      uniforms: uniforms(target.width),
      samplers: { ...samplersOf(planes), instanceTable: table },
      textures: [marksOf(corners)],
    });
  }

  checksum({ transformA, uniforms, answer }: Checksum): void {
    const target = answer as TexturePlane;
    const samplers = { splatTransformA: transformA };
    fill(this.#backend, target, { label: 'checksum', code: checksumCode, uniforms: uniforms(target.width), samplers });
  }

  read(plane: Plane, spans: readonly Range[]): Promise<Uint32Array[]> {
    return readSoon(this.#backend, plane as TexturePlane, spans);
  }
}

export const editing = (stages: Stages, backend: GlBackend): EditorMaker =>
  editorMakerFor(stages, new GlEditDevice(backend));
