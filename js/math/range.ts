/** `count` consecutive items from index `first` on: splats of a scene, or slots of a plane. */
export interface Range {
  first: number;
  count: number;
}

/** One past the last index. */
export const endOf = ({ first, count }: Range): number => first + count;

/** The range from `first` up to `end`. It is empty unless `end` is greater. */
export const between = (first: number, end: number): Range => ({ first, count: Math.max(0, end - first) });

export const intersection = (a: Range, b: Range): Range =>
  between(Math.max(a.first, b.first), Math.min(endOf(a), endOf(b)));

export const contains = (range: Range, index: number): boolean => index >= range.first && index < endOf(range);

export const totalCount = (ranges: readonly Range[]): number => ranges.reduce((sum, { count }) => sum + count, 0);

/** Sorts ranges, and joins those that overlap or have no more than `gap` between them. */
export function mergeRanges(ranges: readonly Range[], gap = 0): Range[] {
  const merged: Range[] = [];
  for (const { first, count } of [...ranges].sort((a, b) => a.first - b.first)) {
    const last = merged.at(-1);
    if (last && first <= endOf(last) + gap) last.count = Math.max(last.count, first + count - last.first);
    else merged.push({ first, count });
  }
  return merged;
}

/** Like `mergeRanges`, with the smallest gap that leaves at most `max` ranges. Each range costs calls to the GPU. */
export function mergeIntoFew(ranges: readonly Range[], max = 64, gap = 0): Range[] {
  const merged = mergeRanges(ranges, gap);
  return merged.length > max ? mergeIntoFew(merged, max, 2 * gap + 1) : merged;
}
