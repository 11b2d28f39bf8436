// ../../webgpu/programs/edit.ts mirrors this file. What the modifier's code can see of ours starts with `sp` or `splat`.
import type { SplatFormat } from '../../../splat/types.js';
import { SHAPES } from '../../base/settings.js';
import { CHECKSUM_UNIFORMS, QUERY_UNIFORMS, SLOTS_A_CHECKSUM, SLOTS_A_TEXEL } from '../../edit/device.js';
import { REGION, STATES_A_TEXEL, STATES_AT } from '../../edit/marks.js';
import type { Shader } from '../../edit/shader.js';
import { STATES } from '../../edit/states.js';
import type { CopyKind } from '../../gpu/backend.js';
import { plane } from '../../shaders/glsl-parts.js';
import { copyProgram, shading } from './copy.js';
import type { Sources } from './placed.js';
import { placed, uniformsOf } from './placed.js';

const regions = (): string => /* glsl */ `
${REGION.glslStruct}

// Negative inside, and in the units of the space that the region's matrix leads to.
float spDistance(SpRegion region, vec3 center) {
  vec3 p = vec4(center, 1) * region.toShape;
  mat3 rows = mat3(region.toShape);
  vec3 perUnit = vec3(length(rows[0]), length(rows[1]), length(rows[2]));
  if (region.shape == ${SHAPES.indexOf('plane')}u) return p.z / perUnit.z;
  if (region.shape == ${SHAPES.indexOf('sphere')}u) return (length(p) - 1.0) / length(rows * normalize(p + 1e-9));
  vec3 beyond = (abs(p) - 1.0) / perUnit;
  return length(max(beyond, 0.0)) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

vec4 spFactorOf(uint index, vec3 center) {
  SpRegion region = ${REGION.glslFrom((i) => `splatMarksAt(index * ${REGION.texels}u + ${i}u)`)};
  float away = spDistance(region, center);
  float inside = region.softness > 0.0 ? 1.0 - smoothstep(-0.5, 0.5, away / region.softness) : step(away, 0.0);
  return mix(vec4(1), region.factor, region.invert != 0u ? 1.0 - inside : inside);
}`;

const NO_MODIFIER = 'SpSplat spModified(SpSplat splat, uint index, Uniforms u) { return splat; }';

const MODIFIER = /* glsl */ `
SpSplat modifySplat(SpSplat splat, uint index);
void spSetUniforms(Uniforms spUniforms);

vec4 spProduct(vec4 a, vec4 b) {
  return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

SpSplat spModified(SpSplat splat, uint index, Uniforms u) {
  spSetUniforms(u);
  SpSplat given = SpSplat(vec4(splat.center, 1) * u.toUpright, spProduct(u.rotation, splat.rotation), splat.scale, splat.color);
  SpSplat made = modifySplat(given, index);
  // Only the displacement is transformed back, so that a centre that is far from zero keeps its precision.
  made.center = splat.center + mat3(u.toUpright) * (made.center - given.center);
  made.rotation = spProduct(vec4(-u.rotation.xyz, u.rotation.w), made.rotation);
  made.scale = abs(made.scale);
  bool isFinite = dot(abs(made.center) + made.scale, vec3(1)) + dot(abs(made.color), vec4(1)) < 1e30;
  if (isFinite && dot(made.rotation, made.rotation) > 1e-12) return made;
  splat.color = vec4(0);
  return splat;
}`;

/** The modifier's code is source 1 to the compiler, and has its own line numbers. */
export const OWN_SOURCE = 1;

/** The user's code comes last, so that none of its names can hide one that our code needs. */
const ownCode = ({ code, values, textures }: Shader): string => /* glsl */ `
${values.map(({ name, type }) => `${type} ${name};`).join(' ')}
${textures.map((name) => `uniform highp sampler2D ${name};`).join(' ')}
void spSetUniforms(Uniforms spUniforms) {
  ${values.map(({ name, field }) => `${name} = spUniforms.${field};`).join(' ')}
}
#line 1 ${OWN_SOURCE}
${code}
`;

const edited = ({ code }: Shader): string => /* glsl */ `
${plane('splatMarks')}${regions()}
${code === null ? NO_MODIFIER : MODIFIER}

uint spStateOf(uint index) {
  uvec4 texel = splatMarksAt(${STATES_AT}u + index / ${STATES_A_TEXEL}u);
  uvec2 pair = (index & 32u) == 0u ? texel.xy : texel.zw;
  return (((index & 16u) == 0u ? pair.x : pair.y) >> (2u * (index & 15u))) & 3u;
}

SpSplat spEdited(CopyRun run, uint i, SpSplat splat) {
  Uniforms u = readUniforms();
  splat.center += run.shift;
  splat.color = max(splat.color, 0.0);
  splat = spModified(splat, run.index + i, u);
  splat.color = max(splat.color, 0.0);
  for (uint region = 0u; region < u.regions; region++) splat.color *= spFactorOf(region, splat.center);
  uint state = u.hasStates != 0u ? spStateOf(run.index + i) : 0u;
  if (state == ${STATES.indexOf('selected')}u) splat.color.rgb = mix(splat.color.rgb, u.highlight.rgb, u.highlight.a);
  if (state == ${STATES.indexOf('hidden')}u) splat.color.a = 0.0;
  return splat;
}`;

const GEOMETRY = /* glsl */ `
layout(location = 0) out uvec4 outTransformA;
layout(location = 1) out uvec2 outTransformB;

void copy(CopyRun run, uint i, SpSplat splat, uvec2 c, uvec4 a, uvec2 b) {
  splat = spEdited(run, i, splat);
  spEncode(splat.center, splat.rotation, splat.scale, splat.color, c, outTransformA, outTransformB);
}`;

/** Only red, green and blue use the shaded colour. The rest uses the base colour, so as not to depend on the camera. */
const COLOR = /* glsl */ `
layout(location = 0) out uvec2 outColor;

void copy(CopyRun run, uint i, SpSplat splat, uvec2 c, uvec4 a, uvec2 b) {
  SpSplat moved = spEdited(run, i, splat);
  splat.color = spShaded(run, i, moved.center - run.shift, splat.color);
  vec4 color = vec4(spEdited(run, i, splat).color.rgb, moved.color.a);
  spEncode(moved.center, moved.rotation, moved.scale, color, outColor, a, b);
}`;

export function editProgram(shader: Shader, kind: CopyKind): Sources {
  const copy = kind.writes === 'color' ? shading(kind.from) + COLOR : GEOMETRY;
  const [vertex, fragment] = copyProgram(kind, shader.record, edited(shader) + copy);
  return [vertex, shader.code === null ? fragment : fragment + ownCode(shader)];
}

/** For `fill` of ../passes.ts. The corners take the place of the marks. */
export const queryCode = (format: SplatFormat): string => /* glsl */ `
${placed(format, QUERY_UNIFORMS)}${plane('splatMarks')}

// By the even-odd rule.
bool inPolygon(vec2 p, uint corners) {
  bool inside = false;
  vec2 a = uintBitsToFloat(splatMarksAt(corners - 1u).xy);
  for (uint i = 0u; i < corners; i++) {
    vec2 b = uintBitsToFloat(splatMarksAt(i).xy);
    if ((a.y > p.y) != (b.y > p.y) && p.x < mix(a.x, b.x, (p.y - a.y) / (b.y - a.y))) inside = !inside;
    a = b;
  }
  return inside;
}

bool inShape(vec3 p, uint shape) {
  if (shape == ${SHAPES.indexOf('plane')}u) return p.z <= 0.0;
  return shape == ${SHAPES.indexOf('sphere')}u ? dot(p, p) <= 1.0 : all(lessThanEqual(abs(p), vec3(1)));
}

bool isChosen(uint slot, Uniforms u) {
  Placed placed = readPlaced(slot, u);
  if (!(placed.splat.color.a > 0.0)) return false;
  vec3 p = vec4(placed.splat.center, 1) * placed.toView;
  if (u.corners == 0u) return inShape(p, u.shape) != (u.invert != 0u);
  vec4 clip = u.projection * vec4(p, 1);
  return clip.w > 0.0 && clip.z >= u.lowestDepth * clip.w && clip.z <= clip.w && inPolygon(clip.xy / clip.w, u.corners);
}

uvec4 texelAt(uint index, Uniforms u) {
  uint bits = 0u;
  uint first = u.firstSlot + index * ${SLOTS_A_TEXEL}u;
  for (uint i = 0u; i < ${SLOTS_A_TEXEL}u && first + i < u.endSlot; i++) bits |= uint(isChosen(first + i, u)) << i;
  return uvec4(bits, 0, 0, 0);
}`;

/** For `fill` too. Each step is invertible, so a change to any one word changes the hash. */
export const checksumCode = (): string => /* glsl */ `
${uniformsOf(CHECKSUM_UNIFORMS)}${plane('splatTransformA')}

uvec4 texelAt(uint index, Uniforms u) {
  uint hash = 0u;
  uint first = u.firstSlot + index * ${SLOTS_A_CHECKSUM}u;
  for (uint slot = first; slot < min(first + ${SLOTS_A_CHECKSUM}u, u.endSlot); slot++) {
    uvec4 a = splatTransformAAt(slot);
    uvec3 position = uvec3(a.xy, u.words > 2u ? a.z : 0u);
    for (int i = 0; i < 3; i++) {
      hash = (hash ^ position[i]) * 0x9e3779b1u;
      hash ^= hash >> 15;
    }
  }
  return uvec4(hash, 0, 0, 0);
}`;
