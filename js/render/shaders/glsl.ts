// GLSL ES 3.00 for the layouts of docs/layouts.md. wgsl.ts mirrors this file. The code needs highp floats and ints.
import { layoutOf, type ShShape, shWords } from '../../splat/layouts.js';
import type { SplatFormat } from '../../splat/types.js';
import { NO_SH_READER, plane, shDecoder, shReader } from './glsl-parts.js';
import { MORPH_GLSL } from './morph.js';

const DECODE_FIELDS = /* glsl */ `
vec3 spDecodeUnorm(uint word) {
  return vec3(uvec3(word, word >> 11, word >> 22) & 2047u) / vec3(2047, 2047, 1023);
}
vec4 spDecodeRotation(uint word) {
  vec3 p = spDecodeUnorm(word) * 2.0 - 1.0;
  float d = dot(p, p);
  return vec4(p * sqrt(max(0.0, 2.0 - d)), 1.0 - d);
}
vec3 spDecodeScale(uint word) {
  vec3 codes = vec3(uvec3(word, word >> 8, word >> 16) & 255u);
  return min(codes, 1.0) * exp(codes * (21.0 / 255.0) - 12.0);
}
vec4 spDecodeColor(uint color, uint scaleWord) {
  float root = float(scaleWord >> 24) / 204.0;
  return vec4(4.0 * spDecodeUnorm(color), root * root);
}`;

const ENCODE_FIELDS = /* glsl */ `
uint spEncodeUnorm(vec3 t) {
  uvec3 codes = uvec3(clamp(t, 0.0, 1.0) * vec3(2047, 2047, 1023) + 0.5);
  return codes.x | codes.y << 11 | codes.z << 22;
}
uint spEncodeRotation(vec4 q) {
  q = normalize(q.w < 0.0 ? -q : q);
  return spEncodeUnorm(q.xyz * inversesqrt(1.0 + q.w) * 0.5 + 0.5);
}
uint spEncodeScale(vec3 scale, float opacity) {
  vec3 t = (log(max(scale, 1e-10)) + 12.0) / 21.0;
  uvec3 codes = uvec3(clamp(t * 255.0 + 0.5, 1.0, 255.0) * step(1e-10, scale));
  return codes.x | codes.y << 8 | codes.z << 16 | uint(min(204.0 * sqrt(max(opacity, 0.0)) + 0.5, 255.0)) << 24;
}`;

/** For each layout: the functions that it needs, and the body of `spDecode`, whose planes are `c`, `a` and `b`. */
const DECODERS: Record<SplatFormat, [functions: string, body: string]> = {
  compact: [
    DECODE_FIELDS,
    /* glsl */ `return SpSplat(uintBitsToFloat(a.xyz), spDecodeRotation(a.w), spDecodeScale(b.x), spDecodeColor(c.x, b.x));`,
  ],
  tight: [
    DECODE_FIELDS,
    /* glsl */ `
    // Y has one bit less than X and Z, and so twice their step.
    uint y = ((a.x >> 20) | ((a.y >> 20) << 12)) << 1;
    ivec3 fields = ivec3(uvec3(a.x, y, a.y) << 12) >> 12;
    // The word has e + 10, and the step is 2^(e - 19).
    float stepSize = uintBitsToFloat(((a.y >> 27) + 127u - 29u) << 23);
    return SpSplat(vec3(fields) * stepSize, spDecodeRotation(a.z), spDecodeScale(a.w), spDecodeColor(c.x, a.w));`,
  ],
  large: [
    '',
    /* glsl */ `
    vec2 middle = unpackHalf2x16(b.x);
    vec3 q = vec3(unpackHalf2x16(a.w), middle.x);
    vec4 rotation = vec4(q, sqrt(max(0.0, 1.0 - dot(q, q))));
    vec3 scale = vec3(middle.y, unpackHalf2x16(b.y));
    return SpSplat(uintBitsToFloat(a.xyz), rotation, scale, vec4(unpackHalf2x16(c.x), unpackHalf2x16(c.y)));`,
  ],
};

/** The same for `spEncode`. */
const ENCODERS: typeof DECODERS = {
  compact: [
    ENCODE_FIELDS,
    /* glsl */ `
    c.x = spEncodeUnorm(color.rgb / 4.0);
    a = uvec4(floatBitsToUint(center), spEncodeRotation(rotation));
    b.x = spEncodeScale(scale, color.a);`,
  ],
  tight: [
    ENCODE_FIELDS,
    /* glsl */ `
    vec3 size = abs(center);
    int exponent = clamp((floatBitsToInt(max(size.x, max(size.y, size.z))) >> 23) - 126, -10, 21);
    vec3 within = center * intBitsToFloat((127 - exponent) << 23);
    vec3 limit = vec3(1 << 19, 1 << 18, 1 << 19);
    uvec3 fields = uvec3(ivec3(clamp(round(within * limit), -limit, limit - 1.0)));
    c.x = spEncodeUnorm(color.rgb / 4.0);
    a.x = (fields.x & 0xfffffu) | (fields.y << 20);
    a.y = (fields.z & 0xfffffu) | (((fields.y >> 12) & 127u) << 20) | (uint(exponent + 10) << 27);
    a.zw = uvec2(spEncodeRotation(rotation), spEncodeScale(scale, color.a));`,
  ],
  large: [
    /* glsl */ `
    uint spEncodeHalves(float low, float high) {
      return packHalf2x16(clamp(vec2(low, high), -65504.0, 65504.0));
    }`,
    /* glsl */ `
    // Of the four rotations that give this Gaussian, the one with the largest w.
    vec4 r = normalize(rotation);
    vec4 q = r;
    if (abs(r.x) > abs(q.w)) q = vec4(r.w, r.z, -r.y, -r.x);
    if (abs(r.y) > abs(q.w)) q = vec4(-r.z, r.w, r.x, -r.y);
    if (abs(r.z) > abs(q.w)) q = vec4(r.y, -r.x, r.w, -r.z);
    q *= sign(q.w);
    c = uvec2(spEncodeHalves(color.r, color.g), spEncodeHalves(color.b, color.a));
    a = uvec4(floatBitsToUint(center), spEncodeHalves(q.x, q.y));
    b = uvec2(spEncodeHalves(q.z, scale.x), spEncodeHalves(scale.y, scale.z));`,
  ],
};

/** `SpSplat spDecode(uvec2 color, uvec4 transformA, uvec2 transformB)`, from words that you fetched. */
export function decode(format: SplatFormat): string {
  layoutOf(format);
  const [functions, body] = DECODERS[format];
  return /* glsl */ `
struct SpSplat { vec3 center; vec4 rotation; vec3 scale; vec4 color; };${functions}
SpSplat spDecode(uvec2 c, uvec4 a, uvec2 b) {
  ${body}
}
`;
}

/** `decode`, and `SpSplat readSplat(uint index)` from the samplers `splatColor`, `splatTransformA` and `splatTransformB`. */
export function read(format: SplatFormat): string {
  const hasB = layoutOf(format).words.transformB > 0;
  return /* glsl */ `${decode(format)}${plane('splatColor')}${plane('splatTransformA')}${hasB ? plane('splatTransformB') : ''}
SpSplat readSplat(uint i) {
  return spDecode(splatColorAt(i).xy, splatTransformAAt(i), ${hasB ? 'splatTransformBAt(i).xy' : 'uvec2(0)'});
}
`;
}

/** `void spEncode(center, rotation, scale, color, out uvec2 color, out uvec4 transformA, out uvec2 transformB)`. */
export function encode(format: SplatFormat): string {
  layoutOf(format);
  const [functions, body] = ENCODERS[format];
  return /* glsl */ `${functions}
void spEncode(vec3 center, vec4 rotation, vec3 scale, vec4 color, out uvec2 c, out uvec4 a, out uvec2 b) {
  c = b = uvec2(0);
  ${body}
}
`;
}

/** `encode`, and `void writeSplat(center, rotation, scale, color)` for a fragment shader whose targets are the planes. */
export function write(format: SplatFormat): string {
  return /* glsl */ `${encode(format)}
layout(location = 0) out uvec2 outColor;
layout(location = 1) out uvec4 outTransformA;
${layoutOf(format).words.transformB ? 'layout(location = 2) out ' : ''}uvec2 outTransformB;
void writeSplat(vec3 center, vec4 rotation, vec3 scale, vec4 color) {
  spEncode(center, rotation, scale, color, outColor, outTransformA, outTransformB);
}
`;
}

/** `vec3 spDecodeSh(uint words[N], vec3 direction, int degree)`: what to add to the colour. Empty at degree 0. */
export function decodeSh(shape: ShShape): string {
  const { shEncoding: encoding, shDegree } = shape;
  return shWords(shape) > 0 && encoding ? shDecoder({ encoding, shDegree }, shWords(shape)) : '';
}

/** `decodeSh`, and `vec3 readSh(uint index, vec3 direction, int degree)` from the sampler `splatSh`. */
export function readSh(shape: ShShape): string {
  const { shEncoding: encoding, shDegree } = shape;
  return shWords(shape) > 0 && encoding ? shReader({ encoding, shDegree }, shWords(shape), 'splatSh') : NO_SH_READER;
}

/** `mat3 spAxes(rotation, scale)`, whose columns are a splat's three half axes at one standard deviation. */
export const axes = /* glsl */ `
mat3 spAxes(vec4 q, vec3 scale) {
  vec3 d = 2.0 * q.xyz;
  return mat3(
    scale.x * vec3(1.0 - d.y * q.y - d.z * q.z, d.x * q.y + d.z * q.w, d.x * q.z - d.y * q.w),
    scale.y * vec3(d.x * q.y - d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z + d.x * q.w),
    scale.z * vec3(d.x * q.z + d.y * q.w, d.y * q.z - d.x * q.w, 1.0 - d.x * q.x - d.y * q.y));
}
`;

/** `axes`, and `SpEllipse spProject(splat, mat4 toClip, vec2 viewportSize, float blur)`. It follows `decode` or `read`. */
export const project = /* glsl */ `${axes}
struct SpEllipse { vec4 clip; vec2 major; vec2 minor; float fade; };
SpEllipse spProject(SpSplat splat, mat4 toClip, vec2 size, float blur) {
  vec4 clip = toClip * vec4(splat.center, 1);
  // As in 3DGS, the Jacobian is taken no further out than 1.3 times the frustum.
  vec2 ndc = clamp(clip.xy / clip.w, -1.3, 1.3);
  vec2 focal = 0.5 * size / clip.w;
  mat4 rows = transpose(toClip);
  mat3 axes = spAxes(splat.rotation, splat.scale);

  // How far each half axis reaches across and up, in pixels. Their products are the covariance on screen.
  vec3 u = focal.x * (rows[0].xyz - ndc.x * rows[3].xyz) * axes;
  vec3 v = focal.y * (rows[1].xyz - ndc.y * rows[3].xyz) * axes;
  float uu = dot(u, u), uv = dot(u, v), vv = dot(v, v);
  // The covariance's determinant, without and with blur. The usual formula would cancel to noise for a thin splat.
  vec3 normal = cross(u, v);
  float sharp = dot(normal, normal);
  float blurred = sharp + blur * (uu + vv + blur);

  // The covariance's larger eigenvalue, and its direction.
  float skew = 0.5 * (uu - vv);
  float spread = length(vec2(skew, uv));
  float major = 0.5 * (uu + vv) + blur + spread;
  vec2 along = normalize(skew >= 0.0 ? vec2(spread + skew + 1e-9, uv) : vec2(uv, spread - skew + 1e-9));
  return SpEllipse(clip, along * sqrt(major), vec2(-along.y, along.x) * sqrt(blurred / major), sqrt(sharp / blurred));
}
`;

/**
 * `vec3 spMorphDelta(int vertex, int which)`: what the morph targets add to attribute `which` of `PackedMorphs`, from the
 * texture `spMorphs`. Define `float spMorphWeight(int target)` after it.
 */
export const morph: string = MORPH_GLSL;
