// What editing needs from a GPU, beyond what drawing needs.
import type { Range } from '../../math/range.js';
import type { SplatFormat } from '../../splat/types.js';
import { TABLE_FIELDS } from '../draw/instance-table.js';
import { type CopyKind, type CopyProgram, copyLabel } from '../gpu/backend.js';
import type { Plane, Planes } from '../gpu/planes.js';
import { RecordType } from '../gpu/record.js';
import type { Fault, Shader } from './shader.js';

/** Names one of a shader's programs. */
export const editLabel = (shader: Shader, { from, to, writes }: CopyKind): string =>
  `edit ${writes} ${copyLabel({ from, to, writes: 'color' })} ${shader.key}`;

/** What the program of one placement's edits is made from. */
export interface EditInputs {
  shader: Shader;
  /** The shader's record, for a target whose textures have this size. */
  uniforms(width: number, height: number): Uint32Array;
  /** The textures, in the order in which the shader declares them. */
  textures: object[];
  /** The regions, and then the states. */
  marks: Plane;
}

/**
 * Here the instances' `toView` transforms to the camera's space, or to the space in which the volume is a unit shape.
 */
export const QUERY_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', {
  projection: 'mat4',
  width: 'uint',
  firstSlot: 'uint',
  endSlot: 'uint',
  /** An index into `SHAPES`. It is used only if there are no corners. */
  shape: 'uint',
  invert: 'uint',
  corners: 'uint',
  /** As for drawing. */
  lowestDepth: 'float',
  ...TABLE_FIELDS,
});

/** The first word of each texel of a result has one bit for each of this many slots. */
export const SLOTS_A_TEXEL = 32;

export interface Query {
  format: SplatFormat;
  planes: Planes;
  table: Plane;
  /** A texel for each corner of the polygon: its x and y on the screen, from -1 to 1. */
  corners: Plane;
  uniforms(width: number): Uint32Array;
  answer: Plane;
  texels: number;
}

/** Slots from `firstSlot` up to `endSlot` are hashed. `words` of each `transformA` texel hold the position. */
export const CHECKSUM_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', {
  width: 'uint',
  firstSlot: 'uint',
  endSlot: 'uint',
  words: 'uint',
});

/** The first word of each texel of a checksum covers this many slots. */
export const SLOTS_A_CHECKSUM = 64;

export interface Checksum extends Pick<Query, 'uniforms' | 'answer' | 'texels'> {
  transformA: Plane;
}

export interface EditDevice {
  readonly language: 'glsl' | 'wgsl';
  /** False for a plane that was lost with its context. */
  holds(plane: Plane): boolean;
  /** Compiles a program, and returns its errors, if any. */
  check(shader: Shader, kind: CopyKind): Fault | null | Promise<Fault | null>;
  /** Frees the programs of a shader. */
  forget(shader: Shader): void;
  program(inputs: EditInputs): CopyProgram;
  query(query: Query): void;
  checksum(checksum: Checksum): void;
  /** Reads spans of a plane that has four words an item, as they are now. */
  read(plane: Plane, spans: readonly Range[]): Promise<Uint32Array[]>;
}
