export interface Span {
  slot: number;
  count: number;
}

/** Sorts spans by slot and joins those that touch. Spans for which `kind` differs stay apart. */
export function mergeSpans<S extends Span>(spans: S[], kind: (span: S) => number = () => 0): S[] {
  const merged: S[] = [];
  for (const span of spans.sort((a, b) => a.slot - b.slot)) {
    const last = merged.at(-1);
    if (last && last.slot + last.count === span.slot && kind(last) === kind(span)) last.count += span.count;
    else merged.push(span);
  }
  return merged;
}

/** Hands out the work buffer's slots. A request may be met in several spans, so gaps never make the buffer grow. */
export class SlotAllocator {
  /** One past the highest slot in use. */
  end = 0;
  used = 0;
  #gaps: Span[] = [];

  /** Takes `count` slots, below `capacity` if there are enough there. One span is preferred, and a low one. */
  take(count: number, capacity: number): Span[] {
    const spans: Span[] = [];
    const gaps = this.#gaps;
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
    while (left > 0 && gaps.length > 0 && this.end + left > capacity) takeFrom(0);
    if (left > 0) spans.push({ slot: this.end, count: left });
    this.end += left;
    this.used += count;
    return spans;
  }

  give(spans: readonly Span[]): void {
    for (const { slot, count } of spans) {
      this.#gaps.push({ slot, count });
      this.used -= count;
    }
    this.#gaps = mergeSpans(this.#gaps);
    const last = this.#gaps.at(-1);
    if (!last || last.slot + last.count < this.end) return;
    this.end = last.slot;
    this.#gaps.pop();
  }
}
