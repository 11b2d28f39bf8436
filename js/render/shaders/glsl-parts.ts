// GLSL that both the public code and the renderer's own programs are made of. wgsl-parts.ts mirrors this file.
import { texelWords } from '../gpu/planes.js';
import { type Dialect, type ShCode, sumOfBands, wordsOfTexels } from './sh.js';

const GLSL: Dialect = {
  vec3: 'vec3',
  float: (name, value) => `float ${name} = ${value};`,
  word: (name, value) => `uint ${name} = ${value};`,
  toFloat: (word) => `float(${word})`,
  signedField: (word, shift, bits) => `float(int(${word} << ${32 - shift - bits}) >> ${32 - bits})`,
  fromBits: (word) => `uintBitsToFloat(${word})`,
  halves: (word) => `unpackHalf2x16(${word})`,
};

/** A sampler, and `uvec4 <name>At(uint texel)`. */
export const plane = (name: string): string => /* glsl */ `
uniform highp usampler2D ${name};
uvec4 ${name}At(uint texel) {
  // The width is a power of two, so its logarithm is the exponent of its float, and no integer division is needed.
  uint width = uint(textureSize(${name}, 0).x);
  uint log2Width = (floatBitsToUint(float(width)) >> 23) - 127u;
  return texelFetch(${name}, ivec2(texel & (width - 1u), texel >> log2Width), 0);
}
`;

export const shDecoder = (code: ShCode, words: number): string => /* glsl */ `
vec3 spDecodeSh(uint w[${words}], vec3 direction, int degree) {
  vec3 sum = vec3(0);
  ${sumOfBands(GLSL, code)}
}
`;

/** `shDecoder`, and `readSh` from the sampler of this name. */
export function shReader(code: ShCode, words: number, sampler: string): string {
  const texels = words / texelWords(words);
  const fetches = Array.from({ length: texels }, (_, k) => `uvec4 t${k} = ${sampler}At(i * ${texels}u + ${k}u);`);
  const stores = wordsOfTexels(words, '.x').map((word, k) => `w[${k}] = ${word};`);
  return /* glsl */ `${shDecoder(code, words)}${plane(sampler)}
vec3 readSh(uint i, vec3 direction, int degree) {
  ${fetches.join(' ')}
  // Some Mali drivers reject an array constructor, because it has no precision.
  uint w[${words}];
  ${stores.join(' ')}
  return spDecodeSh(w, direction, degree);
}
`;
}

export const NO_SH_READER = 'vec3 readSh(uint i, vec3 direction, int degree) { return vec3(0); }\n';
