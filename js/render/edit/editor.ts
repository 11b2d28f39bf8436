import { mergeIntoFew, type Range } from '../../math/range.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Source } from '../../runtime/options.js';
import type { Axes, Splats } from '../../splat/types.js';
import type { SplatQuery, SplatState } from '../base/edit-types.js';
import type { Placement } from '../base/types.js';
import type { Stages } from '../copy/stages.js';
import type { CopyProgram } from '../gpu/backend.js';
import type { Planes } from '../gpu/planes.js';
import { isStreamed } from '../load/identity.js';
import type { Loader } from '../load/loader.js';
import type { Instance, InstanceEdit, PatchedRange, RunPart } from '../world/instance.js';
import type { EditDevice } from './device.js';
import { Marks } from './marks.js';
import { Modifiers, ShaderUsers } from './modifiers.js';
import { MovedCentres } from './moved-centres.js';
import { PatchList } from './patch-list.js';
import { PatchStorages } from './patch-storages.js';
import { programOf } from './program.js';
import { lassoTest, select, volumeTest } from './select.js';
import { States } from './states.js';

/** A placement, as its edits see it. */
export interface EditTarget {
  readonly placement: Placement;
  readonly instance: Instance;
  readonly source: Source;
  readonly loader: Loader | null;
  /** Called when the edits may have become ready to draw, or stopped being so. */
  editsChanged(): void;
  changed(): void;
}

/** What `setState` and `update` have done. It holds nothing on the GPU, so it can pass to another renderer. */
export interface SplatEdits {
  states: States | null;
  readonly patchList: PatchList;
}

export type EditorMaker = (target: EditTarget, inherited?: SplatEdits) => Editor;

export function editorMakerFor(stages: Stages, device: EditDevice): EditorMaker {
  const users = new ShaderUsers(device);
  return (target, inherited) => new Editor(stages, device, users, target, inherited);
}

/** One placement's edits. While there are any, the work buffer copies that placement's splats with its program. */
export class Editor implements InstanceEdit {
  readonly edits: SplatEdits;
  readonly #stages: Stages;
  readonly #device: EditDevice;
  readonly #target: EditTarget;
  readonly #modifiers: Modifiers;
  readonly #patchStorages: PatchStorages;
  readonly #centres: MovedCentres | null;
  #marks: Marks | null = null;
  /** The pages of states that have changed since they were uploaded. */
  #stalePages: Range[] = [];
  /** The number of calls that are waiting for the scene, and the last of them. */
  #queued = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #disposed = false;

  constructor(stages: Stages, device: EditDevice, users: ShaderUsers, target: EditTarget, inherited?: SplatEdits) {
    const { memory } = stages.world;
    this.edits = inherited ?? { states: null, patchList: new PatchList() };
    this.#stages = stages;
    this.#device = device;
    this.#target = target;
    this.#modifiers = new Modifiers(stages, device, users, () => {
      this.copyAgain();
      target.editsChanged();
    });
    this.#patchStorages = new PatchStorages(memory);
    this.#centres = memory.sorter && new MovedCentres(stages, device, target.instance, memory.sorter);
  }

  /** Resolves when a modifier has been compiled or rejected. The previous modifier is used until then. */
  get compiling(): Promise<void> | null {
    return this.#modifiers.compiling;
  }

  get busy(): boolean {
    return this.#queued > 0 || Boolean(this.#centres?.busy);
  }

  /** Applies the placement's settings. */
  follow(): void {
    const { placement, loader } = this.#target;
    this.#modifiers.follow(placement.modifier, placement.uniforms, loader?.set?.storage?.header);
    this.copyAgain();
  }

  /** Only the GPU can tell whether a modifier really moves centres. */
  get #mayMoveCentres(): boolean {
    return this.#modifiers.shader.code !== null || this.edits.patchList.patches.size > 0;
  }

  get #hasEdits(): boolean {
    const hasStates = this.edits.states?.isAllNormal === false || this.#stalePages.length > 0;
    return this.#target.placement.regions.length > 0 || hasStates || this.#mayMoveCentres;
  }

  /** Attaches this editor to the instance while there are edits, and frees its memory when there are none. */
  #attach(): void {
    const { instance } = this.#target;
    const edit = this.#hasEdits && !this.#disposed ? this : null;
    if (!this.#mayMoveCentres || !edit) this.#centres?.clear();
    this.#stages.changed();
    if (edit === instance.edit) return;
    this.#stages.world.setEdit(instance, edit);
    if (!edit) this.#freePlanes();
  }

  /** Copies all the splats again, after a change that may affect any of them. */
  copyAgain(): void {
    const { instance } = this.#target;
    this.#attach();
    if (instance.edit) this.#stages.world.touch(instance.runs);
  }

  #copyRanges(ranges: readonly Range[]): void {
    this.#attach();
    this.#stages.world.touchRanges(this.#target.instance, ranges);
  }

  /** Runs `work` at once if possible. Otherwise it waits for the scene to load and for earlier calls to finish. */
  async #inOrder<T>(work: (scene: { count: number; axes: Axes }) => T | Promise<T>, needsSplats = false): Promise<T> {
    const target = this.#target;
    expectArgument(!isStreamed(target.source), 'The splats of a streamed scene have no indices.');
    if (this.#queued > 0 || needsSplats || !target.loader?.set) {
      this.#queued++;
      // A load that has failed is passed on to each caller.
      const ready = this.#queue.then(() => target.placement.loaded).then(() => this.compiling);
      this.#queue = ready.catch(() => {});
      try {
        await ready;
      } finally {
        this.#queued--;
        target.changed();
      }
    }
    const { set, axes = 'RUB' } = target.loader ?? {};
    expectArgument(!this.#disposed && !!set, 'The placement has been removed.');
    return work({ count: set.count, axes });
  }

  async select(query: SplatQuery): Promise<Uint32Array> {
    const isQuery = ['shape', 'camera', 'state'].some((key) => key in Object(query));
    expectArgument(isQuery, 'select() takes { shape, matrix }, { camera, polygon } or { state }.');
    if ('state' in query)
      return this.#inOrder(({ count }) => (this.edits.states ?? new States(count)).indicesOf(query.state));
    const test = 'camera' in query ? lassoTest(this.#stages, query) : volumeTest(query);
    return this.#inOrder(() => select(this.#stages, this.#device, this.#target.instance, test), true);
  }

  setState(indices: ArrayLike<number>, state: SplatState): Promise<void> {
    return this.#inOrder(({ count }) => {
      this.edits.states ??= new States(count);
      const pages = this.edits.states.set(indices, state);
      this.#stalePages = mergeIntoFew([...this.#stalePages, ...pages]);
      // An undo that leaves nothing marked keeps the edit attached, since detaching it would copy every splat.
      if (pages.length > 0) this.#copyRanges(pages);
    });
  }

  replace(first: number, splats: Splats): Promise<void> {
    return this.#inOrder((scene) => {
      const range = this.edits.patchList.add(first, splats, scene);
      this.#patchStorages.keepOnly(this.edits.patchList.patches);
      this.#copyRanges([range]);
    });
  }

  program(): CopyProgram {
    if (this.#marks && !this.#device.holds(this.#marks.plane)) this.#freePlanes();
    if (this.#marks?.states === this.edits.states) {
      this.#marks.writeStates(this.#stalePages);
    } else {
      this.#marks?.free();
      this.#marks = new Marks(this.#stages.backend, this.edits.states);
    }
    this.#stalePages = [];
    const { placement, instance } = this.#target;
    const { regions, highlight } = placement;
    const { shader, uniforms } = this.#modifiers;
    return programOf(this.#device, instance, { regions, highlight, shader, uniforms, marks: this.#marks });
  }

  cut(range: Range): PatchedRange[] {
    return this.edits.patchList.cut(range).map(({ patch, ...part }) => ({
      ...part,
      patch: patch && { storage: this.#patchStorages.of(patch), first: patch.first },
    }));
  }

  copied(parts: readonly RunPart[], planes: Planes): void {
    if (!this.#mayMoveCentres) return;
    for (const part of parts) this.#centres?.note(part);
    this.#centres?.read(planes);
  }

  #freePlanes(): void {
    this.#marks?.free();
    this.#marks = null;
    this.#patchStorages.keepOnly();
  }

  dispose(): void {
    this.#disposed = true;
    this.#attach();
    this.#modifiers.dispose();
  }
}
