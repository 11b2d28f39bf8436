// ../../webgl2/programs/edit.ts mirrors this file. Group 2 has the runs, the marks, the uniforms, and then each texture and its sampler.
import type { SplatFormat } from '../../../splat/types.js';
import { SHAPES } from '../../base/settings.js';
import { CHECKSUM_UNIFORMS, QUERY_UNIFORMS, SLOTS_A_CHECKSUM, SLOTS_A_TEXEL } from '../../edit/device.js';
import { REGION, STATES_A_TEXEL, STATES_AT } from '../../edit/marks.js';
import type { Shader } from '../../edit/shader.js';
import { STATES } from '../../edit/states.js';
import type { CopyKind } from '../../gpu/backend.js';
import { wgslTypeOf } from '../../gpu/record.js';
import { copyProgram, shading } from './copy.js';
import { placed } from './placed.js';
import { eachOfTile } from './tiles.js';

const FIRST_TEXTURE = 3;

const regions = (): string => /* wgsl */ `
${REGION.wgslStruct}

// Negative inside, and in the units of the space that the region's matrix leads to.
fn spDistance(region: SpRegion, center: vec3f) -> f32 {
  let p = vec4f(center, 1) * region.toShape;
  let rows = mat3x3f(region.toShape[0].xyz, region.toShape[1].xyz, region.toShape[2].xyz);
  let perUnit = vec3f(length(rows[0]), length(rows[1]), length(rows[2]));
  if (region.shape == ${SHAPES.indexOf('plane')}) { return p.z / perUnit.z; }
  if (region.shape == ${SHAPES.indexOf('sphere')}) { return (length(p) - 1.0) / length(rows * normalize(p + 1e-9)); }
  let beyond = (abs(p) - 1.0) / perUnit;
  return length(max(beyond, vec3f())) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

fn spFactorOf(index: u32, center: vec3f) -> vec4f {
  let region = ${REGION.wgslFrom((i) => `splatMarks[index * ${REGION.texels} + ${i}]`)};
  let away = spDistance(region, center);
  let inside = select(step(away, 0.0), 1.0 - smoothstep(-0.5, 0.5, away / region.softness), region.softness > 0.0);
  return mix(vec4f(1), region.factor, select(inside, 1.0 - inside, region.invert != 0));
}`;

const NO_MODIFIER = 'fn spModified(splat: SpSplat, index: u32, u: Uniforms) -> SpSplat { return splat; }';

/** A texture that the code leaves unused would drop out of the pipeline's layout, so each is named once. */
const modifier = ({ values, textures }: Shader): string => /* wgsl */ `
${values.map(({ name, type }) => `var<private> ${name}: ${wgslTypeOf(type)};`).join(' ')}
${textures.map((name, i) => `@group(2) @binding(${FIRST_TEXTURE + 2 * i}) var ${name}: texture_2d<f32>;`).join(' ')}
${textures.map((name, i) => `@group(2) @binding(${FIRST_TEXTURE + 2 * i + 1}) var ${name}Sampler: sampler;`).join(' ')}

fn spSetUniforms(spUniforms: Uniforms) {
  ${values.map(({ name, field }) => `${name} = spUniforms.${field};`).join(' ')}
  ${textures.map((name) => `_ = ${name}; _ = ${name}Sampler;`).join(' ')}
}

fn spProduct(a: vec4f, b: vec4f) -> vec4f {
  return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn spModified(splat: SpSplat, index: u32, u: Uniforms) -> SpSplat {
  spSetUniforms(u);
  let given = SpSplat(vec4f(splat.center, 1) * u.toUpright, spProduct(u.rotation, splat.rotation), splat.scale, splat.color);
  var made = modifySplat(given, index);
  // Only the displacement is transformed back, so that a centre that is far from zero keeps its precision.
  made.center = splat.center + mat3x3f(u.toUpright[0].xyz, u.toUpright[1].xyz, u.toUpright[2].xyz) * (made.center - given.center);
  made.rotation = spProduct(vec4f(-u.rotation.xyz, u.rotation.w), made.rotation);
  made.scale = abs(made.scale);
  let isFinite = dot(abs(made.center) + made.scale, vec3f(1)) + dot(abs(made.color), vec4f(1)) < 1e30;
  if (isFinite && dot(made.rotation, made.rotation) > 1e-12) { return made; }
  return SpSplat(splat.center, splat.rotation, splat.scale, vec4f());
}`;

const edited = (shader: Shader): string => /* wgsl */ `
${shader.record.wgslStruct}
@group(2) @binding(1) var<storage, read> splatMarks: array<vec4u>;
@group(2) @binding(2) var<uniform> uniformTexels: array<vec4u, ${shader.record.texels}>;
${regions()}
${shader.code === null ? NO_MODIFIER : modifier(shader)}

fn spStateOf(index: u32) -> u32 {
  return (splatMarks[${STATES_AT} + index / ${STATES_A_TEXEL}][index / 16 % 4] >> (2 * (index % 16))) & 3;
}

fn spEdited(run: CopyRun, i: u32, given: SpSplat) -> SpSplat {
  let u = ${shader.record.wgslFrom((i) => `uniformTexels[${i}]`)};
  let shifted = SpSplat(given.center + run.shift, given.rotation, given.scale, max(given.color, vec4f()));
  var splat = spModified(shifted, run.index + i, u);
  splat.color = max(splat.color, vec4f());
  for (var region = 0u; region < u.regions; region++) { splat.color *= spFactorOf(region, splat.center); }
  var state = 0u;
  if (u.hasStates != 0) { state = spStateOf(run.index + i); }
  if (state == ${STATES.indexOf('selected')}) { splat.color = vec4f(mix(splat.color.rgb, u.highlight.rgb, u.highlight.a), splat.color.a); }
  if (state == ${STATES.indexOf('hidden')}) { splat.color.a = 0.0; }
  return splat;
}`;

const GEOMETRY = /* wgsl */ `
fn copy(run: CopyRun, i: u32, splat: SpSplat, given: SpWords) -> SpWords {
  let moved = spEdited(run, i, splat);
  return spEncode(moved.center, moved.rotation, moved.scale, moved.color);
}`;

/** Only red, green and blue use the shaded colour. The rest uses the base colour, so as not to depend on the camera. */
const COLOR = /* wgsl */ `
fn copy(run: CopyRun, i: u32, splat: SpSplat, given: SpWords) -> SpWords {
  let moved = spEdited(run, i, splat);
  let shaded = SpSplat(splat.center, splat.rotation, splat.scale, spShaded(run, i, moved.center - run.shift, splat.color));
  return spEncode(moved.center, moved.rotation, moved.scale, vec4f(spEdited(run, i, shaded).color.rgb, moved.color.a));
}`;

/** The modifier's code comes last, and starts on a new line. */
export function editProgram(shader: Shader, kind: CopyKind): string {
  const copy = kind.writes === 'color' ? shading(kind.from) + COLOR : GEOMETRY;
  return `${copyProgram(kind, edited(shader) + copy)}\n${shader.code ?? ''}`;
}

/** Group 1 has the corners and the answer. */
export const queryProgram = (format: SplatFormat): string => /* wgsl */ `
${placed(format, QUERY_UNIFORMS)}
@group(1) @binding(0) var<storage, read> corners: array<vec4f>;
@group(1) @binding(1) var<storage, read_write> answer: array<array<atomic<u32>, 4>>;

// By the even-odd rule.
fn inPolygon(p: vec2f, count: u32) -> bool {
  var inside = false;
  var a = corners[count - 1].xy;
  for (var i = 0u; i < count; i++) {
    let b = corners[i].xy;
    if ((a.y > p.y) != (b.y > p.y) && p.x < mix(a.x, b.x, (p.y - a.y) / (b.y - a.y))) { inside = !inside; }
    a = b;
  }
  return inside;
}

fn inShape(p: vec3f, shape: u32) -> bool {
  if (shape == ${SHAPES.indexOf('plane')}) { return p.z <= 0.0; }
  return select(all(abs(p) <= vec3f(1)), dot(p, p) <= 1.0, shape == ${SHAPES.indexOf('sphere')});
}

fn isChosen(slot: u32, u: Uniforms) -> bool {
  let placed = readPlaced(slot, u);
  if (!(placed.splat.color.a > 0.0)) { return false; }
  let p = vec4f(placed.splat.center, 1) * placed.toView;
  if (u.corners == 0) { return inShape(p, u.shape) != (u.invert != 0); }
  let clip = u.projection * vec4f(p, 1);
  return clip.w > 0.0 && clip.z >= u.lowestDepth * clip.w && clip.z <= clip.w && inPolygon(clip.xy / clip.w, u.corners);
}

fn visit(i: u32) {
  let u = readUniforms();
  if (isChosen(u.firstSlot + i, u)) { atomicOr(&answer[i / ${SLOTS_A_TEXEL}][0], 1u << (i % ${SLOTS_A_TEXEL})); }
}
${eachOfTile('readUniforms().endSlot - readUniforms().firstSlot')}`;

/** Each step is invertible, so a change to any one word changes the hash. */
export const checksumProgram = (): string => /* wgsl */ `
${CHECKSUM_UNIFORMS.wgslStruct}
@group(0) @binding(0) var<storage, read> transformA: array<vec4u>;
@group(0) @binding(1) var<uniform> uniformTexel: vec4u;
@group(0) @binding(2) var<storage, read_write> answer: array<vec4u>;

fn visit(index: u32) {
  let u = ${CHECKSUM_UNIFORMS.wgslFrom(() => 'uniformTexel')};
  var hash = 0u;
  let first = u.firstSlot + index * ${SLOTS_A_CHECKSUM};
  for (var slot = first; slot < min(first + ${SLOTS_A_CHECKSUM}, u.endSlot); slot++) {
    let a = transformA[slot];
    let position = vec3u(a.xy, select(0u, a.z, u.words > 2));
    for (var i = 0; i < 3; i++) {
      hash = (hash ^ position[i]) * 0x9e3779b1u;
      hash ^= hash >> 15;
    }
  }
  answer[index] = vec4u(hash, 0, 0, 0);
}
${eachOfTile('arrayLength(&answer)')}`;
