// When the rounding of positions is worth a warning.
import type { LoadContext } from '../../runtime/context.js';
import type { WriteJob } from './module.js';

/** Every capture has a few splats that are smaller than any grid. */
const TOLERATED_SHARE = 0.01;

/** A millimetre, in a scene measured in metres. */
export const NOTICEABLE_DISTANCE = 0.001;

export interface Rounding {
  /** Starts the message: "SPZ". */
  cause: string;
  cure: string;
  /** A distance that is worth a warning however large the splats are. */
  noticeable?: number | undefined;
}

export const figure = (value: number): number => Number(value.toPrecision(2));

/** `address` is that of a `Drift`, of src/splat/drift.hpp. */
export function warnOfDrift(job: WriteJob, address: number, rounding: Rounding, context: LoadContext): void {
  const { cause, cure, noticeable = Infinity } = rounding;
  const [count, logSizeSum, farthest, displaced, farthestDisplaced] = new Float64Array(job.copy(address, 5 * 8));
  const typicalSize = Math.exp(logSizeSum / count);
  if (!(displaced > TOLERATED_SHARE * count || farthestDisplaced > typicalSize || farthest > noticeable)) return;
  const beside = displaced > 0 ? `, and ${displaced} of ${count} by more than their size` : '';
  const message = `${cause} moves splats by up to ${figure(farthest)}${beside}. ${cure}`;
  context.notify({ code: 'precision-lost', path: '', message });
}
