// One schema for the data that TypeScript passes to a shader. It generates the packer, and the GLSL and WGSL that
// unpack. On the GPU a record is a row of four-word texels, whether in uniforms, a plane or vertex attributes.

const TYPES = {
  uint: { words: 1, wgsl: 'u32' },
  float: { words: 1, wgsl: 'f32' },
  vec2: { words: 2, wgsl: 'vec2f' },
  vec3: { words: 3, wgsl: 'vec3f' },
  vec4: { words: 4, wgsl: 'vec4f' },
  mat3x4: { words: 12, wgsl: 'mat3x4f' },
  mat4: { words: 16, wgsl: 'mat4x4f' },
};

/** Each field's type, as GLSL names it. */
export type Fields = Record<string, keyof typeof TYPES>;

export const wgslTypeOf = (type: Fields[string]): string => TYPES[type].wgsl;

export type Values<F extends Fields> = {
  [Name in keyof F]: F[Name] extends 'uint' | 'float' ? number : ArrayLike<number>;
};

interface Field {
  name: string;
  type: keyof typeof TYPES;
  /** Its first word. */
  at: number;
  words: number;
}

/** The expression for a record's texel. */
type Texel = (index: number) => string;

/** The same memory as integers and as floats. */
export class Words {
  readonly uints: Uint32Array<ArrayBuffer>;
  readonly floats: Float32Array;

  constructor(length: number) {
    this.uints = new Uint32Array(length);
    this.floats = new Float32Array(this.uints.buffer);
  }
}

/** The unsigned vectors that a field lies in: one for each column of a matrix. */
function vectorsOf({ at, words }: Field, texel: Texel): string[] {
  const lanes = 'xyzw'.slice(at % 4, (at % 4) + words);
  return Array.from({ length: Math.ceil(words / 4) }, (_, i) => `${texel(Math.floor(at / 4) + i)}.${lanes}`);
}

export class RecordType<F extends Fields> {
  readonly name: string;
  readonly texels: number;
  readonly words: number;
  readonly #fields: Field[] = [];

  constructor(name: string, fields: F) {
    let at = 0;
    for (const [field, type] of Object.entries(fields)) {
      const { words } = TYPES[type];
      // No vector lies across two texels.
      if ((at % 4) + Math.min(words, 4) > 4) at = Math.ceil(at / 4) * 4;
      this.#fields.push({ name: field, type, at, words });
      at += words;
    }
    this.name = name;
    this.texels = Math.ceil(at / 4);
    this.words = 4 * this.texels;
  }

  /** The word that a field starts at. */
  offsetOf(name: keyof F): number {
    return (this.#fields.find((field) => field.name === name) as Field).at;
  }

  /** Writes record number `index` of `into`. */
  write({ uints, floats }: Words, index: number, values: Values<F>): void {
    const start = index * this.words;
    for (const { name, type, at } of this.#fields) {
      const value: number | ArrayLike<number> = values[name];
      if (typeof value !== 'number') floats.set(value, start + at);
      else if (type === 'uint') uints[start + at] = value;
      else floats[start + at] = value;
    }
  }

  pack(values: Values<F>): Uint32Array<ArrayBuffer> {
    const words = new Words(this.words);
    this.write(words, 0, values);
    return words.uints;
  }

  get glslStruct(): string {
    return `struct ${this.name} { ${this.#fields.map(({ name, type }) => `${type} ${name};`).join(' ')} };\n`;
  }

  get wgslStruct(): string {
    return `struct ${this.name} { ${this.#fields.map(({ name, type }) => `${name}: ${TYPES[type].wgsl}`).join(', ')} }\n`;
  }

  /** An expression that makes the structure from its texels. */
  glslFrom(texel: Texel): string {
    const values = this.#fields.map((field) => {
      const vectors = vectorsOf(field, texel);
      if (field.type === 'uint') return vectors[0];
      return `${field.type}(${vectors.map((vector) => `uintBitsToFloat(${vector})`)})`;
    });
    return `${this.name}(${values})`;
  }

  wgslFrom(texel: Texel): string {
    const values = this.#fields.map((field) => {
      const vectors = vectorsOf(field, texel);
      const { wgsl } = TYPES[field.type];
      if (field.type === 'uint') return vectors[0];
      return `${wgsl}(${vectors.map((vector) => `bitcast<${field.words > 4 ? 'vec4f' : wgsl}>(${vector})`)})`;
    });
    return `${this.name}(${values})`;
  }
}
