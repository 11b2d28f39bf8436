// The renderer's own shaders. ../webgpu/programs.ts mirrors this file.
import type { SplatFormat } from '../../splat/types.js';
import type { Shape } from '../backend.js';
import { QUADS_AN_INSTANCE, SMALL_SPLAT, TRIANGLE_REACH } from '../quads.js';
import { axes, project, read, readSh, write } from '../shaders/glsl.js';
import { planeReader } from '../shaders/glsl-plane.js';
import type { Sources } from './link.js';

/** Every program takes its uniforms as `uniform vec4 u[]`. This names the elements. */
const uniforms = (...names: string[]): string =>
  `uniform vec4 u[${names.length}];\n${names.map((name, i) => `#define ${name} u[${i}]\n`).join('')}`;

const COPY_UNIFORMS = uniforms('ROW_X', 'ROW_Y', 'ROW_Z', 'TURN', 'EYE', 'FACTOR', 'CLIP_MIN', 'CLIP_MAX', 'MODE');

export const COPY_VERTICES = 18;

/**
 * One instance copies one run. Its slots are three rectangles of the target: the rest of a row, whole rows, and the
 * start of a row. `MODE` is: colour only; the target's width; its height. `CLIP_MIN.w` is the placement's even scale, or
 * negative if it has none; `CLIP_MAX.w` is the SH degree to draw.
 *
 * An uneven placement shears a splat. Jacobi rotations then turn the rows of its axes until they are at right angles:
 * their product is the new rotation, and the rows' lengths are the new scale. Working on the axes and not on the
 * covariance keeps the thin side of a needle, and a flat splat needs no case of its own.
 */
export const copyProgram = (source: Shape, target: SplatFormat): Sources => [
  `${COPY_UNIFORMS}
layout(location = 0) in uvec4 run;
flat out uvec2 copy;
void main() {
  uint width = uint(MODE.y), end = run.y + run.z;
  uint headEnd = min(end, (run.y + width - 1u) / width * width), tail = max(headEnd, end / width * width);
  int part = gl_VertexID / 6, corner = gl_VertexID % 6;
  uvec2 span = part == 0 ? uvec2(run.y, headEnd) : part == 1 ? uvec2(headEnd, tail) : uvec2(tail, end);
  uint count = span.y - span.x;
  uvec2 size = uvec2(min(count, width), max(count / width, 1u));
  uvec2 at = uvec2(span.x % width, span.x / width) + size * uvec2(corner & 1, corner >= 2 && corner <= 4);
  gl_Position = vec4(vec2(at) / MODE.yz * 2.0 - 1.0, 0, 1);
  copy = uvec2(run.x - run.y, run.w);
}`,
  `${COPY_UNIFORMS}${read(source.format)}${readSh(source)}${write(target)}${axes}
flat in uvec2 copy;
vec4 times(vec4 a, vec4 b) {
  return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}
void untangle(inout vec3 a, inout vec3 b, vec3 axis, inout vec4 q) {
  float gap = dot(a, a) - dot(b, b), twice = 2.0 * dot(a, b);
  float t = (gap < 0.0 ? -twice : twice) / (abs(gap) + length(vec2(gap, twice)) + 1e-18), c = inversesqrt(1.0 + t * t);
  vec3 turned = c * (a + t * b);
  b = c * (b - t * a);
  a = turned;
  q = times(q, normalize(vec4(axis * c * t, 1.0 + c)));
}
void main() {
  uint index = uint(gl_FragCoord.y) * uint(MODE.y) + uint(gl_FragCoord.x) + copy.x;
  SpSplat splat = readSplat(index);
  vec3 direction = splat.center * EYE.w - EYE.xyz;
  splat.color.rgb += readSh(index, direction / max(length(direction), 1e-18), int(CLIP_MAX.w));
  splat.color = max(splat.color, 0.0) * FACTOR * vec4(vec3(uvec3(copy.y, copy.y >> 10, copy.y >> 20) & 1023u) / 255.0, 1);
  if (any(lessThan(splat.center, CLIP_MIN.xyz)) || any(greaterThan(splat.center, CLIP_MAX.xyz))) splat.color.a = 0.0;
  mat3x4 rows = mat3x4(ROW_X, ROW_Y, ROW_Z);
  if (CLIP_MIN.w >= 0.0 || MODE.x > 0.0) {
    splat.rotation = times(TURN, splat.rotation);
    splat.scale *= CLIP_MIN.w;
  } else {
    mat3 m = transpose(spAxes(splat.rotation, splat.scale)) * mat3(rows);
    float size = length(m[0]) + length(m[1]) + length(m[2]) + 1e-18;
    vec3 x = m[0] / size, y = m[1] / size, z = m[2] / size;
    splat.rotation = vec4(0, 0, 0, 1);
    for (int sweep = 0; sweep < 5; sweep++) {
      untangle(x, y, vec3(0, 0, 1), splat.rotation);
      untangle(y, z, vec3(1, 0, 0), splat.rotation);
      untangle(z, x, vec3(0, 1, 0), splat.rotation);
    }
    splat.scale = size * vec3(length(x), length(y), length(z));
  }
  writeSplat(vec4(splat.center, 1) * rows, splat.rotation, splat.scale, splat.color);
}`,
];

const VIEW_UNIFORMS = uniforms('CLIP_0', 'CLIP_1', 'CLIP_2', 'CLIP_3', 'SCREEN', 'LIMITS');

/**
 * `SCREEN` is: width, height, blur, least size. `LIMITS` is: alpha cut-off, linear target, lowest depth.
 *
 * A small splat's cost grows with each word that its vertices hand on, so those are four: the offset in standard
 * deviations, and the colour as halves.
 */
export const drawProgram = (format: SplatFormat): Sources => [
  `${VIEW_UNIFORMS}${read(format)}${project}${planeReader('splatOrder')}
uniform highp uint count;
out mediump vec2 offset;
flat out uvec2 halves;
void main() {
  gl_Position = vec4(0, 0, 2, 1);
  uint index = uint(gl_InstanceID * ${QUADS_AN_INSTANCE} + (gl_VertexID >> 2));
  if (index >= count) return;
  uint entry = splatOrderAt(index).x;
  SpSplat splat = readSplat(entry & 0x3fffffffu);
  SpEllipse e = spProject(splat, mat4(CLIP_0, CLIP_1, CLIP_2, CLIP_3), SCREEN.xy, SCREEN.z);
  float alpha = splat.color.a * (entry >> 31 == 1u ? e.fade : 1.0);
  bool inRange = e.clip.w > 0.0 && e.clip.z >= (LIMITS.z - 1e-6) * e.clip.w && e.clip.z <= 1.000001 * e.clip.w;
  if (!(inRange && alpha > LIMITS.x && 36.0 * (dot(e.major, e.major) - SCREEN.z) >= SCREEN.w * SCREEN.w - 1e-3)) return;
  float reach = min(9.0, 2.0 * log(alpha / LIMITS.x));
  vec2 corner = vec2((gl_VertexID & 1) * 2 - 1, (gl_VertexID & 2) - 1);
  if (reach * length(e.major) * length(e.minor) < ${SMALL_SPLAT}) {
    vec2 down = -min(sqrt(reach), ${TRIANGLE_REACH}) * normalize(vec2(e.major.y, e.minor.y) + 1e-9);
    corner = corner.x > 0.0 ? 2.0 * down : corner.y * 1.7320508 * vec2(-down.y, down.x) - down;
  } else corner *= sqrt(reach);
  vec3 ndc = e.clip.xyz / e.clip.w;
  gl_Position = vec4(ndc.xy + (corner.x * e.major + corner.y * e.minor) * 2.0 / SCREEN.xy, clamp(ndc.z, LIMITS.z, 1.0), 1);
  offset = corner;
  vec3 c = max(splat.color.rgb, 0.0);
  float linear = float(entry >> 30 & 1u);
  if (linear < LIMITS.y) c = mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), step(0.04045, c));
  if (linear > LIMITS.y) c = mix(c * 12.92, 1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
  c = min(c, 65504.0);
  halves = uvec2(packHalf2x16(c.rg), packHalf2x16(vec2(c.b, alpha)));
}`,
  `${VIEW_UNIFORMS}
in mediump vec2 offset;
flat in uvec2 halves;
out mediump vec4 result;
void main() {
  mediump vec4 color = vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
  mediump float r2 = dot(offset, offset), alpha = color.a * exp2(-0.72134752 * r2);
  if (r2 > 9.0 || alpha < LIMITS.x) discard;
  result = vec4(color.rgb, 1) * min(1.0, alpha);
}`,
];

/**
 * One point for each slot, drawn only if the ray meets its splat. Slots that share a cell are rarely both met; the
 * depth test then keeps the nearer. `RANGE` is: near, far, the target's width and height. A splat is met where it is
 * densest along the ray, and counts as at least a thousandth as thick as it is long.
 */
export const pickProgram = (format: SplatFormat): Sources => [
  `${uniforms('ORIGIN', 'DIRECTION', 'RANGE')}${read(format)}${axes}
flat out uvec4 hit;
void main() {
  SpSplat splat = readSplat(uint(gl_VertexID));
  float along = dot(splat.center - ORIGIN.xyz, DIRECTION.xyz), blur = ORIGIN.w + DIRECTION.w * along;
  vec3 sigma = sqrt(splat.scale * splat.scale + blur * blur);
  float longest = max(max(sigma.x, sigma.y), max(sigma.z, 1e-12));
  sigma = max(sigma / longest, 1e-3);
  mat3 turn = spAxes(splat.rotation, 1.0 / sigma);
  vec3 from = (ORIGIN.xyz + along * DIRECTION.xyz - splat.center) * turn / longest, to = DIRECTION.xyz * turn;
  float back = dot(from, to) / dot(to, to), range = along - back * longest;
  from -= back * to;
  float r2 = dot(from, from), alpha = min(1.0, splat.color.a * exp(-0.5 * r2));
  bool met = r2 <= 9.0 && alpha >= 1.0 / 255.0 && range >= RANGE.x && range <= RANGE.y;
  int cell = gl_VertexID % 16381, width = int(RANGE.z);
  float depth = log2(max(range - RANGE.x, 1e-9)) / 64.0;
  gl_Position = met ? vec4((vec2(cell % width, cell / width) + 0.5) / RANGE.zw * 2.0 - 1.0, depth * 0.5 + 0.5, 1) : vec4(4, 4, 4, 1);
  gl_PointSize = 1.0;
  hit = uvec4(gl_VertexID, floatBitsToUint(vec2(range, alpha)), 0);
}`,
  `flat in uvec4 hit;
out uvec4 result;
void main() { result = hit; }`,
];
