/** Each range costs calls to the GPU, so beyond this many, those that lie closest are joined. */
const MOST_RANGES = 64;

/** The splats from `first` up to `end`. */
export interface Range {
  first: number;
  end: number;
}

/** Sorts ranges, and joins those that overlap or have no more than `gap` between them. */
export function joinRanges(ranges: readonly Range[], gap = 0): Range[] {
  const joined: Range[] = [];
  for (const { first, end } of [...ranges].sort((a, b) => a.first - b.first)) {
    const last = joined.at(-1);
    if (last && first <= last.end + gap) last.end = Math.max(last.end, end);
    else joined.push({ first, end });
  }
  return joined.length > MOST_RANGES ? joinRanges(joined, 2 * gap + 1) : joined;
}
