// Picking runs on the GPU, so that the main thread needs no copy of the scene.

import { vec3 } from '../../math/matrix.js';
import { contains, type Range } from '../../math/range.js';
import type { SplatFormat } from '../../splat/types.js';
import type { PickResult } from '../base/types.js';
import type { Stages } from '../copy/stages.js';
import { InstanceTable, TABLE_FIELDS } from '../draw/instance-table.js';
import type { Plane, Planes } from '../gpu/planes.js';
import { RecordType } from '../gpu/record.js';
import { slotsOf } from '../gpu/slots.js';
import type { Registry } from '../place/registry.js';
import { type PickRay, toRaySpace } from './rays.js';

/** The parts of the scheduler that picking uses. */
type PickStages = Stages & { readonly registry: Registry };

/** Here the instances' `toView` transforms to the ray's space. */
export const RAY_UNIFORMS = /* @__PURE__ */ new RecordType('Uniforms', {
  width: 'float',
  spread: 'float',
  near: 'float',
  far: 'float',
  ...TABLE_FIELDS,
});

/** The GPU writes each splat that a ray hits to one of this many cells of four words: slot, distance, alpha, unused. */
export const HIT_CELLS = 16384;

/** A ray with less total coverage than this has passed through haze, and has not hit a surface. */
const MIN_COVERAGE = 0.25;
const FARTHEST = 3e38;

/** What a back end needs to fill the cells. */
export interface Trace<P extends Plane = Plane> {
  format: SplatFormat;
  planes: Planes<P>;
  table: P;
  /** Not empty. */
  spans: readonly Range[];
  uniforms: Uint32Array;
}

/**
 * Returns the result of `trace` for a ray, or `null` if there are no splats. `trace` must submit its commands at once.
 */
export function traceRay<P extends Plane, Cells>(
  scheduler: PickStages,
  ray: PickRay,
  trace: (job: Trace<P>) => Cells,
): Cells | null {
  const { world, workBuffer, registry, backend } = scheduler;
  const only = ray.placement;
  const planes = scheduler.update() as Planes<P> | null;
  const chosen = only && registry.instanceOf(only);
  const spans = only ? world.spansOf(chosen ? [chosen] : []) : world.live;
  if (!planes || spans.length === 0) return null;
  const table = new InstanceTable(backend, { isTemporary: true });
  const uniforms = RAY_UNIFORMS.pack({
    ...ray,
    far: Math.min(ray.far, FARTHEST),
    ...table.update(world, { view: toRaySpace(ray), eye: ray.origin }),
  });
  try {
    return trace({ format: workBuffer.format, planes, table: table.plane as P, spans, uniforms });
  } finally {
    table.free();
  }
}

/**
 * Blends the hits from front to back, and returns the one at which the ray reaches half of its total coverage. Unlike
 * the nearest hit, that is not fooled by a faint floater.
 */
export function resolveHits(
  { world, registry }: PickStages,
  ray: PickRay,
  cells: Uint32Array | null,
): PickResult | null {
  if (!cells) return null;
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
  const hit = covered >= MIN_COVERAGE && hits.find((candidate) => candidate.covered >= covered / 2);
  if (!hit) return null;
  const run = [...world.instances].flatMap(({ runs }) => [...runs]).find((run) => contains(slotsOf(run), hit.slot));
  const placement = run && registry.placementOf(run.instance);
  if (!run || !placement) return null;
  const { distance, slot } = hit;
  const point = vec3((i) => ray.origin[i] + ray.direction[i] * distance);
  return { placement, point, distance, index: run.set.isStreamed ? null : run.first + slot - run.slot };
}
