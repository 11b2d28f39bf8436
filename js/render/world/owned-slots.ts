import { between, endOf, mergeRanges, type Range } from '../../math/range.js';
import { SlotAllocator, takeFromGaps } from '../gpu/slots.js';

/** All the slots of a block have one owner, so a shader finds a slot's placement in a table this many times shorter. */
export const BLOCK_SLOTS = 64;

const blocksFor = (count: number): number => Math.ceil(count / BLOCK_SLOTS);

/** Allocates the work buffer's slots to owners, which are numbers. */
export class OwnedSlots {
  /** The owner of each block below `end`. A free block's entry is arbitrary. */
  owners = new Uint32Array();
  /** Counts the changes to `owners`. */
  revision = 0;
  readonly #blocks = new SlotAllocator();
  /** For each owner that has any blocks: how many, and the slots that it is not using in them. */
  readonly #holdings = new Map<number, { blocks: number; gaps: Range[] }>();

  /** One past the highest block in use, in slots. */
  get end(): number {
    return this.#blocks.end * BLOCK_SLOTS;
  }

  get used(): number {
    return this.#blocks.used * BLOCK_SLOTS;
  }

  /** The owner of every block, if one has them all. */
  get soleOwner(): number | undefined {
    return this.#holdings.size === 1 ? this.#holdings.keys().next().value : undefined;
  }

  /** Takes `count` slots, below `capacity` if there are enough there. */
  take(owner: number, count: number, capacity: number): Range[] {
    const holding = this.#holdings.get(owner) ?? { blocks: 0, gaps: [] };
    this.#holdings.set(owner, holding);
    const [spans, left] = takeFromGaps(holding.gaps, count, capacity, (left) => this.used + left > capacity);
    if (left === 0) return spans;

    holding.blocks += blocksFor(left);
    for (const blocks of this.#blocks.take(blocksFor(left), capacity / BLOCK_SLOTS)) {
      this.#mark(blocks, owner);
      spans.push({ first: blocks.first * BLOCK_SLOTS, count: blocks.count * BLOCK_SLOTS });
    }
    const last = spans[spans.length - 1];
    const unused = blocksFor(left) * BLOCK_SLOTS - left;
    last.count -= unused;
    if (unused > 0) holding.gaps.push({ first: endOf(last), count: unused });
    return mergeRanges(spans);
  }

  #mark(blocks: Range, owner: number): void {
    const end = endOf(blocks);
    if (end > this.owners.length) {
      const longer = new Uint32Array(Math.max(end, 2 * this.owners.length));
      longer.set(this.owners);
      this.owners = longer;
    }
    this.owners.fill(owner, blocks.first, end);
    this.revision++;
  }

  /** Frees the spans of each owner, and the blocks that this leaves empty. */
  give(spansOf: ReadonlyMap<number, readonly Range[]>): void {
    const freed: Range[] = [];
    for (const [owner, spans] of spansOf) {
      const holding = this.#holdings.get(owner) ?? { blocks: 0, gaps: [] };
      holding.gaps = mergeRanges([...holding.gaps, ...spans]).flatMap((gap) => {
        const blocks = between(blocksFor(gap.first), Math.floor(endOf(gap) / BLOCK_SLOTS));
        if (blocks.count === 0) return gap;
        freed.push(blocks);
        holding.blocks -= blocks.count;
        const head = between(gap.first, blocks.first * BLOCK_SLOTS);
        const tail = between(endOf(blocks) * BLOCK_SLOTS, endOf(gap));
        return [head, tail].filter(({ count }) => count > 0);
      });
      if (holding.blocks === 0) this.#holdings.delete(owner);
    }
    this.#blocks.give(freed);
  }
}
