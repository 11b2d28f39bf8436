// The inputs of the passes for effects, depth and shadows, on either back end.
import { row, transformBox } from '../../math/matrix.js';
import type { Viewpoint } from '../base/camera.js';
import type { Stages } from '../copy/stages.js';
import { valuesOf } from '../draw/instance-table.js';
import { VIEW_FIELDS, VIEW_UNIFORMS, viewUniforms } from '../draw/uniforms.js';
import { RecordType, type Values } from '../gpu/record.js';
import type { Instance } from '../world/instance.js';
import type { World } from '../world/world.js';
import type { Effects } from './effects.js';

/**
 * Blending cannot stop where a pixel's opacity exceeds 0.5. But one draw can measure how much light passes the splats
 * in front of each of sixteen depths, using four targets of four channels. So each round finds one hexadecimal digit of
 * the depth.
 */
export const [DEPTH_ROUNDS, DIGIT_BITS, DEPTH_TARGETS] = [3, 4, 4];
export const DEPTH_STEPS = 2 ** (DEPTH_ROUNDS * DIGIT_BITS);
/** Replaces a pixel's digits where the splats' opacity never reaches 0.5. */
export const NO_CROSSING = 0xffffffff;

/** A line of shader code for each target of a round. */
export const eachTarget = (line: (index: number) => string): string =>
  Array.from({ length: DEPTH_TARGETS }, (_, i) => line(i)).join('\n');

/** Whether the draw itself needs the effects' program. Depth is written by passes of its own. */
export const changesPicture = ({ planes, fog, logDepth }: Effects): boolean =>
  Boolean(planes?.length || fog || logDepth);

const EFFECT_FIELDS = {
  /** A plane in each column. */
  firstPlanes: 'mat4',
  lastPlanes: 'mat4',
  /** Its alpha is 0 without fog. */
  fogColor: 'vec4',
  /** Near, far and density. */
  fogReach: 'vec3',
  round: 'uint',
  /** Its scale is 0 for the projection's own depth. */
  logDepth: 'vec3',
  /** The first slot of the span that a shadow's draw covers. */
  firstSlot: 'uint',
  /** The distances of the first and the last depth step. Steps are logarithmic, unless the camera is orthographic. */
  depthReach: 'vec2',
  /** The viewport's corner in the target. */
  corner: 'vec2',
} as const;

/** The effects' first field starts a texel, so this record is a frame's uniforms followed by the effects'. */
export const EFFECT_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', { ...VIEW_FIELDS, ...EFFECT_FIELDS });
const OWN_UNIFORMS = /* @__PURE__ */ new RecordType('Effects', EFFECT_FIELDS);

type OfPass = Partial<Pick<Values<typeof EFFECT_FIELDS>, 'round' | 'firstSlot' | 'depthReach' | 'corner'>>;

export function effectUniforms(ofView: Uint32Array, { planes = [], fog, logDepth }: Effects, ofPass: OfPass = {}) {
  const uniforms = new Uint32Array(EFFECT_UNIFORMS.words);
  const own = OWN_UNIFORMS.pack({
    firstPlanes: planes.slice(0, 4).flat(),
    lastPlanes: planes.slice(4).flat(),
    fogColor: fog ? [...fog.color, 1] : [],
    fogReach: fog ? [fog.near, fog.far, fog.density] : [],
    logDepth: logDepth ?? [],
    round: 0,
    firstSlot: 0,
    depthReach: [],
    corner: [],
    ...ofPass,
  });
  uniforms.set(ofView);
  uniforms.set(own, VIEW_UNIFORMS.words);
  return uniforms;
}

/** Returns the range of distances in which a camera can see centres, with a margin if an edit may move them. */
export function depthReachOf(
  { instances }: World,
  { view, projection, depthRange, orthographic }: Viewpoint,
): number[] {
  let [nearest, farthest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { box, toWorld, edit } of instances) {
    if (!box) continue;
    const { min, max } = transformBox(view, transformBox(toWorld, box));
    const room = edit ? 2 * Math.max(...max.map((value, i) => value - min[i])) : 0;
    nearest = Math.min(nearest, -max[2] - room);
    farthest = Math.max(farthest, -min[2] + room);
  }
  const [z, w] = [row(projection, 2), row(projection, 3)];
  const near = (z[3] - depthRange[0] * w[3]) / (z[2] - depthRange[0] * w[2]);
  // A scene that is still loading has no box.
  if (nearest > farthest) return [near, near + 1e4 * Math.max(1, Math.abs(near))];
  const start = Math.max(nearest, orthographic ? near : Math.max(near, 1e-6));
  return [start, Math.max(farthest, start + 1e-3 * Math.max(Math.abs(start), 1e-3))];
}

/**
 * Collects what a shadow's draw needs. It uses no sort order and no view, since a light affects neither colours nor
 * levels.
 */
export function casterOf(stages: Stages, instance: Instance, light: Viewpoint) {
  const { world, workBuffer, settings, backend } = stages;
  const planes = stages.update();
  const spans = world.spansOf([instance]);
  const [run] = instance.runs;
  if (!planes || spans.length === 0) return null;
  const values = { ...valuesOf(instance, light), soleOwner: run.set.flags, instancesAt: 0 };
  const uniformsFor = (count: number) => viewUniforms(light, settings, backend.depthRange[0], { ...values, count });
  return { format: workBuffer.format, planes, spans, uniformsFor };
}
