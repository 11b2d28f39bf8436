// The levels of detail of one region of a streamed scene.
import { buffersOf } from '../../runtime/buffers.js';
import type { Scope } from '../raster/scope.js';
import { countCheaper, MERGE_WORDS } from './budget.js';
import { discardSplats, outlineOf } from './rows.js';
import { cut, type Manner, type Merged, merge, plan } from './tasks.js';

/** The bits of the least cost of a merge across leaves, `kCostAcrossLeaves` of src/simplify/cluster.hpp. */
const ACROSS_LEAVES = new Uint32Array(Float32Array.of(1e30).buffer)[0];

/** One plan gives this many levels. The last is the source of the next plan, so the work falls as the levels do. */
const LEVELS_FOR_PLAN = 2;

/** The scope of a step that takes the work from `start` to `end`. Its buffers stay here. */
const stepOf = (scope: Scope, start: number, end: number): Scope => ({
  signal: scope.signal,
  transfer: [],
  call: ((name: 'report', [done]: [number]) => scope.call(name, [start + done * (end - start)])) as Scope['call'],
});

/** Levels of a half of the splats, a quarter and so on. No merge joins two leaves, so each leaf keeps its own part. */
export async function halve(
  { halvings, manner, antialiased, ...finest }: Merged & { halvings: number; manner: Manner; antialiased: boolean },
  scope: Scope,
): Promise<Merged[]> {
  const levels: Merged[] = [];
  if (finest.splats.count === 0) return levels;
  const cells = await cut({ outline: outlineOf(finest.splats), mostSplats: finest.splats.count }, stepOf(scope, 0, 0));
  const unit = cells[0]?.unit ?? 1;
  const doneBy = (level: number): number => 1 - 2 ** -level;
  while (levels.length < halvings) {
    const source = { ...(levels.at(-1) ?? finest), unit, antialiased };
    const planning = stepOf(scope, doneBy(levels.length), doneBy(levels.length + (manner.refits ? 0.1 : 1.5)));
    const { merges, exposure } = await plan(source, planning);
    const mostMerges = countCheaper(merges, ACROSS_LEAVES);
    for (let i = 0; i < LEVELS_FOR_PLAN && levels.length < halvings; i++) {
      const wanted = Math.ceil(finest.splats.count / 2 ** (levels.length + 1));
      const made = merges.subarray(0, MERGE_WORDS * Math.min(mostMerges, source.splats.count - wanted));
      const merging = stepOf(scope, doneBy(levels.length), doneBy(levels.length + 1));
      levels.push(await merge({ ...source, merges: made, exposure, ...manner }, merging));
    }
  }
  discardSplats(finest.splats);
  scope.transfer.push(...levels.flatMap(({ splats }) => buffersOf(splats)));
  return levels;
}
