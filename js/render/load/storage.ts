import { endOf, intersection } from '../../math/range.js';
import { discard } from '../../runtime/buffers.js';
import {
  coefficientWords,
  PART_PLANES,
  type Palette,
  type Part,
  type PartsHeader,
  wordsOf,
} from '../../splat/parts.js';
import type { SplatFormat } from '../../splat/types.js';
import { expectRoom, type PlaneStore, type PlaneWords } from '../gpu/planes.js';
import { runWithin } from '../gpu/slots.js';
import type { PlanePool, StoredRun } from './plane-pool.js';

/** Keeps the centres of splats for the sort worker. */
export interface CentreStore {
  /** Rejects if the worker cannot be loaded. */
  readonly started: Promise<void>;
  /** Makes room for `count` centres, and returns their id. */
  addCentres(count: number): number;
  /** With `consume`, the part's plane moves to the worker. */
  setCentres(id: number, format: SplatFormat, part: Pick<Part, 'first' | 'transformA'>, consume: boolean): void;
  removeCentres(id: number): void;
}

/** Where a storage takes its memory from. */
export interface Memory {
  readonly store: PlaneStore;
  readonly pool: PlanePool;
  /** `null` where the GPU sorts. */
  readonly sorter: CentreStore | null;
}

/** The memory of one read of a file: its splats on the GPU, in their own space, and their centres in the sorter. */
export class Storage {
  readonly header: PartsHeader;
  /** `transformA` and `transformB`, and `color` too if there is no SH. `null` until it has been given a place. */
  geometry: readonly StoredRun[] | null = null;
  /** Whether `geometry` is a placement's own slots in the work buffer, and not a copy beside it. */
  resident = false;
  /** The base `color`, and `sh`. `null` if there is no SH. */
  readonly shading: readonly StoredRun[] | null = null;
  palette: (Omit<Palette, 'words'> & { run: StoredRun }) | null = null;
  readonly sorterId: number;
  /** How many splats, counted from the first, may be drawn. */
  ready = 0;
  readonly #memory: Memory;
  /** Where the first missing part begins, and the ends of the parts that have arrived out of order. */
  #arrived = 0;
  readonly #early = new Map<number, number>();
  #destroyed = false;

  constructor(memory: Memory, header: PartsHeader) {
    const { format, shDegree, shKind, count, origin, axes, antialiased, colorSpace } = header;
    this.header = { format, shDegree, shKind, count, origin: [...origin], axes, antialiased, colorSpace };
    this.#memory = memory;
    const { color, sh } = wordsOf(header);
    if (shDegree > 0) this.shading = this.#take({ color, sh }, count);
    this.sorterId = memory.sorter?.addCentres(count) ?? 0;
  }

  /** Planes are shared within a format, so that those of the old one empty when `dataFormat` changes. */
  #take(words: PlaneWords, count: number): StoredRun[] {
    return this.#memory.pool.take(words, count, this.header.format);
  }

  get geometryWords(): PlaneWords {
    const { color, transformA, transformB } = wordsOf(this.header);
    return this.shading ? { transformA, transformB } : { color, transformA, transformB };
  }

  /** The memory that it takes while it is not resident. */
  get bytes(): number {
    const words = Object.values(wordsOf(this.header)).reduce((sum, each) => sum + each);
    return 4 * (this.header.count * words + (this.palette?.entries ?? 0) * coefficientWords(this.header));
  }

  /** Gives its geometry planes of its own, which are still to be filled. */
  leaveWorkBuffer(): readonly StoredRun[] {
    this.resident = false;
    this.geometry = this.#take(this.geometryWords, this.header.count);
    return this.geometry;
  }

  /** Uses these work-buffer slots for its geometry, instead of its own planes. */
  resideIn(runs: readonly StoredRun[]): void {
    this.#memory.pool.give(this.geometry ?? []);
    this.geometry = runs;
    this.resident = true;
  }

  /** Uploads a part. With `consume` its arrays are ours, and are freed. */
  write(part: Part, consume: boolean): void {
    for (const run of this.geometry ?? this.leaveWorkBuffer()) this.#writeRun(run, part, this.geometryWords);
    const { color, sh } = wordsOf(this.header);
    for (const run of this.shading ?? []) this.#writeRun(run, part, { color, sh });
    this.#memory.sorter?.setCentres(this.sorterId, this.header.format, part, consume);
    if (consume) discard(...PART_PLANES.map((name) => part[name]));
    this.#early.set(part.first, endOf(part));
    for (let end = this.#early.get(this.#arrived); end !== undefined; end = this.#early.get(end)) {
      this.#early.delete(this.#arrived);
      this.#arrived = end;
    }
  }

  #writeRun(run: StoredRun, part: Part, words: PlaneWords): void {
    const { first, count, slot } = runWithin(run, intersection(run, part));
    for (const name of count > 0 ? PART_PLANES : []) {
      const [plane, data, each] = [run.planes[name], part[name], words[name]];
      if (!plane || !data || !each) continue;
      const start = (first - part.first) * each;
      this.#memory.store.write(plane, slot, data.subarray(start, start + count * each));
    }
  }

  writePalette({ entries, labelMask, words }: Palette): void {
    const { store } = this.#memory;
    const sh = coefficientWords(this.header);
    expectRoom(store, entries, store.capacity(sh));
    const [run] = this.#take({ sh }, Math.max(1, entries));
    this.palette = { entries, labelMask, run };
    if (run.planes.sh) store.write(run.planes.sh, run.slot, words);
  }

  get hasArrived(): boolean {
    return this.#arrived === this.header.count;
  }

  /** Makes the splats that have arrived drawable, and returns whether there are more than before. */
  publish(): boolean {
    const before = this.ready;
    if (this.palette || this.header.shKind !== 'labels') this.ready = this.#arrived;
    return this.ready > before;
  }

  destroy(): void {
    if (this.#destroyed) return;
    this.#destroyed = true;
    const own = this.resident ? [] : (this.geometry ?? []);
    this.#memory.pool.give([...own, ...(this.shading ?? []), ...(this.palette ? [this.palette.run] : [])]);
    this.#memory.sorter?.removeCentres(this.sorterId);
  }
}
