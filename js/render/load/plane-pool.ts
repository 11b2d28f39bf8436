import {
  bytesOf,
  capacityFor,
  createPlanes,
  destroyPlanes,
  type PlaneStore,
  type Planes,
  type PlaneWords,
  resizePlanes,
  wholeRows,
} from '../gpu/planes.js';
import { type Run, SlotAllocator, slotsOf } from '../gpu/slots.js';

/** A run, and the planes that it lies in. */
export interface StoredRun extends Run {
  readonly planes: Planes;
}

/** Sets up to this size share planes, so that one draw can copy or shade any number of them. */
const SMALL_SET = 1 << 14;
const MOST_SHARED_SLOTS = 1 << 20;

interface Shared {
  readonly key: string;
  readonly planes: Planes;
  readonly slots: SlotAllocator;
  size: number;
}

/** All planes of splats but the work buffer's. */
export class PlanePool {
  readonly #store: PlaneStore;
  readonly #all = new Map<Planes, Shared | null>();
  readonly #shared = new Map<string, Shared>();

  constructor(store: PlaneStore) {
    this.#store = store;
  }

  /**
   * Room for `count` items. It is one run unless they are more than the device's planes can hold. Small sets that name the
   * same `group` share planes, and `null` shares with none.
   */
  take(words: PlaneWords, count: number, group: string | null): StoredRun[] {
    const capacity = capacityFor(this.#store, words);
    const shared = group && count > 0 && count <= SMALL_SET && this.#takeShared(group, words, count, capacity);
    if (shared) return [shared];
    const runs: StoredRun[] = [];
    for (let first = 0; first < count; first += capacity) {
      const size = Math.min(capacity, count - first);
      const planes = createPlanes(this.#store, words, size);
      this.#all.set(planes, null);
      runs.push({ planes, first, slot: 0, count: size });
    }
    return runs;
  }

  #takeShared(group: string, words: PlaneWords, count: number, capacity: number): StoredRun | null {
    const key = group + JSON.stringify(words);
    const most = Math.min(capacity, MOST_SHARED_SLOTS);
    const shared = this.#shared.get(key) ?? { key, planes: {}, slots: new SlotAllocator(), size: 0 };
    if (shared.slots.end + count > most) return null;
    const [{ first: slot }] = shared.slots.take(count);
    if (shared.slots.end > shared.size) {
      const size = Math.min(most, wholeRows(Math.max(shared.slots.end, 1.5 * shared.size)));
      if (shared.size > 0) resizePlanes(this.#store, shared.planes, size);
      else Object.assign(shared.planes, createPlanes(this.#store, words, size));
      shared.size = size;
    }
    this.#shared.set(key, shared);
    this.#all.set(shared.planes, shared);
    return { planes: shared.planes, first: 0, slot, count };
  }

  give(runs: readonly StoredRun[]): void {
    for (const run of runs) {
      const shared = this.#all.get(run.planes);
      shared?.slots.give([slotsOf(run)]);
      if (shared && shared.slots.end > 0) {
        const needed = wholeRows(shared.slots.end);
        if (2 * needed > shared.size) continue;
        resizePlanes(this.#store, shared.planes, needed);
        shared.size = needed;
      } else if (this.#all.delete(run.planes)) {
        if (shared) this.#shared.delete(shared.key);
        destroyPlanes(this.#store, run.planes);
      }
    }
  }

  /** Destroys everything at once. Runs that are given back later are ignored. */
  clear(): void {
    for (const planes of this.#all.keys()) destroyPlanes(this.#store, planes);
    this.#all.clear();
    this.#shared.clear();
  }

  get bytes(): { sh: number; rest: number } {
    const all = [...this.#all.keys()];
    const sh = all.reduce((sum, planes) => sum + (planes.sh?.bytes ?? 0), 0);
    return { sh, rest: all.reduce((sum, planes) => sum + bytesOf(planes), 0) - sh };
  }
}
