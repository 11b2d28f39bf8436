// The warning for a scene that is too far from its origin for the tight layout; docs/layouts.md has the bits.
import type { LoadContext } from '../runtime/context.js';
import type { DecodedHeader } from './planes.js';
import type { Bounds } from './types.js';

/** Positions are clamped to this distance from the origin. */
const MAX_REACH = 2 ** 21;
/** The bits of the Y coordinate, which has the fewest. */
const POSITION_BITS = 19;
/** Every capture has a few splats that are smaller than any grid. */
const TOLERATED_SHARE = 0.01;

export function warnOfCoarse(
  { count, origin }: DecodedHeader,
  bounds: Bounds,
  coarse: number,
  context: LoadContext,
): void {
  const reach = Math.max(
    ...[bounds.min, bounds.max].flatMap((corner) => corner.map((at, i) => Math.abs(at - origin[i]))),
  );
  if (coarse <= TOLERATED_SHARE * count && reach < MAX_REACH) return;
  const halfStep = 2 ** (Math.floor(Math.log2(reach)) + 1 - POSITION_BITS);
  const distance = Number(Math.max(halfStep, reach - MAX_REACH).toPrecision(2));
  const centre = bounds.min.map((low, i) => Math.round((low + bounds.max[i]) / 2));
  const message = `The tight layout moves splats by up to ${distance} along an axis, and ${coarse} of ${count} perhaps by more than their size. Set origin near the splats (their middle is [${centre.join(', ')}]), or use compact.`;
  context.notify({ code: 'precision-lost', path: '', message });
}
