import { type Matrix, same } from '../../math/matrix.js';
import { totalCount } from '../../math/range.js';
import { importFeature } from '../../runtime/compile.js';
import type { Problem } from '../../runtime/errors.js';
import type { Progress, Source } from '../../runtime/options.js';
import { warnOfUnknownOptions } from '../../runtime/schema.js';
import { untilAborted } from '../../runtime/waiting.js';
import type { ShownRange, Stream, StreamHost, StreamStage } from '../../stream/host.js';
import { defineSettings, LOD_KEYS, placementRules } from '../base/settings.js';
import type { AddOptions, Placement, PlacementSettings } from '../base/types.js';
import type { EditTarget } from '../edit/editor.js';
import { CLIPPING_PLANES } from '../effects/effects.js';
import { addKeys, identityOf, isStreamed, type LoadingOptions, loadOptionsOf } from '../load/identity.js';
import type { Loader, LoaderUser } from '../load/loader.js';
import type { Addable } from '../load/provider.js';
import { Instance } from '../world/instance.js';
import type { World } from '../world/world.js';
import { Edits, type EditsOwner } from './edits.js';

/** The renderer, as its placers see it. */
export interface PlacerOwner extends EditsOwner {
  readonly world: World;
  readonly stage: StreamStage;
  readonly failure: Error | null;
  /** The loader that has this identity, made if there is none. */
  loaderFor(source: Addable, options: LoadingOptions, identity: unknown[]): Loader;
  /** Returns false if the placer has been removed already. */
  remove(placer: Placer): boolean;
  changed(): void;
  warn(warning: Problem): void;
  report(error: unknown): void;
}

/** Keeps an instance in step with its `Placement`, and with the loader or the stream that gives it splats. */
export class Placer implements LoaderUser, StreamHost, EditTarget {
  readonly placement: Placement;
  readonly instance = new Instance();
  readonly source: Source;
  readonly options: AddOptions;
  readonly loadOptions: LoadingOptions;
  readonly identity: unknown[];
  stream: Stream | null = null;
  visible = false;
  readonly #owner: PlacerOwner;
  readonly #settings: PlacementSettings;
  readonly #removal = new AbortController();
  readonly #edits: Edits;
  loader: Loader | null = null;
  #removed = false;
  #loading = true;
  #ranges: readonly ShownRange[] = [];
  #showing = false;
  /** Set while the placement waits for slots that others are freeing. */
  #waiting: Promise<void> | null = null;
  #loaded!: Promise<void>;

  constructor(owner: PlacerOwner, source: Addable, options: AddOptions) {
    const placer = this;
    const { instance } = this;
    const edits = new Edits(owner, this);
    const members = {
      ...edits.methods,
      get uniforms() {
        return edits.uniforms;
      },
      source: source as Source,
      get loaded() {
        return placer.#loaded;
      },
      get bounds() {
        return instance.worldBounds;
      },
      get localBounds() {
        return instance.uprightBounds;
      },
      get count() {
        return totalCount(owner.world.spansOf([instance]));
      },
      remove: () => this.remove(),
    };
    this.#owner = owner;
    this.#edits = edits;
    this.#settings = defineSettings(members, placementRules(), options, (name) => this.#follow(name));
    this.placement = members as Placement;
    this.source = members.source;
    this.options = options;
    this.loadOptions = loadOptionsOf(options);
    this.identity = identityOf(source, options);
  }

  /** `previous` is a removed placement whose edits this one is to have. */
  start(previous: Placer | undefined): void {
    this.#edits.start(previous ? previous.#edits : undefined);
    this.#follow('all');
    this.#loaded = this.#load();
  }

  async #load(): Promise<void> {
    const { signal } = this.options;
    const { failure, world } = this.#owner;
    try {
      const work = (async () => {
        signal?.throwIfAborted();
        if (failure) throw failure;
        await Promise.all([isStreamed(this.source) ? this.#startStream() : this.#joinLoader(), this.#checkKeys()]);
        await this.#waiting;
        await this.#edits.ready();
        await world.memory.sorter?.started;
      })();
      await untilAborted(untilAborted(work, signal), this.#removal.signal);
    } catch (error) {
      this.remove(error);
      throw error;
    } finally {
      this.#loading = false;
      this.changed();
    }
  }

  async #checkKeys(): Promise<void> {
    const warn = (warning: Problem): void => this.warn(warning);
    await warnOfUnknownOptions(this.options, addKeys(), warn);
    await warnOfUnknownOptions(this.lod, LOD_KEYS, warn, 'lod');
  }

  #joinLoader(): Promise<void> {
    this.loader = this.#owner.loaderFor(this.source, this.loadOptions, this.identity);
    this.loader.join(this);
    return this.loader.loaded;
  }

  async #startStream(): Promise<void> {
    const { createStream } = await importFeature(import('../../stream/index.js'));
    if (this.#removed) return;
    this.stream = createStream(this);
    this.changed();
    return this.stream.loaded;
  }

  get busy(): boolean {
    return this.#loading || this.#waiting !== null || this.#edits.busy || (this.stream?.busy ?? false);
  }

  get stage(): StreamStage {
    return this.#owner.stage;
  }

  get lod(): Placement['lod'] {
    return this.#settings.lod;
  }

  get worldMatrix(): Matrix {
    return this.instance.toWorld;
  }

  get isSolid(): boolean {
    const { clip, edit, effects } = this.instance;
    return this.#settings.opacity === 1 && !clip && !edit && (effects & CLIPPING_PLANES) === 0;
  }

  loaderChanged(): void {
    if (!this.loader?.set) return;
    const { set, axes, bounds } = this.loader;
    if (this.#ranges.length === 0) {
      this.#ranges = [{ set, first: 0, count: set.count }];
      this.#showing = false;
    }
    this.describe(axes, bounds);
  }

  describe(...scene: Parameters<Instance['describe']>): void {
    this.instance.describe(...scene);
    this.#owner.world.boundsChanged(this.instance);
    this.#follow('all');
  }

  show(ranges: readonly ShownRange[]): Promise<void> {
    if (this.#removed) return Promise.resolve();
    const gone = this.#owner.world.show(this.instance, this.#showing ? ranges : []);
    this.#ranges = [...ranges];
    return gone;
  }

  /** Updates the instance after one setting has changed. A page may move thousands of placements in each frame. */
  #follow(name: keyof PlacementSettings | 'all'): void {
    const { instance } = this;
    const { world } = this.#owner;
    const settings = this.#settings;
    this.#edits.follow(name);
    const before = instance.toWorld;
    if (name === 'matrix' || name === 'all') instance.move(settings.matrix);
    world.instanceChanged(instance, name === 'matrix' || !same(before, instance.toWorld));
    const visible = settings.visible && settings.opacity > 0 && instance.hasSize && !this.#removed;
    if (name !== 'matrix' || visible !== this.visible) instance.setAppearance(settings, visible && !this.#awaitsEdits);
    this.visible = visible;
    if (!visible || this.#showing || world.hasRoom(this.#ranges)) this.#followVisible();
    else this.#waiting ??= this.#waitForRoom();
    this.changed();
  }

  /** A scene that is added with edits stays hidden until they are ready. */
  get #awaitsEdits(): boolean {
    return this.#loading && !this.#edits.isReady;
  }

  editsChanged(): void {
    this.#follow('all');
  }

  #followVisible(): void {
    const { visible } = this;
    if (visible !== this.#showing) void this.#owner.world.show(this.instance, visible ? this.#ranges : []);
    this.#showing = visible;
  }

  /** The caller may be replacing one scene with another, and may add the new one before it removes the old. */
  async #waitForRoom(): Promise<void> {
    await Promise.resolve();
    if (!this.#showing) await this.#owner.world.show(this.instance, []);
    this.#waiting = null;
    this.#failingAlone(() => this.#followVisible());
    this.changed();
  }

  /**
   * Runs work whose error, from a listener or a lack of room, must fail only this placement and not others of its
   * scene.
   */
  #failingAlone(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (this.#loading) this.remove(error);
      else this.#owner.report(error);
    }
  }

  progress(progress: Progress): void {
    this.#failingAlone(() => this.options.onProgress?.(progress));
  }

  warn(warning: Problem): void {
    const { onWarning } = this.options;
    this.#failingAlone(() => (onWarning ? onWarning(warning) : this.#owner.warn(warning)));
  }

  changed(): void {
    this.#owner.changed();
  }

  remove(reason?: unknown): void {
    if (!this.#owner.remove(this)) return;
    this.#removed = true;
    // Removal by the caller is not an error, so it must not be reported as an unhandled rejection.
    if (reason === undefined) this.#loaded.catch(() => {});
    this.#removal.abort(reason ?? new DOMException('The placement was removed before it had loaded.', 'AbortError'));
    this.#follow('visible');
    this.#ranges = [];
    this.loader?.leave(this);
    this.stream?.dispose();
    this.#edits.end();
  }
}
