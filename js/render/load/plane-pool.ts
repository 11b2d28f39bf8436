import {
  bytesOf,
  capacityFor,
  copyPlanes,
  createPlanes,
  destroyPlanes,
  type PlaneStore,
  type Planes,
  type PlaneWords,
  resizePlanes,
  wholeRows,
} from '../gpu/planes.js';
import { type Run, SlotAllocator, slotsOf } from '../gpu/slots.js';

/** A run, and the planes that it lies in. `PlanePool.trim` may move it to others. */
export interface StoredRun extends Run {
  readonly planes: Planes;
}

type MovableRun = { -readonly [Key in keyof StoredRun]: StoredRun[Key] };

/** Small sets share planes of about this many bytes, so they allocate nothing, and one draw copies or shades many. */
const PAGE_BYTES = 1 << 22;
/** A set is small if a page has room for this many like it. */
const SETS_A_PAGE = 4;

/** Planes that sets share. A group's only page grows and shrinks with its sets. Additional pages have the full size. */
interface Page {
  readonly planes: Planes;
  readonly group: PageGroup;
  readonly slots: SlotAllocator;
  readonly runs: Set<MovableRun>;
  size: number;
}

interface PageGroup {
  readonly pages: Set<Page>;
  readonly pageSlots: number;
}

/** Allocates all planes of splats except the work buffer's. */
export class PlanePool {
  readonly #store: PlaneStore;
  readonly #all = new Map<Planes, Page | null>();
  readonly #groups = new Map<string, PageGroup>();

  constructor(store: PlaneStore) {
    this.#store = store;
  }

  /**
   * Room for `count` items. It is one run unless they are more than the device's planes can hold. Small sets with the same
   * `words` and `groupName` share planes.
   */
  take(words: PlaneWords, count: number, groupName: string): StoredRun[] {
    const capacity = capacityFor(this.#store, words);
    const itemBytes = Object.values(words).reduce((sum, each) => sum + 4 * each, 0);
    const pageSlots = Math.min(capacity, wholeRows(PAGE_BYTES / itemBytes));
    if (count > 0 && count * SETS_A_PAGE <= pageSlots) {
      const key = groupName + JSON.stringify(words);
      const group = this.#groups.get(key) ?? { pages: new Set(), pageSlots };
      this.#groups.set(key, group);
      const run = { planes: {}, first: 0, slot: 0, count };
      if (!this.#place(run, group.pages)) this.#place(run, [this.#addPage(group, words, count)]);
      return [run];
    }
    const runs: StoredRun[] = [];
    for (let first = 0; first < count; first += capacity) {
      const size = Math.min(capacity, count - first);
      const planes = createPlanes(this.#store, words, size);
      this.#all.set(planes, null);
      runs.push({ planes, first, slot: 0, count: size });
    }
    return runs;
  }

  #addPage(group: PageGroup, words: PlaneWords, count: number): Page {
    const size = Math.min(group.pageSlots, group.pages.size > 0 ? group.pageSlots : wholeRows(count));
    const planes = createPlanes(this.#store, words, size);
    const page: Page = { planes, group, slots: new SlotAllocator(), runs: new Set(), size };
    group.pages.add(page);
    this.#all.set(planes, page);
    return page;
  }

  /** Gives a run slots in the first of `pages` that has room, and returns whether any had. */
  #place(run: MovableRun, pages: Iterable<Page>): boolean {
    for (const page of pages) {
      const { slots, group } = page;
      const spans = slots.take(run.count);
      if (slots.end > group.pageSlots) {
        slots.give(spans);
        continue;
      }
      if (slots.end > page.size) this.#resize(page, Math.max(slots.end, 2 * page.size));
      page.runs.add(Object.assign(run, { planes: page.planes, slot: spans[0].first }));
      return true;
    }
    return false;
  }

  #resize(page: Page, count: number): void {
    page.size = Math.min(page.group.pageSlots, wholeRows(count));
    resizePlanes(this.#store, page.planes, page.size);
  }

  give(runs: readonly StoredRun[]): void {
    for (const run of runs) this.#leave(run, run);
  }

  /** Frees the place that `run` has, or had before it moved. */
  #leave(run: StoredRun, place: StoredRun): void {
    const page = this.#all.get(place.planes);
    page?.runs.delete(run);
    page?.slots.give([slotsOf(place)]);
    if (!page?.runs.size && this.#all.delete(place.planes)) {
      page?.group.pages.delete(page);
      destroyPlanes(this.#store, place.planes);
    }
    const [first, second] = page?.group.pages ?? [];
    if (first && !second && 2 * wholeRows(first.slots.end) <= first.size) this.#resize(first, first.slots.end);
  }

  /** Frees pages that are at most half full, by moving their sets into the gaps of fuller ones. */
  trim(): void {
    for (const { pages, pageSlots } of this.#groups.values()) {
      const fullestFirst = [...pages].sort((a, b) => b.slots.used - a.slots.used);
      for (let page = fullestFirst.pop(); page && 2 * page.slots.used <= pageSlots; page = fullestFirst.pop()) {
        for (const run of page.runs) {
          const before = { ...run };
          if (!this.#place(run, fullestFirst)) break;
          copyPlanes(this.#store, before.planes, run.planes, { first: before.slot, count: run.count, slot: run.slot });
          this.#leave(run, before);
        }
      }
    }
  }

  /** Destroys everything at once. Runs that are given back later are ignored. */
  clear(): void {
    for (const planes of this.#all.keys()) destroyPlanes(this.#store, planes);
    this.#all.clear();
    this.#groups.clear();
  }

  get bytes(): { sh: number; rest: number } {
    const all = [...this.#all.keys()];
    const sh = all.reduce((sum, planes) => sum + (planes.sh?.bytes ?? 0), 0);
    return { sh, rest: all.reduce((sum, planes) => sum + bytesOf(planes), 0) - sh };
  }
}
