import type { Viewpoint } from './camera.js';
import { invert, normalize, numbers, type Point, transform, vec3 } from './matrix.js';
import type { PickResult } from './types.js';
import type { World } from './world.js';

/** A ray that may stand for a pixel. Splats are widened by `width + spread · distance`, as blur widens them on screen. */
export interface Ray {
  origin: Point;
  /** Of unit length. */
  direction: Point;
  near: number;
  far: number;
  width: number;
  spread: number;
}

/** The GPU leaves each splat that a ray meets in one of this many cells of four words: slot, distance, alpha, unused. */
export const HIT_CELLS = 16384;

/** A ray that is stopped less than this has met haze, not a surface. */
const LEAST_COVERAGE = 0.25;

export function pixelRay(camera: Viewpoint, x: number, y: number, blur: number): Ray {
  const { projection: p, orthographic, depthRange } = camera;
  numbers([x, y], 2, 'x and y');
  const ndc = [(2 * x) / camera.width - 1, 1 - (2 * y) / camera.height];
  const toWorld = invert(camera.view);
  const origin = orthographic ? transform(toWorld, [(ndc[0] - p[12]) / p[0], (ndc[1] - p[13]) / p[5], 0]) : camera.eye;
  const step = transform(toWorld, orthographic ? [0, 0, -1] : [(ndc[0] + p[8]) / p[0], (ndc[1] + p[9]) / p[5], -1], 0);
  const length = Math.hypot(...step);
  const [near, far] = depthRange.map((depth) => ((p[14] - depth * p[15]) / (p[10] - depth * p[11])) * length);
  const sigma = (2 * Math.sqrt(blur)) / Math.abs(p[5] * camera.height);
  return {
    origin,
    direction: normalize(step),
    near,
    far: far > near ? far : Number.POSITIVE_INFINITY,
    width: orthographic ? sigma * length : 0,
    spread: orthographic ? 0 : sigma,
  };
}

/** The `Ray` structure of the shaders, relative to the work buffer's origin. */
export function rayUniforms({ origin, direction, near, far, width, spread }: Ray, workOrigin: Point): Float32Array {
  return Float32Array.of(
    ...vec3((i) => origin[i] - workOrigin[i]),
    width,
    ...direction,
    spread,
    near,
    Math.min(far, 3e38),
    0,
    0,
  );
}

/**
 * Blends the hits from front to back, and gives the one at which half of what the ray loses in all has been lost.
 * Unlike the nearest hit, that is not caught by a faint floater.
 */
export function resolveHits(cells: Uint32Array, ray: Ray, world: World): PickResult | null {
  const floats = new Float32Array(cells.buffer, cells.byteOffset, cells.length);
  const hits: { slot: number; distance: number; alpha: number; covered: number }[] = [];
  for (let i = 0; i < cells.length; i += 4) {
    if (floats[i + 2] > 0) hits.push({ slot: cells[i], distance: floats[i + 1], alpha: floats[i + 2], covered: 0 });
  }
  let covered = 0;
  for (const hit of hits.sort((a, b) => a.distance - b.distance || a.slot - b.slot)) {
    covered += (1 - covered) * hit.alpha;
    hit.covered = covered;
  }
  const hit = covered >= LEAST_COVERAGE && hits.find((candidate) => candidate.covered >= covered / 2);
  if (!hit) return null;
  for (const { pieces, placement } of world.instances) {
    for (const { slot, count } of pieces) {
      if (hit.slot < slot || hit.slot >= slot + count) continue;
      return { placement, point: vec3((i) => ray.origin[i] + ray.direction[i] * hit.distance), distance: hit.distance };
    }
  }
  return null;
}
