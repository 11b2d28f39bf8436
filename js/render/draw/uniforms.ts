import type { Viewpoint } from '../base/camera.js';
import type { RendererSettings } from '../base/types.js';
import { RecordType, type Values } from '../gpu/record.js';
import { TABLE_FIELDS } from './instance-table.js';

export const VIEW_FIELDS = {
  projection: 'mat4',
  /** The viewport in pixels. */
  size: 'vec2',
  blur: 'float',
  antialiasedBlur: 'float',
  minSize: 'float',
  alphaCutoff: 'float',
  /** The depth in clip space of whichever plane is lower, the near or the far. */
  lowestDepth: 'float',
  linearTarget: 'uint',
  radialSort: 'uint',
  /** The length of the order, unless the GPU sorts. */
  count: 'uint',
  /** No splat extends further than the square root of this, in standard deviations. */
  squaredReach: 'float',
  ...TABLE_FIELDS,
} as const;

/** For drawing, and for the GPU sort. */
export const VIEW_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', VIEW_FIELDS);

/** A cut-off of zero has no logarithm. Three standard deviations end a splat before this one matters. */
const MIN_CUTOFF = 1e-6;

/** `lowest` is the back end's minimum clip depth. `motionCutoff` is 0 for an exact picture. */
export function viewUniforms(
  { projection, width, height, depthRange, linear, orthographic }: Viewpoint,
  { blur, antialiasedBlur, minPixelSize, alphaCutoff, radialSort }: RendererSettings,
  lowest: number,
  rest: Values<typeof TABLE_FIELDS> & { count: number },
  motionCutoff = 0,
): Uint32Array {
  const low = Math.min(...depthRange);
  // From -1..1 to 0..1: the row of depths becomes the mean of itself and the row of w.
  const halved = (value: number, i: number): number => (i % 4 === 2 ? (value + projection[i + 1]) / 2 : value);
  return VIEW_UNIFORMS.pack({
    projection: low < lowest ? projection.map(halved) : projection,
    size: [width, height],
    blur,
    antialiasedBlur,
    minSize: minPixelSize,
    alphaCutoff: Math.max(alphaCutoff, motionCutoff / 4, MIN_CUTOFF),
    squaredReach: Math.min(9, -2 * Math.log(motionCutoff)),
    lowestDepth: Math.max(low, lowest),
    linearTarget: +linear,
    radialSort: +(radialSort && !orthographic),
    ...rest,
  });
}
