// WGSL that both the public code and the renderer's own programs are made of. glsl-parts.ts mirrors this file.
import { texelWords } from '../gpu/planes.js';
import { type Dialect, type ShCode, sumOfBands, wordsOfTexels } from './sh.js';

const WGSL: Dialect = {
  vec3: 'vec3f',
  float: (name, value) => `let ${name} = ${value};`,
  word: (name, value) => `let ${name} = ${value};`,
  toFloat: (word) => `f32(${word})`,
  signedField: (word, shift, bits) => `f32(i32(${word} << ${32 - shift - bits}) >> ${32 - bits})`,
  fromBits: (word) => `bitcast<f32>(${word})`,
  halves: (word) => `unpack2x16float(${word})`,
};

const TEXEL_TYPES = { 1: 'u32', 2: 'vec2u', 4: 'vec4u' };

export interface Binding {
  group: number;
  binding: number;
  name: string;
}

/** A storage buffer of texels. Nothing for a plane without words. */
export function plane({ group, binding, name }: Binding, words: number, access = 'read'): string {
  if (words === 0) return '';
  return `\n@group(${group}) @binding(${binding}) var<storage, ${access}> ${name}: array<${TEXEL_TYPES[texelWords(words)]}>;`;
}

/** The swizzle that extracts a plane's texel from the two words that `spEncode` returns. */
export const lanesOf = (words: number): string => (words === 1 ? '.x' : '');

export const shDecoder = (code: ShCode, words: number): string => /* wgsl */ `
fn spDecodeSh(w: array<u32, ${words}>, direction: vec3f, degree: i32) -> vec3f {
  var sum = vec3f();
  ${sumOfBands(WGSL, code)}
}
`;

/** `shDecoder`, and `readSh` from this buffer. */
export function shReader(code: ShCode, words: number, buffer: Binding): string {
  const texels = words / texelWords(words);
  const fetches = Array.from({ length: texels }, (_, k) => `let t${k} = ${buffer.name}[i * ${texels} + ${k}];`);
  return /* wgsl */ `${shDecoder(code, words)}${plane(buffer, words)}
fn readSh(i: u32, direction: vec3f, degree: i32) -> vec3f {
  ${fetches.join(' ')}
  return spDecodeSh(array(${wordsOfTexels(words, '')}), direction, degree);
}
`;
}

export const NO_SH_READER = 'fn readSh(i: u32, direction: vec3f, degree: i32) -> vec3f { return vec3f(); }\n';
