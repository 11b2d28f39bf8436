// The draw with a host's effects, and the programs of depth and of shadows. ../../webgpu/programs/effects.ts mirrors this file.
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
import { drawFragment, drawProgram, drawVertex, IN_ORDER } from './draw.js';
import type { Sources } from './placed.js';
import { uniformsOf } from './placed.js';
import { WHOLE_VIEWPORT } from './whole-viewport.js';

/** Clips the splat, converts its depth for the target, and sets `away`, its distance from the camera. */
const placing = (): string => /* glsl */ `
  vec4 inView = toView * vec4(placed.splat.center, 1);
  float away = -inView.z;
  uvec4 bits = uvec4(lessThan(inView * u.firstPlanes, vec4(0))) + 16u * uvec4(lessThan(inView * u.lastPlanes, vec4(0)));
  uint behind = bits.x | bits.y << 1 | bits.z << 2 | bits.w << 3;
  uint together = (placed.effects >> ${TOGETHER_SHIFT}) % ${2 ** MAX_PLANES}u;
  if (u.logDepth.z != 0.0) gl_Position.z = mix(u.lowestDepth, 1.0, u.logDepth.z * log2(u.logDepth.x + u.logDepth.y * away));
  if ((behind & placed.effects) != 0u || (together != 0u && (behind & together) == together)) gl_Position.z = 2.0;`;

const fogging = (): string => /* glsl */ `
  if (u.fogColor.a > 0.0 && (placed.effects & ${NO_FOG}u) == 0u) {
    float thickness = u.fogReach.z * away;
    float fog = u.fogReach.z > 0.0 ? 1.0 - exp(-thickness * thickness) : smoothstep(u.fogReach.x, u.fogReach.y, away);
    color = mix(color, u.fogColor.rgb, fog);
    halves = uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, alpha)));
  }`;

export const colorProgram = (format: SplatFormat): Sources =>
  drawProgram(format, EFFECT_UNIFORMS, placing() + fogging());

/**
 * Keeps a fragment with a probability equal to its alpha, so shadows are right on average. Red and green carry the
 * noise.
 */
export const shadowProgram = (format: SplatFormat): Sources => [
  drawVertex(
    format,
    EFFECT_UNIFORMS,
    'u.firstSlot + index',
    `${placing()} halves.x = floatBitsToUint(alpha * e.major.x);`,
  ),
  drawFragment(
    EFFECT_UNIFORMS,
    'out mediump vec4 result;',
    /* glsl */ `
    uint noise = (halves.x ^ (uint(gl_FragCoord.x) * 73856093u) ^ (uint(gl_FragCoord.y) * 19349663u)) * 2654435761u;
    if (float(((noise ^ (noise >> 15)) * 2246822519u) >> 16) >= 65536.0 * alpha) discard;
    result = vec4(0);`,
  ),
];

/** The digits that a pixel has so far. */
const DIGITS = /* glsl */ `
uniform highp usampler2D depthDigits;
uint digitsAt(vec2 pixel) { return readUniforms().round == 0u ? 0u : texelFetch(depthDigits, ivec2(pixel), 0).x; }`;

/** Dims each channel whose depth the fragment is not behind. Red and green carry the fragment's depth step. */
export const roundProgram = (format: SplatFormat): Sources => [
  drawVertex(
    format,
    EFFECT_UNIFORMS,
    IN_ORDER,
    /* glsl */ `${placing()}
    vec2 reach = u.depthReach;
    float share = u.projection[2].w == 0.0 ? (away - reach.x) / (reach.y - reach.x) : log(away / reach.x) / log(reach.y / reach.x);
    halves.x = uint(clamp(share, 0.0, 1.0) * ${DEPTH_STEPS - 1}.0 + 0.5);
    if ((placed.effects & ${NO_DEPTH}u) != 0u) gl_Position.z = 2.0;`,
  ),
  drawFragment(
    EFFECT_UNIFORMS,
    `${DIGITS}\n${eachTarget((i) => `layout(location = ${i}) out mediump vec4 dimming${i};`)}`,
    /* glsl */ `
    uint digits = digitsAt(gl_FragCoord.xy);
    uint shift = ${DIGIT_BITS}u * (${DEPTH_ROUNDS - 1}u - readUniforms().round);
    float digit = float(halves.x >> shift) - float(digits << ${DIGIT_BITS});
    if (digits == ${NO_CROSSING}u || digit >= ${2 ** DIGIT_BITS}.0) discard;
    ${eachTarget((i) => `dimming${i} = min(1.0, alpha) * step(digit, ${4 * i}.0 + vec4(0, 1, 2, 3));`)}`,
  ),
];

/** Adds a round's digit: the number of depths at which over half of the light still passes. */
export const digitProgram = (): Sources => [
  WHOLE_VIEWPORT,
  /* glsl */ `
${uniformsOf(EFFECT_UNIFORMS)}${DIGITS}
${eachTarget((i) => `uniform mediump sampler2D light${i};`)}
out uint result;

void main() {
  vec4 passing = vec4(0);
  ${eachTarget((i) => `passing += step(0.5, texelFetch(light${i}, ivec2(gl_FragCoord.xy), 0));`)}
  uint digit = uint(dot(passing, vec4(1)));
  result = digit == ${2 ** DIGIT_BITS}u ? ${NO_CROSSING}u : digitsAt(gl_FragCoord.xy) << ${DIGIT_BITS} | digit;
}`,
];

export const writeDepthProgram = (): Sources => [
  WHOLE_VIEWPORT,
  /* glsl */ `
${uniformsOf(EFFECT_UNIFORMS)}${DIGITS}
out mediump vec4 result;

void main() {
  Uniforms u = readUniforms();
  vec2 pixel = gl_FragCoord.xy - u.corner;
  uint digits = digitsAt(pixel);
  if (digits == ${NO_CROSSING}u) discard;
  float share = float(digits) / ${DEPTH_STEPS - 1}.0;
  mat4 p = u.projection;
  float away = p[2].w == 0.0 ? mix(u.depthReach.x, u.depthReach.y, share) : u.depthReach.x * pow(u.depthReach.y / u.depthReach.x, share);

  // A mirror's projection is oblique, so its depth depends on all of the point.
  vec4 onAxis = p * vec4(0, 0, -away, 1);
  vec2 beside = ((2.0 * pixel / u.size - 1.0) * onAxis.w - onAxis.xy) / vec2(p[0].x, p[1].y);
  float depth = ((p * vec4(beside, -away, 1)).z / onAxis.w - u.lowestDepth) / (1.0 - u.lowestDepth);
  gl_FragDepth = u.logDepth.z != 0.0 ? u.logDepth.z * log2(u.logDepth.x + u.logDepth.y * away) : depth;
  result = vec4(0);
}`,
];
