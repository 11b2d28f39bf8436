import type { Viewpoint } from './camera.js';
import { multiply, type Point, row, translation, vec3 } from './matrix.js';
import type { RendererSettings } from './types.js';

/** The `View` structure of the shaders, for positions relative to `origin`. `lowest` is the back end's least clip depth. */
export function viewUniforms(
  camera: Viewpoint,
  settings: RendererSettings,
  origin: Point,
  lowest: number,
): Float32Array {
  const { view, projection, width, height, depthRange, linear, eye, orthographic } = camera;
  const { blur, minPixelSize, alphaCutoff, radialSort } = settings;
  const toView = multiply(view, translation(origin));
  const toClip = new Float64Array(multiply(projection, toView));
  const low = Math.min(...depthRange);
  if (low < lowest) for (let i = 2; i < 16; i += 4) toClip[i] = (toClip[i] + toClip[i + 1]) / 2;
  const radial = radialSort && !orthographic;
  const sortBy = radial ? [...vec3((i) => eye[i] - origin[i]), 0] : row(toView, 2);
  // A cut-off of zero has no logarithm. Three standard deviations end a splat before this one matters.
  const cutoff = Math.max(alphaCutoff, 1e-6);
  return Float32Array.of(
    ...toClip,
    width,
    height,
    blur,
    minPixelSize,
    cutoff,
    +linear,
    Math.max(low, lowest),
    +radial,
    ...sortBy,
  );
}
