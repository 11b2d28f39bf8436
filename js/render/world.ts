import { type Backend, expectRoom } from './backend.js';
import { type Matrix, type Point, translation } from './matrix.js';
import { mergeSpans, SlotAllocator, type Span } from './slots.js';
import type { Sorter } from './sorter.js';
import { type GpuSource, MAX_SLOTS, type SourceOwner, type Storage } from './source.js';
import type { Interval } from './stream-seam.js';
import type { Placement, ReadonlyBounds } from './types.js';

/** Consecutive splats of a source in consecutive slots. */
export interface Piece extends Span {
  readonly instance: Instance;
  readonly source: GpuSource;
  readonly offset: number;
  readonly tint: number;
  /** How many of its splats the work buffer has. */
  copied: number;
}

/** The splats of a piece that have arrived. */
export const readyIn = ({ source, offset, count }: Piece): number =>
  Math.max(0, Math.min(count, (source.storage?.ready ?? 0) - offset));

/** Ten bits a channel, in which 255 is one. */
const packTint = (tint: Point = [1, 1, 1]): number =>
  tint.reduce((word, value, i) => word | (Math.round(Math.max(0, Math.min(4, value)) * 255) << (10 * i)), 0);

/** A placement, as the work buffer and the sorter see it. */
export class Instance {
  readonly placement: Placement;
  /** From the scene's own axes to the world. */
  matrix: Matrix = translation();
  /** Red, green, blue and opacity factors. */
  color = [1, 1, 1, 1];
  /** In the scene's own axes. */
  clip: ReadonlyBounds | null = null;
  /** A sphere round most of it, in the world. */
  sphere: { center: Point; radius: number } | null = null;
  readonly shown = new Map<Interval, Piece[]>();
  /** Every piece that has slots, whether shown or on its way out. */
  readonly pieces = new Set<Piece>();

  constructor(placement: Placement) {
    this.placement = placement;
  }
}

export interface LiveSpan extends Span {
  flags: number;
}

/** The shown pieces as the sorter takes them. A run's transform is an index into `frames`. */
export interface SortTable {
  runs: Uint32Array;
  frames: { instance: Instance; origin: Point }[];
}

const splatsIn = (intervals: readonly Interval[]): number => intervals.reduce((sum, { count }) => sum + count, 0);

/** Slots come in whole rows of a texture. */
const GRANULE = 1024;
const GROWTH = 1.25;
const roundUp = (count: number): number => Math.ceil(count / GRANULE) * GRANULE;

/**
 * Which splats lie in which slots. Each change of that makes a new version. Slots that a version gave up are not
 * used again while any camera's order is older, so an order is always drawn with the splats that it was made for.
 */
export class World implements SourceOwner {
  readonly backend: Backend;
  readonly sorter: Sorter | null;
  readonly sources = new Set<GpuSource>();
  readonly storages = new Set<Storage>();
  /** Those that have pieces. */
  readonly instances = new Set<Instance>();
  /** Pieces that the work buffer does not have in full. */
  readonly pending = new Set<Piece>();
  version = 0;
  /** An order of an earlier version names slots that now hold something else. */
  validFrom = 0;
  /** Counts changes to the matrices of instances. */
  moves = 0;
  /** The slots that the work buffer should have. */
  capacity = 0;
  readonly #slots = new SlotAllocator();
  readonly #maxSlots: number;
  readonly #changed: () => void;
  readonly #leaving: { version: number; pieces: Piece[]; emptied: boolean; gone(): void }[] = [];
  #table: SortTable | undefined;
  #live: LiveSpan[] | undefined;

  constructor(backend: Backend, sorter: Sorter | null, changed: () => void) {
    this.backend = backend;
    this.sorter = sorter;
    this.#changed = changed;
    this.#maxSlots = Math.min(backend.capacity(4), MAX_SLOTS);
  }

  #nextVersion(): void {
    this.version++;
    this.#table = this.#live = undefined;
    this.#changed();
  }

  /** Throws `device-limit` unless `count` splats would fit if they were the only ones. */
  expectRoom(count: number): void {
    expectRoom(this.backend, count, this.#maxSlots);
  }

  /** Whether the intervals fit beside all that has slots, shown or on its way out. */
  hasRoom(intervals: readonly Interval[]): boolean {
    return this.#slots.used + splatsIn(intervals) <= this.#maxSlots;
  }

  /** Replaces an instance's intervals; see `StreamHost.show`. */
  show(instance: Instance, intervals: readonly Interval[]): Promise<void> {
    const wanted = new Set(intervals);
    const added = [...wanted].filter((interval) => interval.count > 0 && !instance.shown.has(interval));
    this.expectRoom(this.#slots.used + splatsIn(added));
    const dropped: Piece[] = [];
    for (const [interval, pieces] of instance.shown) {
      if (wanted.has(interval)) continue;
      instance.shown.delete(interval);
      for (const piece of pieces) dropped.push(piece);
    }
    for (const interval of added) instance.shown.set(interval, this.#place(instance, interval));
    if (this.#slots.end > this.capacity) {
      this.capacity = Math.min(roundUp(Math.max(this.#slots.end, this.capacity * GROWTH)), this.#maxSlots);
    }
    if (added.length + dropped.length > 0) this.#nextVersion();
    if (this.#leaving.length + dropped.length === 0) return Promise.resolve();
    const emptied = instance.shown.size === 0 && dropped.length > 0;
    return new Promise((gone) => this.#leaving.push({ version: this.version, pieces: dropped, emptied, gone }));
  }

  #place(instance: Instance, interval: Interval): Piece[] {
    const source = interval.source as GpuSource;
    const tint = packTint(interval.tint);
    let offset = interval.offset;
    this.instances.add(instance);
    return this.#slots.take(interval.count, this.capacity).map(({ slot, count }) => {
      const piece = { instance, source, offset, slot, count, tint, copied: 0 };
      offset += count;
      source.hold(1);
      instance.pieces.add(piece);
      this.pending.add(piece);
      return piece;
    });
  }

  /** Frees what was given up by `version`, the oldest that any camera may still draw. */
  retire(version: number): void {
    const spans: Span[] = [];
    let emptied = false;
    while (this.#leaving.length > 0 && this.#leaving[0].version <= version) {
      const [leaving] = this.#leaving.splice(0, 1);
      for (const piece of leaving.pieces) {
        spans.push(piece);
        this.pending.delete(piece);
        piece.instance.pieces.delete(piece);
        if (piece.instance.pieces.size === 0) this.instances.delete(piece.instance);
        piece.source.hold(-1);
        this.validFrom = Math.max(this.validFrom, leaving.version);
      }
      emptied ||= leaving.emptied;
      leaving.gone();
    }
    if (spans.length === 0) return;
    this.#slots.give(spans);
    // A stream that trades one interval for another will want the room again, so it must leave much more unused.
    const needed = roundUp(this.#slots.end);
    if (needed * (emptied ? GROWTH : 2) <= this.capacity) this.capacity = needed;
  }

  /** Has all of an instance copied again. */
  touch(instance: Instance, only?: GpuSource): void {
    for (const piece of instance.pieces) {
      if (only && piece.source !== only) continue;
      piece.copied = 0;
      this.pending.add(piece);
    }
  }

  sourceChanged(source: GpuSource, replaced: boolean): void {
    if (replaced) for (const instance of this.instances) this.touch(instance, source);
    this.#nextVersion();
  }

  /** Forgets everything that was on the GPU. */
  lose(): void {
    for (const source of this.sources) source.adopt(null);
    this.#nextVersion();
    this.validFrom = this.version;
  }

  #eachShown(instances: Iterable<Instance>, visit: (piece: Piece, ready: number) => void): void {
    for (const instance of instances) {
      for (const pieces of instance.shown.values()) {
        for (const piece of pieces) {
          const ready = readyIn(piece);
          if (ready > 0) visit(piece, ready);
        }
      }
    }
  }

  /** The slots that hold splats of these instances to draw, in ascending order. */
  spansOf(instances: Iterable<Instance>): LiveSpan[] {
    const spans: LiveSpan[] = [];
    this.#eachShown(instances, ({ slot, source }, count) => spans.push({ slot, count, flags: source.flags }));
    return mergeSpans(spans, (span) => span.flags);
  }

  /** `spansOf` every instance. The same array until the version changes. */
  get live(): LiveSpan[] {
    this.#live ??= this.spansOf(this.instances);
    return this.#live;
  }

  /** The same object until the version changes. */
  get table(): SortTable {
    if (this.#table) return this.#table;
    const words: number[] = [];
    const frames: SortTable['frames'] = [];
    this.#eachShown(this.instances, ({ instance, source: { storage, flags }, offset, slot }, count) => {
      if (!storage) return;
      const { origin } = storage;
      const last = frames.at(-1);
      if (last?.instance !== instance || last.origin.some((value, i) => value !== origin[i]))
        frames.push({ instance, origin });
      words.push(storage.sorterId, offset, count, slot + flags, frames.length - 1);
    });
    this.#table = { runs: new Uint32Array(words), frames };
    return this.#table;
  }
}
