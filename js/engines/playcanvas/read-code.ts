// The functions through which PlayCanvas's shaders read a splat, written on ours. The two languages mirror each other.

import { texelWords } from '../../render/gpu/planes.js';
import * as glsl from '../../render/shaders/glsl.js';
import { wordsOfTexels } from '../../render/shaders/sh.js';
import * as wgsl from '../../render/shaders/wgsl.js';
import { shWords } from '../../splat/layouts.js';
import type { Splats } from '../../splat/types.js';

/**
 * PlayCanvas fetches SH coefficients with `readSHData`, and sums them with the `evalSH` of its chunk `gsplatEvalSHVS`.
 * Our reader does both, and also restores the colour that the compact word cut off. So this replaces that chunk, and
 * the read code has an `evalSH` of its own.
 */
export const EVAL_SH_CHUNK = { glsl: '#define SH_COEFFS 1\n', wgsl: 'const SH_COEFFS: i32 = 1;\n' };

/** PlayCanvas takes colours as sRGB. These expressions of `c` are valid in both languages. */
const TO_SRGB = {
  srgb: 'c',
  linear: 'mix(c * 12.92, 1.055 * pow(max(c, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055, step(vec3(0.0031308), c))',
};

export function readGlsl(splats: Splats): string {
  const sh = `${glsl.readSh(splats)}
void readSHData(out vec3 sh[SH_COEFFS], out float scale) { sh[0] = vec3(0); scale = 1.0; }
vec3 evalSH(vec3 sh[SH_COEFFS], vec3 direction) {
  vec3 base = spFetch().color.rgb;
  return spToSrgb(base + readSh(splat.index, direction, ${splats.shDegree})) - spToSrgb(base);
}`;
  return `${glsl.decode(splats.format)}
SpSplat spFetch() { return spDecode(loadSpColor().xy, loadSpTransformA(), loadSpTransformB().xy); }
vec3 spToSrgb(vec3 c) { return ${TO_SRGB[splats.colorSpace]}; }
vec3 getCenter() { return spFetch().center; }
vec4 getRotation() { return spFetch().rotation.wxyz; }
vec3 getScale() { return spFetch().scale; }
vec4 getColor() { vec4 color = spFetch().color; return vec4(spToSrgb(color.rgb), color.a); }
${splats.sh ? sh : ''}
`;
}

/** Our WGSL reader of SH takes a storage buffer, where PlayCanvas has textures. */
function shWgsl(splats: Splats): string {
  const words = shWords(splats);
  const texels = words / texelWords(words);
  const fetches = Array.from({ length: texels }, (_, k) => `let t${k} = spShAt(splat.index * ${texels}u + ${k}u);`);
  return `${wgsl.decodeSh(splats)}
var splatSh: texture_2d<u32>;
fn spShAt(i: u32) -> vec4u {
  let width = textureDimensions(splatSh).x;
  return textureLoad(splatSh, vec2u(i % width, i / width), 0);
}
fn readSHData(sh: ptr<function, array<half3, SH_COEFFS>>, scale: ptr<function, f32>) { *scale = 1.0; }
fn evalSH(sh: ptr<function, array<half3, SH_COEFFS>>, direction: vec3f) -> half3 {
  let base = spFetch().color.rgb;
  ${fetches.join(' ')}
  let sum = spDecodeSh(array<u32, ${words}>(${wordsOfTexels(words, '.x')}), direction, ${splats.shDegree});
  return half3(spToSrgb(base + sum) - spToSrgb(base));
}`;
}

export function readWgsl(splats: Splats): string {
  return `${wgsl.decode(splats.format)}
fn spFetch() -> SpSplat { return spDecode(loadSpColor().xy, loadSpTransformA(), loadSpTransformB().xy); }
fn spToSrgb(c: vec3f) -> vec3f { return ${TO_SRGB[splats.colorSpace]}; }
fn getCenter() -> vec3f { return spFetch().center; }
fn getRotation() -> vec4f { return spFetch().rotation.wxyz; }
fn getScale() -> vec3f { return spFetch().scale; }
fn getColor() -> vec4f { let color = spFetch().color; return vec4f(spToSrgb(color.rgb), color.a); }
${splats.sh ? shWgsl(splats) : ''}
`;
}
