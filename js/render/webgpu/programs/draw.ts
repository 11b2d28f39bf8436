import type { SplatFormat } from '../../../splat/types.js';
import { QUADS_AN_INSTANCE, SMALL_SPLAT, TRIANGLE_REACH } from '../../draw/quads.js';
import { VIEW_UNIFORMS } from '../../draw/uniforms.js';
import { type Fields, RecordType } from '../../gpu/record.js';
import { project } from '../../shaders/wgsl.js';
import { placed } from './placed.js';

/** Every field is a word, so shaders can use the structure as it is. */
export const DRAWN = /* @__PURE__ */ new RecordType('Drawn', {
  // The arguments of an indexed indirect draw.
  indexCount: 'uint',
  instanceCount: 'uint',
  firstIndex: 'uint',
  baseVertex: 'uint',
  firstInstance: 'uint',
  splats: 'uint',
  // These are for the GPU sort. The minimum is inverted, so that it too grows from zero.
  maxKey: 'uint',
  invertedMinKey: 'uint',
});

/** `footprintOf(slot, uniforms)`: what a splat covers. Its `squaredReach` is zero if it is not drawn. */
export const footprints = (format: SplatFormat, record: RecordType<Fields> = VIEW_UNIFORMS): string => /* wgsl */ `
${placed(format, record)}${project}

// squaredReach is the square of the splat's extent in standard deviations.
struct Footprint { placed: Placed, ellipse: SpEllipse, alpha: f32, squaredReach: f32 }

fn isDrawn(e: SpEllipse, alpha: f32, blur: f32, u: Uniforms) -> bool {
  let inRange = e.clip.w > 0.0 && e.clip.z >= -1e-6 * e.clip.w && e.clip.z <= 1.000001 * e.clip.w;
  // Six standard deviations, before blur.
  let squaredDiameter = 36.0 * (dot(e.major, e.major) - blur);
  return inRange && alpha > u.alphaCutoff && squaredDiameter >= u.minSize * u.minSize - 1e-3;
}

fn footprintOf(slot: u32, u: Uniforms) -> Footprint {
  let placed = readPlaced(slot, u);
  let toView = transpose(mat4x4f(placed.toView[0], placed.toView[1], placed.toView[2], vec4f(0, 0, 0, 1)));
  let blur = select(u.blur, u.antialiasedBlur, placed.antialiased);
  let e = spProject(placed.splat, u.projection * toView, u.size, blur);
  let alpha = placed.splat.color.a * select(1.0, e.fade, placed.antialiased);
  if (!isDrawn(e, alpha, blur, u)) { return Footprint(); }
  return Footprint(placed, e, alpha, min(u.squaredReach, 2.0 * log(alpha / u.alphaCutoff)));
}`;

/** `convert(c, fromLinear, toLinear)`: a colour, between linear and sRGB. */
export const CONVERT = /* wgsl */ `
fn convert(c: vec3f, fromLinear: bool, toLinear: bool) -> vec3f {
  if (fromLinear == toLinear) { return c; }
  if (toLinear) { return select(c / 12.92, pow((c + 0.055) / 1.055, vec3f(2.4)), c >= vec3f(0.04045)); }
  return select(c * 12.92, 1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, c >= vec3f(0.0031308));
}`;

/** The parts of the program that effects.ts replaces. */
export const PLAIN_DRAW = {
  record: VIEW_UNIFORMS as RecordType<Fields>,
  /** Sets `slot` from `index`, or returns. */
  findSlot: /* wgsl */ `if (index >= drawn.splats) { return beyondFarPlane; } let slot = order[index];`,
  /** Can change the corner that has been `made`. */
  ending: '',
  /** What the fragment returns, and how it makes that of its `color` and `alpha`. */
  result: '-> @location(0) vec4f',
  shade: /* wgsl */ `return vec4f(color.rgb, 1) * min(1.0, alpha);`,
};

export const drawProgram = (format: SplatFormat, parts = PLAIN_DRAW): string => /* wgsl */ `
${footprints(format, parts.record)}${DRAWN.wgslStruct}
@group(1) @binding(0) var<storage, read> order: array<u32>;
@group(1) @binding(1) var<uniform> drawn: Drawn;

// A small splat's cost grows with each word that its vertices output, so there are only four: the offset in standard
// deviations, and the colour as halves.
struct Corner {
  @builtin(position) position: vec4f,
  @location(0) offset: vec2f,
  @location(1) @interpolate(flat, either) halves: vec2u,
}

// In standard deviations.
fn cornerOf(id: u32, e: SpEllipse, squaredReach: f32) -> vec2f {
  let corner = vec2f(f32((id & 1) * 2), f32(id & 2)) - 1.0;
  if (squaredReach * length(e.major) * length(e.minor) >= ${SMALL_SPLAT}) { return corner * sqrt(squaredReach); }
  // A triangle with a horizontal base. Two corners meet in its tip.
  let down = -min(sqrt(squaredReach), ${TRIANGLE_REACH}) * normalize(vec2f(e.major.y, e.minor.y) + 1e-9);
  return select(corner.y * sqrt(3.0) * vec2f(-down.y, down.x) - down, 2.0 * down, corner.x > 0.0);
}

${CONVERT}

@vertex fn vertex(@builtin(vertex_index) id: u32, @builtin(instance_index) instance: u32) -> Corner {
  let u = readUniforms();
  let beyondFarPlane = Corner(vec4f(0, 0, 2, 1), vec2f(), vec2u());
  let index = instance * ${QUADS_AN_INSTANCE} + (id >> 2);
  ${parts.findSlot}
  let f = footprintOf(slot, u);
  if (f.squaredReach <= 0.0) { return beyondFarPlane; }

  let e = f.ellipse;
  let corner = cornerOf(id, e, f.squaredReach);
  let ndc = e.clip.xyz / e.clip.w;
  let pixels = corner.x * e.major + corner.y * e.minor;
  let rgb = convert(f.placed.splat.color.rgb, f.placed.linear, u.linearTarget != 0);
  let color = min(vec4f(rgb, f.alpha), vec4f(65504));
  let halves = vec2u(pack2x16float(color.rg), pack2x16float(color.ba));
  var made = Corner(vec4f(ndc.xy + pixels * 2.0 / u.size, saturate(ndc.z), 1), corner, halves);
  ${parts.ending}
  return made;
}

@fragment fn fragment(corner: Corner) ${parts.result} {
  let color = vec4f(unpack2x16float(corner.halves.x), unpack2x16float(corner.halves.y));
  let squaredDistance = dot(corner.offset, corner.offset);
  // exp(-d² / 2)
  let alpha = color.a * exp2(-0.72134752 * squaredDistance);
  let u = readUniforms();
  if (squaredDistance > u.squaredReach || alpha < u.alphaCutoff) { discard; }
  ${parts.shade}
}`;
