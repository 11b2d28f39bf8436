import { type Point, same } from '../../math/matrix.js';
import { between, intersection, mergeIntoFew, mergeRanges, type Range, totalCount } from '../../math/range.js';
import { splatLayouts } from '../../splat/layouts.js';
import type { ShownRange } from '../../stream/host.js';
import { expectRoom, type PlaneStore, wholeRows } from '../gpu/planes.js';
import { SlotAllocator, slotsOf } from '../gpu/slots.js';
import { PlanePool } from '../load/plane-pool.js';
import { FLAG_BITS, type SetOwner, type SplatSet } from '../load/splat-set.js';
import type { CentreStore, Memory } from '../load/storage.js';
import type { Instance, InstanceEdit, PlacedRun, RunPart } from './instance.js';
import { BLOCK_SLOTS, OwnedSlots } from './owned-slots.js';

/** What the work buffer has to copy for an instance. `isWhole` if it keeps nothing from an earlier copy. */
export interface DueCopy {
  parts: RunPart[];
  isWhole: boolean;
}

/** The splats of a run that may be drawn. */
const readyIn = ({ set, first, count }: PlacedRun): number =>
  Math.max(0, Math.min(count, (set.storage?.ready ?? 0) - first));

/** The value that a shader reads from a slot's block: the instance's index and the set's flags. */
const ownerOf = (instance: Instance, set: SplatSet): number => (instance.index << FLAG_BITS) | set.flags;

/** As many as one WebGPU dispatch can reach. */
const MAX_SLOTS = 65535 * 4096;
/** The work buffer grows by this factor. A small one doubles, by up to `MAX_DOUBLING` slots, to reach its size in few steps. */
const GROWTH = 1.125;
const MAX_DOUBLING = 1 << 16;
/** At rest, a buffer with more than `MAX_AT_REST` times the slots in use is cut down to `TRIMMED` times. */
const [MAX_AT_REST, TRIMMED] = [1.25, 1.0625];

/**
 * Tracks which splats lie in which slots. Each change makes a new version. Slots that a version freed are not reused
 * while any camera's order is older, so an order is always drawn with the splats that it was made for. The other stages
 * read the fields, and change them only through the methods.
 */
export class World implements SetOwner {
  readonly memory: Memory;
  readonly slots = new OwnedSlots();
  readonly sets = new Set<SplatSet>();
  /** The instances that have runs. */
  readonly instances = new Set<Instance>();
  /** The instances that have edits. */
  readonly edited = new Set<Instance>();
  version = 0;
  /** An order of an earlier version names slots that now hold something else. */
  validFrom = 0;
  /** Count the changes to the positions of instances' centres, and the changes to anything that affects the picture. */
  moves = 0;
  edits = 0;
  /** The slots that the work buffer should have. */
  capacity = 0;
  /** Runs that the work buffer does not have in full. */
  readonly #pending = new Set<PlacedRun>();
  /** Ranges of splats that an edit has changed since they were copied. */
  readonly #stale = new Map<Instance, Range[]>();
  /** Sets whose runs or storage have changed since `reviewSets` last settled them. */
  readonly #changedSets = new Set<SplatSet<PlacedRun>>();
  /** Instances whose bounds have changed since `updateOrigins`. */
  readonly #described = new Set<Instance>();
  readonly #maxSlots: number;
  readonly #changed: () => void;
  readonly #indices = new SlotAllocator();
  readonly #leaving: { version: number; runs: PlacedRun[]; emptied: boolean; gone(): void }[] = [];
  #live: Range[] | undefined;
  /** The version that `trim` last moved runs for. */
  #trimmedAt = 0;

  constructor(store: PlaneStore, sorter: CentreStore | null, changed: () => void) {
    this.memory = { store, pool: new PlanePool(store), sorter };
    this.#changed = changed;
    const max = Math.min(store.capacity(splatLayouts.large.transformA), MAX_SLOTS);
    this.#maxSlots = max - (max % BLOCK_SLOTS);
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

  /** Returns the slots in use after adding these ranges. Ranges with other flags than the first start a new block. */
  #usedWith(ranges: readonly ShownRange[]): number {
    const kinds = new Set(ranges.map(({ set }) => (set as SplatSet).flags)).size;
    return this.slots.used + totalCount(ranges) + Math.max(0, kinds - 1) * BLOCK_SLOTS;
  }

  /** Whether the ranges fit beside everything that has slots, shown or waiting to be retired. */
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
    for (const range of added) instance.shown.set(range, this.#place(instance, range, this.capacity));
    this.#grow();
    if (added.length + dropped.length > 0) this.#nextVersion();
    if (this.#leaving.length + dropped.length === 0) return Promise.resolve();
    const emptied = instance.shown.size === 0 && dropped.length > 0;
    return new Promise((gone) => this.#leaving.push({ version: this.version, runs: dropped, emptied, gone }));
  }

  get #isTooLarge(): boolean {
    return this.capacity > wholeRows(this.slots.used * MAX_AT_REST);
  }

  #grow(): void {
    const { capacity, slots } = this;
    if (slots.end <= capacity) return;
    const wanted = Math.max(slots.end, capacity * GROWTH, capacity + Math.min(capacity, MAX_DOUBLING));
    this.capacity = Math.min(wholeRows(wanted), this.#maxSlots);
  }

  /**
   * Frees memory that recent changes have left unused. Streamed runs in high slots get lower ones, as if they were new,
   * so the work buffer shrinks only at a later call, once the old slots have been retired.
   */
  trim(): void {
    this.memory.pool.trim();
    const limit = wholeRows(this.slots.used * TRIMMED);
    if (this.#leaving.length > 0 || !this.#isTooLarge) return;
    const moved: PlacedRun[] = [];
    for (const instance of this.#trimmedAt === this.version ? [] : this.instances) {
      const lower = (run: PlacedRun): PlacedRun | PlacedRun[] => {
        if (run.slot < limit || !run.set.isStreamed) return run;
        moved.push(run);
        return this.#place(instance, run, limit);
      };
      for (const [range, runs] of instance.shown) instance.shown.set(range, runs.flatMap(lower));
    }
    this.capacity = Math.min(this.capacity, Math.max(limit, wholeRows(this.slots.end)));
    if (moved.length === 0) return;
    this.#grow();
    this.#nextVersion();
    this.#trimmedAt = this.version;
    this.#leaving.push({ version: this.version, runs: moved, emptied: false, gone() {} });
  }

  /** Gives a range slots, under `limit` if there are enough there. */
  #place(instance: Instance, range: ShownRange, limit: number): PlacedRun[] {
    const set = range.set as SplatSet<PlacedRun>;
    if (!this.instances.has(instance)) instance.index = this.#indices.take(1)[0].first;
    this.instances.add(instance);
    this.#changedSets.add(set);
    let { first } = range;
    return this.slots.take(ownerOf(instance, set), range.count, limit).map(({ first: slot, count }) => {
      const run = { instance, set, first, slot, count, tint: range.tint, copied: 0 };
      first += count;
      set.runs.add(run);
      instance.runs.add(run);
      this.#pending.add(run);
      return run;
    });
  }

  /**
   * Frees the slots that were released up to `version`, the oldest that any camera may still draw. `rescue` is first
   * called with the sets that will lose slots but are still needed.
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
      this.#changedSets.add(set);
    }
    // A stream that swaps one range for another will need the room again, so much more must be unused before shrinking.
    const needed = wholeRows(this.slots.end);
    if (needed * (due.some(({ emptied }) => emptied) ? MAX_AT_REST : 2) <= this.capacity) this.capacity = needed;
    // Only a frame calls `trim`.
    if (this.#isTooLarge) this.#changed();
  }

  #free(runs: readonly PlacedRun[]): void {
    const spansOf = new Map<number, Range[]>();
    const indices: Range[] = [];
    for (const run of runs) {
      const { instance, set } = run;
      const spans = spansOf.get(ownerOf(instance, set)) ?? [];
      spansOf.set(ownerOf(instance, set), spans);
      spans.push(slotsOf(run));
      this.#pending.delete(run);
      instance.runs.delete(run);
      if (instance.runs.size > 0) continue;
      this.instances.delete(instance);
      indices.push({ first: instance.index, count: 1 });
    }
    this.slots.give(spansOf);
    this.#indices.give(indices);
  }

  /** Marks runs to be copied again. */
  touch(runs: Iterable<PlacedRun>): void {
    for (const run of runs) {
      run.copied = 0;
      this.#pending.add(run);
    }
  }

  /** Marks ranges of an instance's splats to be copied again. */
  touchRanges(instance: Instance, ranges: readonly Range[]): void {
    this.#stale.set(instance, mergeIntoFew([...(this.#stale.get(instance) ?? []), ...ranges]));
  }

  /** Copies an instance through an edit from now on or, with `null`, without one again. */
  setEdit(instance: Instance, edit: InstanceEdit | null): void {
    instance.edit = edit;
    if (edit) {
      this.edited.add(instance);
      return;
    }
    this.edited.delete(instance);
    this.#stale.delete(instance);
    this.touch(instance.runs);
    for (const { set } of instance.runs) this.#changedSets.add(set);
  }

  /** Sorts a run by its own centres, which have just changed, or with `undefined` by its set's centres again. */
  setMovedCentres(run: PlacedRun, moved: PlacedRun['moved']): void {
    if (!same(run.moved?.origin ?? [], moved?.origin ?? [])) this.#nextVersion();
    run.moved = moved;
    this.moves++;
  }

  /** Notes that a setting of an instance has changed, and whether that was its matrix. */
  instanceChanged(instance: Instance, hasMoved: boolean): void {
    if (hasMoved && instance.runs.size > 0) this.moves++;
    this.edits++;
  }

  boundsChanged(instance: Instance): void {
    this.#described.add(instance);
  }

  /**
   * Updates the origin of each instance that has new splats or bounds. An instance whose origin changes is copied
   * again.
   */
  updateOrigins(originFor: (instance: Instance) => Point): void {
    for (const { instance } of this.#pending) this.#described.add(instance);
    for (const instance of this.#described) {
      const origin = originFor(instance);
      if (!same(origin, instance.origin)) this.touch(instance.runs);
      instance.origin = origin;
    }
    this.#described.clear();
  }

  /** Returns the splats that have arrived or changed, and marks them as copied. */
  takeDueCopies(): Map<Instance, DueCopy> {
    const due = new Map<Instance, DueCopy>();
    const add = (run: PlacedRun, range: Range): void => {
      if (range.count === 0) return;
      const { instance } = run;
      const copy = due.get(instance) ?? { parts: [], isWhole: [...instance.runs].every(({ copied }) => copied === 0) };
      due.set(instance, copy);
      copy.parts.push({ ...range, run });
    };
    for (const [{ runs }, ranges] of this.#stale) {
      for (const run of runs) {
        for (const range of ranges) add(run, intersection(range, { first: run.first, count: run.copied }));
      }
    }
    this.#stale.clear();
    for (const run of this.#pending) {
      const ready = readyIn(run);
      add(run, between(run.first + run.copied, run.first + ready));
      run.copied = Math.max(run.copied, ready);
      if (run.copied === run.count) this.#pending.delete(run);
    }
    return due;
  }

  /** Queues a set for the next `reviewSets`. */
  review(set: SplatSet<PlacedRun>): void {
    this.#changedSets.add(set);
  }

  /** Passes each changed set to `settle`. A set stays queued until `settle` returns true for it. */
  reviewSets(settle: (set: SplatSet<PlacedRun>) => boolean): void {
    for (const set of this.#changedSets) if (settle(set)) this.#changedSets.delete(set);
  }

  /** Marks a whole set to be copied again, and then to be checked for whether it can be resident. */
  refill(set: SplatSet<PlacedRun>): void {
    this.touch(set.runs);
    this.#changedSets.add(set);
  }

  setChanged(set: SplatSet<PlacedRun>, replaced: boolean): void {
    if (replaced) this.refill(set);
    // A streamed file that has just arrived is in no order yet.
    if (set.runs.size > 0 || !set.isStreamed) this.#nextVersion();
  }

  /** Forgets everything that was on the GPU. */
  lose(): void {
    this.memory.pool.clear();
    for (const set of this.sets) set.adopt(null);
    this.#nextVersion();
    this.validFrom = this.version;
  }

  /** Visits each run of these instances that has splats to draw, with their number. */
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
  spansOf(instances: Iterable<Instance>): Range[] {
    const spans: Range[] = [];
    this.eachDrawn(instances, ({ slot }, count) => spans.push({ first: slot, count }));
    return mergeRanges(spans);
  }

  /** `spansOf` every instance. The same array until the version changes. */
  get live(): Range[] {
    this.#live ??= this.spansOf(this.instances);
    return this.#live;
  }
}
