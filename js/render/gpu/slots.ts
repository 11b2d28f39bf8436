import { endOf, mergeRanges, type Range } from '../../math/range.js';

/** A range of a set's splats that lies in consecutive slots, from `slot` on. */
export interface Run extends Range {
  readonly slot: number;
}

export const slotsOf = ({ slot, count }: Run): Range => ({ first: slot, count });

/** Returns the part of a run that holds the given range of its splats. */
export const runWithin = (run: Run, { first, count }: Range): Run => ({
  first,
  count,
  slot: run.slot + first - run.first,
});

/**
 * Takes up to `count` slots from the `gaps` that begin below `limit`. It uses one gap if that has them all below the
 * limit. Otherwise it uses several, for as long as `mustSplit(left)` says that the rest fits nowhere else. Returns the
 * spans, and how many slots are still needed.
 */
export function takeFromGaps(
  gaps: Range[],
  count: number,
  limit: number,
  mustSplit: (left: number) => boolean,
): [Range[], number] {
  const spans: Range[] = [];
  let left = count;
  let index = gaps.findIndex((gap) => gap.count >= count && gap.first + count <= limit);
  while (left > 0) {
    if (index < 0 && mustSplit(left)) index = gaps.findIndex((gap) => gap.first < limit);
    if (index < 0) break;
    const gap = gaps[index];
    const taken = Math.min(left, gap.count);
    spans.push({ first: gap.first, count: taken });
    gap.first += taken;
    gap.count -= taken;
    left -= taken;
    if (gap.count === 0) gaps.splice(index, 1);
    index = -1;
  }
  return [spans, left];
}

/** Allocates slots. A request may be split into several spans, so that gaps never make the planes grow. */
export class SlotAllocator {
  /** One past the highest slot in use. */
  end = 0;
  used = 0;
  #gaps: Range[] = [];

  /** Takes `count` slots, below `capacity` if there are enough there. One span is preferred, and a low one. */
  take(count: number, capacity = Number.POSITIVE_INFINITY): Range[] {
    const [spans, left] = takeFromGaps(this.#gaps, count, capacity, (left) => this.end + left > capacity);
    if (left > 0) spans.push({ first: this.end, count: left });
    this.end += left;
    this.used += count;
    return spans;
  }

  give(spans: readonly Range[]): void {
    for (const { count } of spans) this.used -= count;
    this.#gaps = mergeRanges([...this.#gaps, ...spans]);
    const last = this.#gaps.at(-1);
    if (!last || endOf(last) < this.end) return;
    this.end = last.first;
    this.#gaps.pop();
  }
}
