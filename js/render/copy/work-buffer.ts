import { type Point, subtract, ZERO } from '../../math/matrix.js';
import { totalCount } from '../../math/range.js';
import { layoutOf } from '../../splat/layouts.js';
import type { SplatFormat } from '../../splat/types.js';
import type { RendererSettings } from '../base/types.js';
import type { RenderBackend } from '../gpu/backend.js';
import { createPlanes, destroyPlanes, type Plane, type Planes, resizePlanes } from '../gpu/planes.js';
import { runWithin } from '../gpu/slots.js';
import type { SplatSet } from '../load/splat-set.js';
import type { Storage } from '../load/storage.js';
import type { Instance, Look, PatchedRange, PlacedRun, RunPart } from '../world/instance.js';
import type { World } from '../world/world.js';
import { CopyBatch } from './batch.js';

type PlacedSet = SplatSet<PlacedRun>;

/** Returns the camera for which an instance's new splats are to be coloured. */
export type LookFor = (instance: Instance, isWhole: boolean) => Look | undefined;

/** Returns a set's runs if one placement shows all of the set, and no other placement shows any of it. */
function soleRunsOf(set: PlacedSet): PlacedRun[] | null {
  const [first] = set.runs;
  if (!first || set.isStreamed || first.instance.edit) return null;
  const [runs] = first.instance.shown.values();
  return runs?.length === set.runs.size ? runs : null;
}

/**
 * The splats that are shown, in one layout, each in its placement's own space. Sorting, drawing and picking see only this.
 *
 * A set that one placement shows, unedited, is *resident*: its geometry lies only in that placement's slots. Any other
 * set has planes of its own, from which it is copied. Every copy is made here. An edit only changes the copy's program.
 */
export class WorkBuffer {
  /** `null` while there is nothing to hold. */
  planes: Planes | null = null;
  format: SplatFormat;
  slots = 0;
  /** Counts the writes to the buffer. */
  revision = 0;
  copied = 0;
  readonly #backend: RenderBackend;
  readonly #world: World;
  readonly #settings: RendererSettings;

  constructor(backend: RenderBackend, world: World, settings: RendererSettings) {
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

  /** Matches the world's capacity and `dataFormat`. Every slot keeps its index, so sort orders stay valid. */
  #fit(): void {
    const world = this.#world;
    if (this.format !== this.#settings.dataFormat) {
      this.copyOut(world.sets as Set<PlacedSet>);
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
    storage.resideIn(runs.map(({ first, slot, count }) => ({ planes, first, slot, count })));
  }

  /** Makes a set that is about to arrive upload straight into its slots, if it can be resident. */
  allocateInPlace(set: PlacedSet): void {
    const runs = soleRunsOf(set);
    if (!runs || set.storage?.header.format !== this.#settings.dataFormat) return;
    this.#fit();
    this.#reside(set.storage, runs);
  }

  /** Frees the planes of the sets that can be resident and have been copied in full. */
  dropCopies(): void {
    this.#world.reviewSets((set) => {
      const { storage } = set;
      const runs = storage?.header.format === this.format && !storage.resident ? soleRunsOf(set) : null;
      if (runs?.some(({ copied, count }) => copied < count)) return false;
      if (storage && runs) this.#reside(storage, runs);
      return true;
    });
  }

  /** Copies the resident sets among `sets` out into planes of their own. */
  copyOut(sets: Iterable<PlacedSet>): void {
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
      this.#world.review(set);
    }
    this.#run(batch);
  }

  #run({ jobs }: CopyBatch): void {
    if (jobs.length > 0) this.#backend.copy(jobs);
  }

  /** Tight stores 18 bits of a position's distance from the origin, so the origin should lie in the scene. */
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
    world.updateOrigins((instance) => this.#originFor(instance));
    const target = this.planes;
    if (target) {
      const due = world.takeDueCopies();
      const parts = [...due.values()].flatMap((copy) => copy.parts);
      // A set cannot be copied from the buffer into itself, which a second placement or an edit would need.
      const needsSource = ({ run: { set, instance } }: RunPart): boolean =>
        instance.edit !== null || set.runs.size !== set.storage?.geometry?.length;
      this.copyOut(parts.filter(needsSource).map(({ run }) => run.set));
      const batch = new CopyBatch();
      for (const [instance, copy] of due)
        this.#add(batch, instance, copy.parts, target, lookFor(instance, copy.isWhole));
      this.#run(batch);
      this.copied += totalCount(parts);
      if (parts.length > 0) this.revision++;
      for (const instance of world.edited) instance.edit?.copied(due.get(instance)?.parts ?? [], target);
    }
    this.dropCopies();
  }

  /** Writes the colours of these instances, each for its own look, into a colour plane. Returns how many it wrote. */
  recolor(looks: ReadonlyMap<Instance, Look>, color: Plane): number {
    const batch = new CopyBatch();
    const target = { color };
    let splats = 0;
    for (const [instance, look] of looks) {
      const parts = [...instance.runs].map((run) => ({ run, first: run.first, count: run.copied }));
      if (instance.edit) this.copyOut(parts.map(({ run }) => run.set));
      this.#add(batch, instance, parts, target, look);
      splats += totalCount(parts);
    }
    this.#run(batch);
    return splats;
  }

  /** Adds the copies of an instance's parts. A target without geometry planes gets only colours. */
  #add(batch: CopyBatch, { edit, origin }: Instance, parts: RunPart[], target: Planes, look: Look | undefined): void {
    const program = edit?.program();
    for (const part of parts) {
      const { set, tint } = part.run;
      // A patch is limited to its scene's SH degree, because the scene's degree decides whether colours follow the
      // camera.
      const shDegree = Math.min(this.#settings.shDegree, set.storage?.header.shDegree ?? 0);
      const ranges: PatchedRange[] = edit?.cut(part) ?? [part];
      for (const range of ranges) {
        const { storage, first: index } = range.patch ?? { storage: set.storage, first: 0 };
        if (!storage) continue;
        const { first, count, slot } = runWithin(part.run, range);
        const transfer = { first: first - index, count, slot, target, format: this.format, program };
        const options = { look, tint, shDegree, index, shift: subtract(storage.header.origin, origin) };
        if (target.transformA && !storage.resident) batch.add('geometry', storage, transfer, options);
        // The colours of a resident set without SH are in the buffer already.
        if (!target.transformA || !storage.resident || storage.shading) batch.add('color', storage, transfer, options);
      }
    }
  }
}
