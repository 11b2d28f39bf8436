// Shares a number of merges among cells, by making all that cost less than one threshold.

/** The words of a `Merge` of src/simplify/merge_plan.hpp. The last is its cost. */
export const MERGE_WORDS = 3;

/** Costs are floats and not negative, so their bits order as they do. */
const INFINITE_COST = 0x7f800000;

/** How many of a plan's merges, which are sorted, cost less than `threshold`. */
export function countCheaper(merges: Uint32Array, threshold: number): number {
  let [low, high] = [0, merges.length / MERGE_WORDS];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (merges[MERGE_WORDS * (middle + 1) - 1] < threshold) low = middle + 1;
    else high = middle;
  }
  return low;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** How many of its merges each plan is to make, so that they come to `wanted`, or are all made. */
export function shareMerges(plans: readonly Uint32Array[], wanted: number): number[] {
  const cheaperThan = (threshold: number): number[] => plans.map((merges) => countCheaper(merges, threshold));
  let [low, high] = [0, INFINITE_COST];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (sum(cheaperThan(middle)) <= wanted) low = middle;
    else high = middle;
  }
  // Merges that cost exactly the threshold are shared in proportion: a scene made on a grid has many.
  const counts = cheaperThan(low);
  const ties = cheaperThan(high).map((count, i) => count - counts[i]);
  let tiesLeft = sum(ties);
  let left = Math.min(wanted - sum(counts), tiesLeft);
  return counts.map((count, i) => {
    const taken = ties[i] && Math.round((left * ties[i]) / tiesLeft);
    left -= taken;
    tiesLeft -= ties[i];
    return count + taken;
  });
}
