// A modifier as a back end needs it: its code, and the record that holds its uniforms.
import { AssetError } from '../../runtime/errors.js';
import type { Modifier } from '../base/edit-types.js';
import { lengthOf } from '../base/settings.js';
import { type Fields, RecordType } from '../gpu/record.js';

/** What every edit has among its uniforms. */
const EDIT_FIELDS = {
  /** Three rows, from a centre in the work buffer to the space of `localBounds`, and their rotation as a quaternion. */
  toUpright: 'mat3x4',
  rotation: 'vec4',
  highlight: 'vec4',
  /** The size of the target's textures. */
  width: 'uint',
  height: 'uint',
  regions: 'uint',
  hasStates: 'uint',
} as const;

const TYPES: Record<number, Fields[string]> = { 1: 'float', 2: 'vec2', 3: 'vec3', 4: 'vec4', 16: 'mat4' };

export interface Shader {
  /** `null` without a modifier. */
  readonly code: string | null;
  /**
   * The modifier's numeric uniforms, each with its field of `record`. Fields are renamed so as not to clash with ours.
   */
  readonly values: readonly { name: string; type: Fields[string]; field: string }[];
  readonly textures: readonly string[];
  readonly record: RecordType<Fields>;
  /** Equal for shaders that have the same programs. */
  readonly key: string;
}

export function shaderOf(code: string | null, uniforms: Modifier['uniforms'] = {}): Shader {
  const lengths = Object.entries(uniforms).map(([name, value]) => ({ name, length: lengthOf(value) }));
  const values = lengths
    .filter(({ length }) => length > 0)
    .map(({ name, length }, i) => ({ name, type: TYPES[length], field: `value${i}` }));
  const fields = Object.fromEntries(values.map(({ field, type }) => [field, type]));
  return {
    code,
    values,
    textures: lengths.filter(({ length }) => length === 0).map(({ name }) => name),
    record: new RecordType('Uniforms', { ...EDIT_FIELDS, ...fields }),
    key: JSON.stringify([code, lengths]),
  };
}

/** A compiler's messages. `line` is in the modifier's own code, and `null` for any other place. */
export type Fault = { line: number | null; message: string }[];

export function errorOf(fault: Fault, { code }: Shader): AssetError {
  const lines = code?.split(/\r?\n/) ?? [];
  const texts = fault.map(({ line, message }) =>
    line === null ? message : `Line ${line}: ${message}\n    ${lines[line - 1]?.trim() ?? ''}`,
  );
  const first = fault.find(({ line }) => line !== null);
  const message = `The modifier does not compile, so the scene is drawn without it.\n${texts.join('\n')}`;
  return new AssetError('invalid-shader', first ? `line ${first.line}` : '', message);
}
