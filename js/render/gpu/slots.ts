/** Consecutive places in some planes. */
export interface Span {
  slot: number;
  count: number;
}

/** Consecutive splats of a set, from splat `offset` on, and the span that they lie in. */
export interface Run extends Span {
  readonly offset: number;
}

export const splatsIn = (parts: readonly { count: number }[]): number =>
  parts.reduce((sum, { count }) => sum + count, 0);

/** Sorts spans by slot and joins those that touch. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { slot, count } of [...spans].sort((a, b) => a.slot - b.slot)) {
    const last = merged.at(-1);
    if (last && last.slot + last.count === slot) last.count += count;
    else merged.push({ slot, count });
  }
  return merged;
}

/**
 * Takes up to `count` slots out of `gaps`: from one that has them all, or else from several for as long as
 * `mustSplit(left)` says that what is left has no other place. Gives the spans, and how many slots are left to find.
 */
export function takeFromGaps(gaps: Span[], count: number, mustSplit: (left: number) => boolean): [Span[], number] {
  const spans: Span[] = [];
  let left = count;
  const takeFrom = (index: number): void => {
    const gap = gaps[index];
    const taken = Math.min(left, gap.count);
    spans.push({ slot: gap.slot, count: taken });
    gap.slot += taken;
    gap.count -= taken;
    left -= taken;
    if (gap.count === 0) gaps.splice(index, 1);
  };
  const fitting = gaps.findIndex((gap) => gap.count >= count);
  if (fitting >= 0) takeFrom(fitting);
  while (left > 0 && gaps.length > 0 && mustSplit(left)) takeFrom(0);
  return [spans, left];
}

/** Hands out slots. A request may be met in several spans, so that gaps never make the planes grow. */
export class SlotAllocator {
  /** One past the highest slot in use. */
  end = 0;
  used = 0;
  #gaps: Span[] = [];

  /** Takes `count` slots, below `capacity` if there are enough there. One span is preferred, and a low one. */
  take(count: number, capacity = Number.POSITIVE_INFINITY): Span[] {
    const [spans, left] = takeFromGaps(this.#gaps, count, (left) => this.end + left > capacity);
    if (left > 0) spans.push({ slot: this.end, count: left });
    this.end += left;
    this.used += count;
    return spans;
  }

  give(spans: readonly Span[]): void {
    for (const { count } of spans) this.used -= count;
    this.#gaps = mergeSpans([...this.#gaps, ...spans]);
    const last = this.#gaps.at(-1);
    if (!last || last.slot + last.count < this.end) return;
    this.end = last.slot;
    this.#gaps.pop();
  }
}
