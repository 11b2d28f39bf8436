// WGSL for the layouts of docs/layouts.md. glsl.ts mirrors this file.

import { LAYOUT_PLANES, layoutOf, type ShShape, shWords } from '../../splat/layouts.js';
import type { SplatFormat } from '../../splat/types.js';
import { morphWgsl } from './morph.js';
import { lanesOf, NO_SH_READER, plane, shDecoder, shReader } from './wgsl-parts.js';

const DECODE_FIELDS = /* wgsl */ `
fn spDecodeUnorm(word: u32) -> vec3f {
  return vec3f(vec3u(word, word >> 11, word >> 22) & vec3u(2047)) / vec3f(2047, 2047, 1023);
}
fn spDecodeRotation(word: u32) -> vec4f {
  let p = spDecodeUnorm(word) * 2.0 - 1.0;
  let d = dot(p, p);
  return vec4f(p * sqrt(max(0.0, 2.0 - d)), 1.0 - d);
}
fn spDecodeScale(word: u32) -> vec3f {
  let codes = vec3f(vec3u(word, word >> 8, word >> 16) & vec3u(255));
  return min(codes, vec3f(1)) * exp(codes * (21.0 / 255.0) - 12.0);
}
fn spDecodeColor(color: u32, scaleWord: u32) -> vec4f {
  let root = f32(scaleWord >> 24) / 204.0;
  return vec4f(4.0 * spDecodeUnorm(color), root * root);
}`;

const ENCODE_FIELDS = /* wgsl */ `
fn spEncodeUnorm(t: vec3f) -> u32 {
  let codes = vec3u(saturate(t) * vec3f(2047, 2047, 1023) + 0.5);
  return codes.x | (codes.y << 11) | (codes.z << 22);
}
fn spEncodeRotation(rotation: vec4f) -> u32 {
  let q = normalize(select(rotation, -rotation, rotation.w < 0.0));
  return spEncodeUnorm(q.xyz * inverseSqrt(1.0 + q.w) * 0.5 + 0.5);
}
fn spEncodeScale(scale: vec3f, opacity: f32) -> u32 {
  let t = (log(max(scale, vec3f(1e-10))) + 12.0) / 21.0;
  let codes = vec3u(clamp(t * 255.0 + 0.5, vec3f(1), vec3f(255)) * step(vec3f(1e-10), scale));
  return codes.x | (codes.y << 8) | (codes.z << 16) | (u32(min(204.0 * sqrt(max(opacity, 0.0)) + 0.5, 255.0)) << 24);
}`;

/** For each layout: the functions that it needs, and the body of `spDecode`, whose planes are `c`, `a` and `b`. */
const DECODERS: Record<SplatFormat, [functions: string, body: string]> = {
  compact: [
    DECODE_FIELDS,
    /* wgsl */ `return SpSplat(bitcast<vec3f>(a.xyz), spDecodeRotation(a.w), spDecodeScale(b.x), spDecodeColor(c.x, b.x));`,
  ],
  tight: [
    DECODE_FIELDS,
    /* wgsl */ `
    // Y has one bit less than X and Z, and so twice their step.
    let y = ((a.x >> 20) | ((a.y >> 20) << 12)) << 1;
    let fields = bitcast<vec3i>(vec3u(a.x, y, a.y) << vec3u(12)) >> vec3u(12);
    // The word has e + 10, and the step is 2^(e - 19).
    let stepSize = bitcast<f32>(((a.y >> 27) + 127 - 29) << 23);
    return SpSplat(vec3f(fields) * stepSize, spDecodeRotation(a.z), spDecodeScale(a.w), spDecodeColor(c.x, a.w));`,
  ],
  large: [
    '',
    /* wgsl */ `
    let middle = unpack2x16float(b.x);
    let q = vec3f(unpack2x16float(a.w), middle.x);
    let rotation = vec4f(q, sqrt(max(0.0, 1.0 - dot(q, q))));
    let scale = vec3f(middle.y, unpack2x16float(b.y));
    return SpSplat(bitcast<vec3f>(a.xyz), rotation, scale, vec4f(unpack2x16float(c.x), unpack2x16float(c.y)));`,
  ],
};

/** The same for `spEncode`. */
const ENCODERS: typeof DECODERS = {
  compact: [
    ENCODE_FIELDS,
    /* wgsl */ `
    let a = vec4u(bitcast<vec3u>(center), spEncodeRotation(rotation));
    return SpWords(vec2u(spEncodeUnorm(color.rgb / 4.0), 0), a, vec2u(spEncodeScale(scale, color.a), 0));`,
  ],
  tight: [
    ENCODE_FIELDS,
    /* wgsl */ `
    let size = abs(center);
    let exponent = clamp((bitcast<i32>(max(size.x, max(size.y, size.z))) >> 23) - 126, -10, 21);
    let within = center * bitcast<f32>((127 - exponent) << 23);
    let limit = vec3f(1 << 19, 1 << 18, 1 << 19);
    let fields = bitcast<vec3u>(vec3i(clamp(round(within * limit), -limit, limit - 1.0)));
    let low = (fields.x & 0xfffff) | (fields.y << 20);
    let high = (fields.z & 0xfffff) | (((fields.y >> 12) & 127) << 20) | (u32(exponent + 10) << 27);
    let a = vec4u(low, high, spEncodeRotation(rotation), spEncodeScale(scale, color.a));
    return SpWords(vec2u(spEncodeUnorm(color.rgb / 4.0), 0), a, vec2u());`,
  ],
  large: [
    /* wgsl */ `
    fn spEncodeHalves(low: f32, high: f32) -> u32 {
      return pack2x16float(clamp(vec2f(low, high), vec2f(-65504), vec2f(65504)));
    }`,
    /* wgsl */ `
    // Of the four rotations that give this Gaussian, the one with the largest w.
    let r = normalize(rotation);
    var q = r;
    if (abs(r.x) > abs(q.w)) { q = vec4f(r.w, r.z, -r.y, -r.x); }
    if (abs(r.y) > abs(q.w)) { q = vec4f(-r.z, r.w, r.x, -r.y); }
    if (abs(r.z) > abs(q.w)) { q = vec4f(r.y, -r.x, r.w, -r.z); }
    q *= sign(q.w);
    return SpWords(
      vec2u(spEncodeHalves(color.r, color.g), spEncodeHalves(color.b, color.a)),
      vec4u(bitcast<vec3u>(center), spEncodeHalves(q.x, q.y)),
      vec2u(spEncodeHalves(q.z, scale.x), spEncodeHalves(scale.y, scale.z)));`,
  ],
};

/** A layout's planes at bindings 0, 1 and 2, named as `splatColor` or `outColor` is. */
function planes(format: SplatFormat, group: number, access: string, prefix: string): string {
  const { words } = layoutOf(format);
  const named = (name: string): string => prefix + name[0].toUpperCase() + name.slice(1);
  return LAYOUT_PLANES.map((name, binding) => plane({ group, binding, name: named(name) }, words[name], access)).join(
    '',
  );
}

/** `fn spDecode(color: vec2u, transformA: vec4u, transformB: vec2u) -> SpSplat`, from words that you fetched. */
export function decode(format: SplatFormat): string {
  layoutOf(format);
  const [functions, body] = DECODERS[format];
  return /* wgsl */ `
struct SpSplat { center: vec3f, rotation: vec4f, scale: vec3f, color: vec4f }${functions}
fn spDecode(c: vec2u, a: vec4u, b: vec2u) -> SpSplat {
  ${body}
}
`;
}

/** `decode`, and `fn readSplat(index: u32) -> SpSplat` from storage buffers at bindings 0, 1 and 2 of `group`. */
export function read(format: SplatFormat, group = 0): string {
  return /* wgsl */ `${decode(format)}${planes(format, group, 'read', 'splat')}
fn readSplat(i: u32) -> SpSplat {
  return spDecode(vec2u(splatColor[i]), splatTransformA[i], vec2u(${layoutOf(format).words.transformB ? 'splatTransformB[i]' : ''}));
}
`;
}

/** `fn spEncode(center, rotation, scale, color) -> SpWords`. */
export function encode(format: SplatFormat): string {
  layoutOf(format);
  const [functions, body] = ENCODERS[format];
  return /* wgsl */ `
struct SpWords { color: vec2u, transformA: vec4u, transformB: vec2u }${functions}
fn spEncode(center: vec3f, rotation: vec4f, scale: vec3f, color: vec4f) -> SpWords {
  ${body}
}
`;
}

/**
 * `encode`, `fn writeSplat(index, center, rotation, scale, color)` to storage buffers at bindings 0, 1 and 2 of `group`,
 * and `fn writeSplatColor(index, color)`, which writes the colour plane alone.
 */
export function write(format: SplatFormat, group = 1): string {
  const { color, transformB } = layoutOf(format).words;
  return /* wgsl */ `${encode(format)}${planes(format, group, 'read_write', 'out')}
fn writeSplat(i: u32, center: vec3f, rotation: vec4f, scale: vec3f, color: vec4f) {
  let words = spEncode(center, rotation, scale, color);
  outColor[i] = words.color${lanesOf(color)};
  outTransformA[i] = words.transformA;
  ${transformB ? `outTransformB[i] = words.transformB${lanesOf(transformB)};` : ''}
}
fn writeSplatColor(i: u32, color: vec4f) {
  outColor[i] = spEncode(vec3f(), vec4f(0, 0, 0, 1), vec3f(), color).color${lanesOf(color)};
}
`;
}

/** `fn spDecodeSh(words: array<u32, N>, direction: vec3f, degree: i32) -> vec3f`: what to add to the colour. Empty at degree 0. */
export function decodeSh(shape: ShShape): string {
  const { shEncoding: encoding, shDegree } = shape;
  return shWords(shape) > 0 && encoding ? shDecoder({ encoding, shDegree }, shWords(shape)) : '';
}

/** `decodeSh`, and `fn readSh(index: u32, direction: vec3f, degree: i32) -> vec3f` from binding 3 of `group`. */
export function readSh(shape: ShShape, group = 0): string {
  const { shEncoding: encoding, shDegree } = shape;
  const buffer = { group, binding: 3, name: 'splatSh' };
  return shWords(shape) > 0 && encoding ? shReader({ encoding, shDegree }, shWords(shape), buffer) : NO_SH_READER;
}

/** `fn spAxes(rotation, scale) -> mat3x3f`, whose columns are a splat's three half axes at one standard deviation. */
export const axes = /* wgsl */ `
fn spAxes(q: vec4f, scale: vec3f) -> mat3x3f {
  let d = 2.0 * q.xyz;
  return mat3x3f(
    scale.x * vec3f(1.0 - d.y * q.y - d.z * q.z, d.x * q.y + d.z * q.w, d.x * q.z - d.y * q.w),
    scale.y * vec3f(d.x * q.y - d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z + d.x * q.w),
    scale.z * vec3f(d.x * q.z + d.y * q.w, d.y * q.z - d.x * q.w, 1.0 - d.x * q.x - d.y * q.y));
}
`;

/** `axes`, and `fn spProject(splat, toClip: mat4x4f, viewportSize: vec2f, blur: f32) -> SpEllipse`. It needs `decode` or `read`. */
export const project = /* wgsl */ `${axes}
struct SpEllipse { clip: vec4f, major: vec2f, minor: vec2f, fade: f32 }
fn spProject(splat: SpSplat, toClip: mat4x4f, size: vec2f, blur: f32) -> SpEllipse {
  let clip = toClip * vec4f(splat.center, 1);
  // As in 3DGS, the Jacobian is taken no further out than 1.3 times the frustum.
  let ndc = clamp(clip.xy / clip.w, vec2f(-1.3), vec2f(1.3));
  let focal = 0.5 * size / clip.w;
  let rows = transpose(toClip);
  let axes = spAxes(splat.rotation, splat.scale);

  // How far each half axis reaches across and up, in pixels. Their products are the covariance on screen.
  let u = focal.x * (rows[0].xyz - ndc.x * rows[3].xyz) * axes;
  let v = focal.y * (rows[1].xyz - ndc.y * rows[3].xyz) * axes;
  let uu = dot(u, u);
  let uv = dot(u, v);
  let vv = dot(v, v);
  // The covariance's determinant, without and with blur. The usual formula would cancel to noise for a thin splat.
  let normal = cross(u, v);
  let sharp = dot(normal, normal);
  let blurred = sharp + blur * (uu + vv + blur);

  // The covariance's larger eigenvalue, and its direction.
  let skew = 0.5 * (uu - vv);
  let spread = length(vec2f(skew, uv));
  let major = 0.5 * (uu + vv) + blur + spread;
  let along = normalize(select(vec2f(uv, spread - skew + 1e-9), vec2f(spread + skew + 1e-9, uv), skew >= 0.0));
  return SpEllipse(clip, along * sqrt(major), vec2f(-along.y, along.x) * sqrt(blurred / major), sqrt(sharp / blurred));
}
`;

/**
 * `fn spMorphDelta(vertex: u32, which: u32) -> vec3f`: what the morph targets add to attribute `which` of `PackedMorphs`,
 * from a storage buffer. Define `fn spMorphWeight(index: u32) -> f32` beside it.
 */
export function morph(group = 0, binding = 0): string {
  return morphWgsl(group, binding);
}
