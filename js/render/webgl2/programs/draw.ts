import type { SplatFormat } from '../../../splat/types.js';
import { QUADS_AN_INSTANCE, SMALL_SPLAT, TRIANGLE_REACH } from '../../draw/quads.js';
import { VIEW_UNIFORMS } from '../../draw/uniforms.js';
import type { Fields, RecordType } from '../../gpu/record.js';
import { project } from '../../shaders/glsl.js';
import { plane } from '../../shaders/glsl-parts.js';
import type { Sources } from './placed.js';
import { placed, uniformsOf } from './placed.js';

type Uniforms = RecordType<Fields>;

/** `convert(c, fromLinear, toLinear)`: a colour, between linear and sRGB. */
export const CONVERT = /* glsl */ `
vec3 convert(vec3 c, bool fromLinear, bool toLinear) {
  if (fromLinear == toLinear) return c;
  if (toLinear) return mix(c / 12.92, pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, c));
  return mix(c * 12.92, 1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
}`;

/** For effects.ts: `slot` is an expression of `index`, and `ending` can change what `main` has made. */
export const drawVertex = (format: SplatFormat, record: Uniforms, slot: string, ending = ''): string => /* glsl */ `
${placed(format, record)}${project}${plane('splatOrder')}

// A small splat's cost grows with each word that its vertices output, so there are only four: the offset in standard
// deviations, and the colour as halves.
out mediump vec2 offset;
flat out uvec2 halves;

bool isDrawn(SpEllipse e, float alpha, float blur, Uniforms u) {
  bool inRange = e.clip.w > 0.0 && e.clip.z >= (u.lowestDepth - 1e-6) * e.clip.w && e.clip.z <= 1.000001 * e.clip.w;
  // Six standard deviations, before blur.
  float squaredDiameter = 36.0 * (dot(e.major, e.major) - blur);
  return inRange && alpha > u.alphaCutoff && squaredDiameter >= u.minSize * u.minSize - 1e-3;
}

// In standard deviations. The splat ends at the root of squaredReach.
vec2 cornerOf(SpEllipse e, float squaredReach) {
  vec2 corner = vec2((gl_VertexID & 1) * 2 - 1, (gl_VertexID & 2) - 1);
  if (squaredReach * length(e.major) * length(e.minor) >= ${SMALL_SPLAT}) return corner * sqrt(squaredReach);
  // A triangle with a horizontal base. Two corners meet in its tip.
  vec2 down = -min(sqrt(squaredReach), ${TRIANGLE_REACH}) * normalize(vec2(e.major.y, e.minor.y) + 1e-9);
  return corner.x > 0.0 ? 2.0 * down : corner.y * sqrt(3.0) * vec2(-down.y, down.x) - down;
}

${CONVERT}

void main() {
  Uniforms u = readUniforms();
  // Beyond the far plane.
  gl_Position = vec4(0, 0, 2, 1);
  uint index = uint(gl_InstanceID * ${QUADS_AN_INSTANCE} + (gl_VertexID >> 2));
  if (index >= u.count) return;

  Placed placed = readPlaced(${slot}, u);
  mat4 toView = transpose(mat4(placed.toView[0], placed.toView[1], placed.toView[2], vec4(0, 0, 0, 1)));
  float blur = placed.antialiased ? u.antialiasedBlur : u.blur;
  SpEllipse e = spProject(placed.splat, u.projection * toView, u.size, blur);
  float alpha = placed.splat.color.a * (placed.antialiased ? e.fade : 1.0);
  if (!isDrawn(e, alpha, blur, u)) return;

  vec2 corner = cornerOf(e, min(u.squaredReach, 2.0 * log(alpha / u.alphaCutoff)));
  vec3 ndc = e.clip.xyz / e.clip.w;
  vec2 pixels = corner.x * e.major + corner.y * e.minor;
  gl_Position = vec4(ndc.xy + pixels * 2.0 / u.size, clamp(ndc.z, u.lowestDepth, 1.0), 1);
  offset = corner;
  vec3 color = min(convert(placed.splat.color.rgb, placed.linear, u.linearTarget != 0u), 65504.0);
  halves = uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, alpha)));
  ${ending}
}`;

/** `ending` has the fragment's `color` and `alpha`, and writes `outputs`. */
export const drawFragment = (record: Uniforms, outputs: string, ending: string): string => /* glsl */ `
${uniformsOf(record)}
in mediump vec2 offset;
flat in uvec2 halves;
${outputs}

void main() {
  mediump vec4 color = vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
  mediump float squaredDistance = dot(offset, offset);
  // exp(-d² / 2)
  mediump float alpha = color.a * exp2(-0.72134752 * squaredDistance);
  Uniforms u = readUniforms();
  if (squaredDistance > u.squaredReach || alpha < u.alphaCutoff) discard;
  ${ending}
}`;

export const IN_ORDER = 'splatOrderAt(index).x';

export const drawProgram = (format: SplatFormat, record: Uniforms = VIEW_UNIFORMS, ending = ''): Sources => [
  drawVertex(format, record, IN_ORDER, ending),
  drawFragment(record, 'out mediump vec4 result;', /* glsl */ `result = vec4(color.rgb, 1) * min(1.0, alpha);`),
];
