import { expectArgument } from '../../runtime/errors.js';
import type { Axes, Splats } from '../../splat/types.js';
import type { LookFor } from '../copy/work-buffer.js';
import type { Planes } from '../gpu/planes.js';
import { isStreamed } from '../load/identity.js';
import type { Placer } from '../place/placer.js';
import { type PlacedRun, readyIn } from '../place/world.js';
import type { Scheduler } from '../scheduler.js';
import { type Changes, copyEdited, type Stretch } from './copy.js';
import type { EditDevice } from './device.js';
import { Marks } from './marks.js';
import { Modifiers, ShaderUsers } from './modifiers.js';
import { MovedCentres } from './moved-centres.js';
import { PatchList } from './patch-list.js';
import { PatchStorages } from './patch-storages.js';
import { joinRanges, type Range } from './ranges.js';
import { lassoTest, select, volumeTest } from './select.js';
import { States } from './states.js';
import type { SplatQuery, SplatState } from './types.js';

export type EditorMaker = (placer: Placer) => Editor;

export function editorMakerFor(scheduler: Scheduler, device: EditDevice): EditorMaker {
  const users = new ShaderUsers(device);
  return (placer) => new Editor(scheduler, device, users, placer);
}

/** The part of a range of a set that a run has in the work buffer. */
const overlap = ({ offset, copied }: PlacedRun, { first, end }: Range): Range => ({
  first: Math.max(first, offset),
  end: Math.min(end, offset + copied),
});

/** One placement's edits. While there are any, it copies that placement's splats in the work buffer's stead. */
export class Editor {
  readonly #scheduler: Scheduler;
  readonly #device: EditDevice;
  readonly #placer: Placer;
  readonly #modifiers: Modifiers;
  readonly #patchList = new PatchList();
  readonly #patchStorages: PatchStorages;
  readonly #centres: MovedCentres | null;
  #states: States | null = null;
  #marks: Marks | null = null;
  /** What has changed since the last copy. */
  #stalePages: Range[] = [];
  #stalePatches: Range[] = [];
  /** Calls that wait for the scene, and the last of them. */
  #queued = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #disposed = false;

  constructor(scheduler: Scheduler, device: EditDevice, users: ShaderUsers, placer: Placer) {
    const { memory } = scheduler.world;
    this.#scheduler = scheduler;
    this.#device = device;
    this.#placer = placer;
    this.#modifiers = new Modifiers(scheduler, device, users, () => {
      this.copyAgain();
      placer.editsChanged();
    });
    this.#patchStorages = new PatchStorages(memory);
    this.#centres = memory.sorter && new MovedCentres(scheduler, device, placer.instance, memory.sorter);
  }

  /** Resolves when a modifier has been compiled, or refused. The one before it draws until then. */
  get compiling(): Promise<void> | null {
    return this.#modifiers.compiling;
  }

  get busy(): boolean {
    return this.#queued > 0 || Boolean(this.#centres?.busy);
  }

  /** Follows the placement's settings. */
  follow(): void {
    const { placement, loader } = this.#placer;
    this.#modifiers.follow(placement.modifier, placement.uniforms, loader?.set?.storage?.header);
    this.copyAgain();
  }

  get #movesCentres(): boolean {
    return this.#modifiers.shader.mayMove || this.#patchList.patches.size > 0;
  }

  get #hasEdits(): boolean {
    const hasStates = this.#states?.isAllNormal === false || this.#stalePages.length > 0;
    return (
      this.#modifiers.shader.code !== null ||
      this.#placer.placement.regions.length > 0 ||
      hasStates ||
      this.#movesCentres
    );
  }

  /** Takes over the placement's copies if it has edits, and gives them back if not. */
  #takeCharge(): void {
    const { world } = this.#scheduler;
    const { instance } = this.#placer;
    const isInCharge = this.#hasEdits && !this.#disposed;
    if (!this.#movesCentres || !isInCharge) this.#centres?.clear();
    this.#scheduler.changed();
    if (isInCharge === (instance.editor === this)) return;
    instance.editor = isInCharge ? this : null;
    if (isInCharge) {
      world.editors.add(this);
      return;
    }
    world.editors.delete(this);
    world.touch(instance.runs);
    for (const { set } of instance.runs) world.changedSets.add(set);
    this.#freePlanes();
  }

  /** For a change that may touch any splat. */
  copyAgain(): void {
    const { instance } = this.#placer;
    this.#takeCharge();
    if (instance.editor) this.#scheduler.world.touch(instance.runs);
  }

  /** Runs `work` at once if it can, and otherwise once the scene has loaded and earlier calls have had their turn. */
  async #inTurn<T>(work: (scene: { count: number; axes: Axes }) => T | Promise<T>, needsSplats = false): Promise<T> {
    const placer = this.#placer;
    expectArgument(!isStreamed(placer.source), 'The splats of a streamed scene have no indices.');
    if (this.#queued > 0 || needsSplats || !placer.loader?.set) {
      this.#queued++;
      // A load that has failed is passed on to each caller.
      const turn = this.#queue.then(() => placer.placement.loaded).then(() => this.compiling);
      this.#queue = turn.catch(() => {});
      try {
        await turn;
      } finally {
        this.#queued--;
        placer.changed();
      }
    }
    const { set, axes = 'RUB' } = placer.loader ?? {};
    expectArgument(!this.#disposed && !!set, 'The placement has been removed.');
    return work({ count: set.count, axes });
  }

  async select(query: SplatQuery): Promise<Uint32Array> {
    const isQuery = ['shape', 'camera', 'state'].some((key) => key in Object(query));
    expectArgument(isQuery, 'select() takes { shape, matrix }, { camera, polygon } or { state }.');
    if ('state' in query)
      return this.#inTurn(({ count }) => (this.#states ?? new States(count)).indicesOf(query.state));
    const test = 'camera' in query ? lassoTest(this.#scheduler, query) : volumeTest(query);
    return this.#inTurn(() => select(this.#scheduler, this.#device, this.#placer.instance, test), true);
  }

  setState(indices: ArrayLike<number>, state: SplatState): Promise<void> {
    return this.#inTurn(({ count }) => {
      this.#states ??= new States(count);
      this.#stalePages = joinRanges([...this.#stalePages, ...this.#states.set(indices, state)]);
      // An undo that leaves nothing marked keeps the editor in charge, since to hand back would copy every splat.
      if (this.#stalePages.length > 0) this.#takeCharge();
    });
  }

  replace(first: number, splats: Splats): Promise<void> {
    return this.#inTurn((scene) => {
      this.#stalePatches = joinRanges([...this.#stalePatches, this.#patchList.add(first, splats, scene)]);
      this.#patchStorages.keepOnly(this.#patchList.patches);
      this.#takeCharge();
    });
  }

  /** Has on the GPU what a copy reads beside the splats. */
  #changes(): Changes {
    if (this.#marks && !this.#device.holds(this.#marks.plane)) this.#freePlanes();
    if (this.#marks?.states === this.#states) {
      this.#marks.writeStates(this.#stalePages);
    } else {
      this.#marks?.free();
      this.#marks = new Marks(this.#scheduler.backend, this.#states);
    }
    const { regions, highlight } = this.#placer.placement;
    const { shader, uniforms } = this.#modifiers;
    return { regions, highlight, shader, uniforms, marks: this.#marks };
  }

  /** Copies ranges of runs, each from the scene or from the patch that lies over it. */
  #copy(due: [PlacedRun, Range][], target: Planes, look: readonly number[] | undefined): void {
    // A set cannot be copied from the work buffer into itself.
    this.#scheduler.workBuffer.evacuate(due.map(([{ set }]) => set));
    const changes = this.#changes();
    const stretches = due.flatMap(([run, range]) =>
      this.#patchList.cut(range).flatMap(({ patch, ...part }): Stretch | [] => {
        const storage = patch ? this.#patchStorages.of(patch) : run.set.storage;
        return storage ? { ...part, run, storage, storedAt: patch?.first ?? 0 } : [];
      }),
    );
    copyEdited(this.#scheduler, this.#device, { instance: this.#placer.instance, stretches, target, look }, changes);
  }

  /** Its part of `WorkBuffer.update`: copies what is new, and what has changed. */
  update(target: Planes, lookFor: LookFor): void {
    const { world, workBuffer } = this.#scheduler;
    const { instance } = this.#placer;
    const stale = joinRanges([...this.#stalePages, ...this.#stalePatches]);
    const isWhole = [...instance.runs].every(({ copied }) => copied === 0);
    const ranges: [PlacedRun, Range][] = [];
    for (const run of instance.runs) {
      const arrived = { first: run.offset + run.copied, end: run.offset + readyIn(run) };
      for (const range of [arrived, ...stale.map((one) => overlap(run, one))]) ranges.push([run, range]);
      const moved = this.#movesCentres ? [arrived, ...this.#stalePatches.map((one) => overlap(run, one))] : [];
      run.copied = Math.max(run.copied, readyIn(run));
      if (run.copied === run.count) world.pending.delete(run);
      for (const range of moved) this.#centres?.note(run, range);
    }

    const due = ranges.filter(([, { first, end }]) => first < end);
    if (due.length > 0) {
      this.#copy(due, target, lookFor(instance, isWhole));
      for (const [, { first, end }] of due) workBuffer.copied += end - first;
      workBuffer.revision++;
      this.#stalePages = [];
      this.#stalePatches = [];
    }
    this.#centres?.read(target);
  }

  /** Its part of `Shading.shade`. */
  recolor({ color }: Planes, look: readonly number[]): void {
    const runs = [...this.#placer.instance.runs];
    this.#copy(
      runs.map((run) => [run, { first: run.offset, end: run.offset + run.copied }]),
      { color },
      look,
    );
  }

  #freePlanes(): void {
    this.#marks?.free();
    this.#marks = null;
    this.#patchStorages.keepOnly();
  }

  dispose(): void {
    this.#disposed = true;
    this.#takeCharge();
    this.#modifiers.dispose();
  }
}
