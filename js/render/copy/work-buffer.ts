import { type Point, same, subtract, ZERO } from '../../math/matrix.js';
import { layoutOf } from '../../splat/layouts.js';
import type { SplatFormat } from '../../splat/types.js';
import type { Backend } from '../gpu/backend.js';
import { createPlanes, destroyPlanes, type Planes, resizePlanes } from '../gpu/planes.js';
import type { SplatSet } from '../load/splat-set.js';
import type { Storage } from '../load/storage.js';
import type { Instance } from '../place/instance.js';
import { type PlacedRun, readyIn, type World } from '../place/world.js';
import type { RendererSettings } from '../types.js';
import { CopyBatch } from './batch.js';

type PlacedSet = SplatSet<PlacedRun>;

/** Gives the camera, as `look` in batch.ts, that an instance's new splats are to be coloured for. */
export type LookFor = (instance: Instance, isWhole: boolean) => readonly number[] | undefined;

/** The runs of a set if they are all of it, shown by one placement, and there are no others. */
function soleRunsOf(set: PlacedSet): PlacedRun[] | null {
  const [first] = set.runs;
  if (!first || set.isStreamed || first.instance.editor) return null;
  const [runs] = first.instance.shown.values();
  return runs?.length === set.runs.size ? runs : null;
}

/**
 * The splats that are shown, in one layout, each in its placement's own space. Sorting, drawing and picking see only this.
 *
 * A set that one placement shows, unedited, is *resident*: its geometry lies in that placement's slots and nowhere else. Any other
 * has planes of its own, from which it is copied.
 */
export class WorkBuffer {
  /** `null` while there is nothing to hold. */
  planes: Planes | null = null;
  format: SplatFormat;
  slots = 0;
  /** Counts the times that splats were written. */
  revision = 0;
  copied = 0;
  readonly #backend: Backend;
  readonly #world: World;
  readonly #settings: RendererSettings;

  constructor(backend: Backend, world: World, settings: RendererSettings) {
    this.#backend = backend;
    this.#world = world;
    this.#settings = settings;
    this.format = settings.dataFormat;
  }

  free(): void {
    if (this.planes) destroyPlanes(this.#backend, this.planes);
    this.planes = null;
    this.slots = 0;
  }

  /** Follows the world's capacity and `dataFormat`. Every slot stays where it is, so orders stay valid. */
  #fit(): void {
    const world = this.#world;
    if (this.format !== this.#settings.dataFormat) {
      this.evacuate(world.sets as Set<PlacedSet>);
      this.free();
      this.format = this.#settings.dataFormat;
      for (const set of world.sets as Set<PlacedSet>) world.refill(set);
    }
    if (this.slots === world.capacity) return;
    if (world.capacity === 0) this.free();
    else if (this.planes) resizePlanes(this.#backend, this.planes, world.capacity);
    else this.planes = createPlanes(this.#backend, layoutOf(this.format).words, world.capacity);
    this.slots = world.capacity;
  }

  #reside(storage: Storage, runs: readonly PlacedRun[]): void {
    const planes = this.planes as Planes;
    storage.resideIn(runs.map(({ offset, slot, count }) => ({ planes, offset, slot, count })));
  }

  /** Has a set that is about to arrive written straight into its slots, if it can be resident. */
  house(set: PlacedSet): void {
    const runs = soleRunsOf(set);
    if (!runs || set.storage?.header.format !== this.#settings.dataFormat) return;
    this.#fit();
    this.#reside(set.storage, runs);
  }

  /** Frees the planes of the sets that can be resident and have been copied in full. */
  dropCopies(): void {
    const { changedSets } = this.#world;
    for (const set of changedSets) {
      const { storage } = set;
      const runs = storage?.header.format === this.format && !storage.resident ? soleRunsOf(set) : null;
      if (runs?.some(({ copied, count }) => copied < count)) continue;
      if (storage && runs) this.#reside(storage, runs);
      changedSets.delete(set);
    }
  }

  /** Gives planes of their own to those of `sets` that are resident. */
  evacuate(sets: Iterable<PlacedSet>): void {
    const batch = new CopyBatch();
    for (const set of sets) {
      const { storage } = set;
      if (!storage?.resident) continue;
      const slots = storage.geometry;
      for (const { planes: target, ...run } of storage.leaveWorkBuffer()) {
        const transfer = { ...run, target, format: this.format };
        batch.add('geometry', storage, transfer, {}, slots);
        if (!storage.shading) batch.add('color', storage, transfer, {}, slots);
      }
      this.#world.changedSets.add(set);
    }
    this.#run(batch);
  }

  #run({ jobs }: CopyBatch): void {
    if (jobs.length > 0) this.#backend.copy(jobs);
  }

  /** Tight keeps 18 bits of a position's distance from the origin, so that should lie in the scene. */
  #originFor({ runs, centre, origin }: Instance): Point {
    const [first] = runs;
    const header = first?.set.storage?.header;
    if (!header) return origin;
    if (layoutOf(header.format).sharesExponent) return header.origin;
    return layoutOf(this.format).sharesExponent ? centre : ZERO;
  }

  /** Brings the buffer up to date. A new buffer is filled in the same step, so no frame is without a picture. */
  update(lookFor: LookFor): void {
    const world = this.#world;
    this.#fit();
    for (const { instance } of world.pending) world.described.add(instance);
    for (const instance of world.described) {
      const origin = this.#originFor(instance);
      if (!same(origin, instance.origin)) world.touch(instance.runs);
      instance.origin = origin;
    }
    world.described.clear();
    if (this.planes) for (const editor of world.editors) editor.update(this.planes, lookFor);
    if (this.planes && world.pending.size > 0) {
      // A set cannot be copied from the buffer into itself.
      const sets = [...world.pending].map(({ set }) => set);
      this.evacuate(sets.filter((set) => set.runs.size !== set.storage?.geometry?.length));
      this.#copyPending(this.planes, lookFor);
    }
    this.dropCopies();
  }

  #copyPending(target: Planes, lookFor: LookFor): void {
    const { pending } = this.#world;
    const arrivals = new Map<Instance, PlacedRun[]>();
    for (const run of pending) {
      if (readyIn(run) === run.copied) continue;
      const runs = arrivals.get(run.instance) ?? [];
      arrivals.set(run.instance, runs);
      runs.push(run);
    }
    if (arrivals.size === 0) return;

    const batch = new CopyBatch();
    for (const [instance, runs] of arrivals) {
      const look = lookFor(instance, runs.length === instance.runs.size && runs.every(({ copied }) => copied === 0));
      for (const run of runs) {
        const { set, offset, slot, copied, tint } = run;
        const storage = set.storage as Storage;
        const count = readyIn(run) - copied;
        const transfer = { offset: offset + copied, slot: slot + copied, count, target, format: this.format };
        const shift = subtract(storage.header.origin, instance.origin);
        if (!storage.resident) batch.add('geometry', storage, transfer, { shift });
        if (!storage.resident || storage.shading) {
          batch.add('color', storage, transfer, { look, tint, shDegree: this.#settings.shDegree });
        }
        run.copied += count;
        this.copied += count;
        if (run.copied === run.count) pending.delete(run);
      }
    }
    this.#run(batch);
    this.revision++;
  }
}
