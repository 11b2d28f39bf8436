// The draw with a host's effects, and the programs of depth and of shadows. ../../webgl2/programs/effects.ts mirrors this file.

import type { SplatFormat } from '../../../splat/types.js';
import { MAX_PLANES, NO_DEPTH, NO_FOG, TOGETHER_SHIFT } from '../../effects/effects.js';
import {
  DEPTH_ROUNDS,
  DEPTH_STEPS,
  DIGIT_BITS,
  EFFECT_UNIFORMS,
  eachTarget,
  NO_CROSSING,
} from '../../effects/passes.js';
import { drawProgram, PLAIN_DRAW } from './draw.js';
import { uniformsOf } from './placed.js';
import { WHOLE_VIEWPORT } from './whole-viewport.js';

/** Clips the splat, converts its depth for the target, and sets `away`, its distance from the camera. */
const placing = (): string => /* wgsl */ `
  let inView = vec4f(vec4f(f.placed.splat.center, 1) * f.placed.toView, 1);
  let away = -inView.z;
  let bits = vec4u(inView * u.firstPlanes < vec4f()) + 16 * vec4u(inView * u.lastPlanes < vec4f());
  let behind = bits.x | (bits.y << 1) | (bits.z << 2) | (bits.w << 3);
  let together = (f.placed.effects >> ${TOGETHER_SHIFT}) % ${2 ** MAX_PLANES};
  if (u.logDepth.z != 0.0) { made.position.z = u.logDepth.z * log2(u.logDepth.x + u.logDepth.y * away); }
  if ((behind & f.placed.effects) != 0 || (together != 0 && (behind & together) == together)) { return beyondFarPlane; }`;

const fogging = (): string => /* wgsl */ `
  if (u.fogColor.a > 0.0 && (f.placed.effects & ${NO_FOG}) == 0) {
    let thickness = u.fogReach.z * away;
    let fog = select(smoothstep(u.fogReach.x, u.fogReach.y, away), 1.0 - exp(-thickness * thickness), u.fogReach.z > 0.0);
    let fogged = mix(color.rgb, u.fogColor.rgb, fog);
    made.halves = vec2u(pack2x16float(fogged.rg), pack2x16float(vec2f(fogged.b, color.a)));
  }`;

const withEffects = (format: SplatFormat, parts: Partial<typeof PLAIN_DRAW>): string =>
  drawProgram(format, { ...PLAIN_DRAW, record: EFFECT_UNIFORMS, ...parts });

export const colorProgram = (format: SplatFormat): string => withEffects(format, { ending: placing() + fogging() });

/**
 * Keeps a fragment with a probability equal to its alpha, so shadows are right on average. Red and green carry the
 * noise.
 */
export const shadowProgram = (format: SplatFormat): string =>
  withEffects(format, {
    // Each draw's base vertex is that of its first slot.
    findSlot: 'let slot = index;',
    ending: `${placing()} made.halves.x = bitcast<u32>(f.alpha * e.major.x);`,
    result: '',
    shade: /* wgsl */ `
    let noise = (corner.halves.x ^ (u32(corner.position.x) * 73856093) ^ (u32(corner.position.y) * 19349663)) * 2654435761;
    if (f32(((noise ^ (noise >> 15)) * 2246822519) >> 16) >= 65536.0 * alpha) { discard; }`,
  });

/** The digits that a pixel has so far. */
const digits = (binding: number): string => /* wgsl */ `
@group(1) @binding(${binding}) var depthDigits: texture_2d<u32>;
fn digitsAt(pixel: vec2f) -> u32 { return select(textureLoad(depthDigits, vec2u(pixel), 0).x, 0, readUniforms().round == 0); }`;

/** Dims each channel whose depth the fragment is not behind. Red and green carry the fragment's depth step. */
export const roundProgram = (format: SplatFormat): string => /* wgsl */ `
${digits(2)}
struct Dimming { ${eachTarget((i) => `@location(${i}) target${i}: vec4f,`)} }
${withEffects(format, {
  ending: /* wgsl */ `${placing()}
    let reach = u.depthReach;
    let share = select(log(away / reach.x) / log(reach.y / reach.x), (away - reach.x) / (reach.y - reach.x), u.projection[2].w == 0.0);
    made.halves.x = u32(saturate(share) * ${DEPTH_STEPS - 1}.0 + 0.5);
    if ((f.placed.effects & ${NO_DEPTH}) != 0) { return beyondFarPlane; }`,
  result: '-> Dimming',
  shade: /* wgsl */ `
    let digits = digitsAt(corner.position.xy);
    let shift = ${DIGIT_BITS} * (${DEPTH_ROUNDS - 1} - readUniforms().round);
    let digit = f32(corner.halves.x >> shift) - f32(digits << ${DIGIT_BITS});
    if (digits == ${NO_CROSSING} || digit >= ${2 ** DIGIT_BITS}) { discard; }
    return Dimming(${eachTarget((i) => `min(1.0, alpha) * step(vec4f(digit), ${4 * i} + vec4f(0, 1, 2, 3)),`)});`,
})}`;

/** Adds a round's digit: the number of depths at which over half of the light still passes. */
export const digitProgram = (): string => /* wgsl */ `
${WHOLE_VIEWPORT}${uniformsOf(EFFECT_UNIFORMS, 0)}${digits(0)}
${eachTarget((i) => `@group(1) @binding(${1 + i}) var light${i}: texture_2d<f32>;`)}

@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) u32 {
  var passing = vec4f();
  ${eachTarget((i) => `passing += step(vec4f(0.5), textureLoad(light${i}, vec2u(at.xy), 0));`)}
  let digit = u32(dot(passing, vec4f(1)));
  return select((digitsAt(at.xy) << ${DIGIT_BITS}) | digit, ${NO_CROSSING}, digit == ${2 ** DIGIT_BITS});
}`;

export const writeDepthProgram = (): string => /* wgsl */ `
${WHOLE_VIEWPORT}${uniformsOf(EFFECT_UNIFORMS, 0)}${digits(0)}

@fragment fn fragment(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
  let u = readUniforms();
  let pixel = at.xy - u.corner;
  let digits = digitsAt(pixel);
  if (digits == ${NO_CROSSING}) { discard; }
  let share = f32(digits) / ${DEPTH_STEPS - 1};
  let p = u.projection;
  let reach = u.depthReach;
  let away = select(reach.x * pow(reach.y / reach.x, share), mix(reach.x, reach.y, share), p[2].w == 0.0);

  // A mirror's projection is oblique, so its depth depends on all of the point.
  let onAxis = p * vec4f(0, 0, -away, 1);
  let beside = ((2.0 * pixel / u.size - 1.0) * vec2f(1, -1) * onAxis.w - onAxis.xy) / vec2f(p[0].x, p[1].y);
  let depth = (p * vec4f(beside, -away, 1)).z / onAxis.w;
  return select(depth, u.logDepth.z * log2(u.logDepth.x + u.logDepth.y * away), u.logDepth.z != 0.0);
}`;
