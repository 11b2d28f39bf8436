import type { Point } from '../../math/matrix.js';
import { splatLayouts } from '../../splat/layouts.js';
import type { ShownRange } from '../../stream/host.js';
import type { Editor } from '../edit/editor.js';
import { expectRoom, type PlaneStore, wholeRows } from '../gpu/planes.js';
import { mergeSpans, type Run, SlotAllocator, type Span, splatsIn } from '../gpu/slots.js';
import { PlanePool } from '../load/plane-pool.js';
import { FLAG_BITS, type SetOwner, type SplatSet } from '../load/splat-set.js';
import type { Memory } from '../load/storage.js';
import type { Sorter } from '../order/sorter.js';
import type { Instance } from './instance.js';
import { BLOCK_SLOTS, OwnedSlots } from './owned-slots.js';

/** A run in the work buffer. */
export interface PlacedRun extends Run {
  readonly instance: Instance;
  readonly set: SplatSet<PlacedRun>;
  readonly tint: Point | undefined;
  /** How many of its splats the work buffer has. */
  copied: number;
  /** Where the sorter has its centres, if an edit has moved them. */
  moved?: { sorterId: number; origin: Point } | undefined;
}

/** The splats of a run that may be drawn. */
export const readyIn = ({ set, offset, count }: PlacedRun): number =>
  Math.max(0, Math.min(count, (set.storage?.ready ?? 0) - offset));

/** What a shader learns of a slot from its block. */
const ownerOf = (instance: Instance, set: SplatSet): number => (instance.index << FLAG_BITS) | set.flags;

/** As many as one WebGPU dispatch can reach. */
const MAX_SLOTS = 65535 * 4096;
const GROWTH = 1.25;

/**
 * Which splats lie in which slots. Each change of that makes a new version. Slots that a version gave up are not
 * used again while any camera's order is older, so an order is always drawn with the splats that it was made for.
 */
export class World implements SetOwner {
  readonly memory: Memory;
  readonly slots = new OwnedSlots();
  readonly sets = new Set<SplatSet>();
  /** Those that have runs. */
  readonly instances = new Set<Instance>();
  /** Those of the instances that have edits. */
  readonly editors = new Set<Editor>();
  /** Runs that the work buffer does not have in full. */
  readonly pending = new Set<PlacedRun>();
  /** Sets whose runs or storage have changed since the work buffer last looked. */
  readonly changedSets = new Set<SplatSet<PlacedRun>>();
  /** Instances whose bounds have changed since then. */
  readonly described = new Set<Instance>();
  version = 0;
  /** An order of an earlier version names slots that now hold something else. */
  validFrom = 0;
  /** Counts the changes to the matrices of instances, and those to anything of them that is drawn. */
  moves = 0;
  edits = 0;
  /** The slots that the work buffer should have. */
  capacity = 0;
  readonly #maxSlots: number;
  readonly #changed: () => void;
  readonly #indices = new SlotAllocator();
  readonly #leaving: { version: number; runs: PlacedRun[]; emptied: boolean; gone(): void }[] = [];
  #live: Span[] | undefined;

  constructor(store: PlaneStore, sorter: Sorter | null, changed: () => void) {
    this.memory = { store, pool: new PlanePool(store), sorter };
    this.#changed = changed;
    const most = Math.min(store.capacity(splatLayouts.large.transformA), MAX_SLOTS);
    this.#maxSlots = most - (most % BLOCK_SLOTS);
  }

  /** One past the highest `index` of an instance. */
  get indexEnd(): number {
    return this.#indices.end;
  }

  #nextVersion(): void {
    this.version++;
    this.#live = undefined;
    this.#changed();
  }

  /** Throws `device-limit` unless `count` splats would fit if they were the only ones. */
  expectRoom(count: number): void {
    expectRoom(this.memory.store, count, this.#maxSlots);
  }

  /** The slots in use once there are these ranges too. Those with other flags than the first start a block of their own. */
  #usedWith(ranges: readonly ShownRange[]): number {
    const kinds = new Set(ranges.map(({ set }) => (set as SplatSet).flags)).size;
    return this.slots.used + splatsIn(ranges) + Math.max(0, kinds - 1) * BLOCK_SLOTS;
  }

  /** Whether the ranges fit beside all that has slots, shown or on its way out. */
  hasRoom(ranges: readonly ShownRange[]): boolean {
    return this.#usedWith(ranges) <= this.#maxSlots;
  }

  /** Replaces an instance's ranges; see `StreamHost.show`. */
  show(instance: Instance, ranges: readonly ShownRange[]): Promise<void> {
    const wanted = new Set(ranges);
    const added = [...wanted].filter((range) => range.count > 0 && !instance.shown.has(range));
    this.expectRoom(this.#usedWith(added));
    const dropped: PlacedRun[] = [];
    for (const [range, runs] of instance.shown) {
      if (wanted.has(range)) continue;
      instance.shown.delete(range);
      for (const run of runs) dropped.push(run);
    }
    for (const range of added) instance.shown.set(range, this.#place(instance, range));
    if (this.slots.end > this.capacity) {
      this.capacity = Math.min(wholeRows(Math.max(this.slots.end, this.capacity * GROWTH)), this.#maxSlots);
    }
    if (added.length + dropped.length > 0) this.#nextVersion();
    if (this.#leaving.length + dropped.length === 0) return Promise.resolve();
    const emptied = instance.shown.size === 0 && dropped.length > 0;
    return new Promise((gone) => this.#leaving.push({ version: this.version, runs: dropped, emptied, gone }));
  }

  #place(instance: Instance, range: ShownRange): PlacedRun[] {
    const set = range.set as SplatSet<PlacedRun>;
    if (!this.instances.has(instance)) instance.index = this.#indices.take(1)[0].slot;
    this.instances.add(instance);
    this.changedSets.add(set);
    let offset = range.offset;
    return this.slots.take(ownerOf(instance, set), range.count, this.capacity).map(({ slot, count }) => {
      const run = { instance, set, offset, slot, count, tint: range.tint, copied: 0 };
      offset += count;
      set.runs.add(run);
      instance.runs.add(run);
      this.pending.add(run);
      return run;
    });
  }

  /**
   * Frees what was given up by `version`, the oldest that any camera may still draw. `rescue` first gets the sets that
   * are to lose slots and to live on.
   */
  retire(version: number, rescue: (sets: SplatSet<PlacedRun>[]) => void): void {
    const later = this.#leaving.findIndex((leaving) => leaving.version > version);
    const due = this.#leaving.splice(0, later < 0 ? this.#leaving.length : later);
    const runs = due.flatMap((leaving) => leaving.runs);
    for (const leaving of due) {
      if (leaving.runs.length > 0) this.validFrom = Math.max(this.validFrom, leaving.version);
      leaving.gone();
    }
    if (runs.length === 0) return;

    for (const run of runs) run.set.runs.delete(run);
    const sets = [...new Set(runs.map(({ set }) => set))];
    rescue(sets.filter((set) => set.held || set.runs.size > 0));
    this.#free(runs);
    for (const set of sets) {
      set.freeIfUnused();
      this.changedSets.add(set);
    }
    // A stream that trades one range for another will want the room again, so it must leave much more unused.
    const needed = wholeRows(this.slots.end);
    if (needed * (due.some(({ emptied }) => emptied) ? GROWTH : 2) <= this.capacity) this.capacity = needed;
  }

  #free(runs: readonly PlacedRun[]): void {
    const spansOf = new Map<number, Span[]>();
    const indices: Span[] = [];
    for (const run of runs) {
      const { instance, set } = run;
      const spans = spansOf.get(ownerOf(instance, set)) ?? [];
      spansOf.set(ownerOf(instance, set), spans);
      spans.push(run);
      this.pending.delete(run);
      instance.runs.delete(run);
      if (instance.runs.size > 0) continue;
      this.instances.delete(instance);
      indices.push({ slot: instance.index, count: 1 });
    }
    this.slots.give(spansOf);
    this.#indices.give(indices);
  }

  /** Has runs copied again. */
  touch(runs: Iterable<PlacedRun>): void {
    for (const run of runs) {
      run.copied = 0;
      this.pending.add(run);
    }
  }

  /** Has all of a set copied again, and then looked at for whether it can be resident. */
  refill(set: SplatSet<PlacedRun>): void {
    this.touch(set.runs);
    this.changedSets.add(set);
  }

  setChanged(set: SplatSet<PlacedRun>, replaced: boolean): void {
    if (replaced) this.refill(set);
    this.#nextVersion();
  }

  /** Forgets everything that was on the GPU. */
  lose(): void {
    this.memory.pool.clear();
    for (const set of this.sets) set.adopt(null);
    this.#nextVersion();
    this.validFrom = this.version;
  }

  /** The runs of these instances that have splats to draw, and how many each has. */
  eachDrawn(instances: Iterable<Instance>, visit: (run: PlacedRun, ready: number) => void): void {
    for (const instance of instances) {
      for (const runs of instance.shown.values()) {
        for (const run of runs) {
          const ready = readyIn(run);
          if (ready > 0) visit(run, ready);
        }
      }
    }
  }

  /** The slots that hold splats of these instances to draw, in ascending order. */
  spansOf(instances: Iterable<Instance>): Span[] {
    const spans: Span[] = [];
    this.eachDrawn(instances, ({ slot }, count) => spans.push({ slot, count }));
    return mergeSpans(spans);
  }

  /** `spansOf` every instance. The same array until the version changes. */
  get live(): Span[] {
    this.#live ??= this.spansOf(this.instances);
    return this.#live;
  }
}
