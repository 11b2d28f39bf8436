import { untilAborted } from '../runtime/abort.js';
import { importFeature } from '../runtime/compile.js';
import type { Problem } from '../runtime/errors.js';
import type { Progress, Source } from '../runtime/options.js';
import { uprightMatrix } from '../splat/axes.js';
import type { Splats } from '../splat/types.js';
import { Asset, type AssetOwner, type AssetUser } from './asset.js';
import { identityOf, isStreamed, loadOptionsOf } from './load-identity.js';
import {
  distance,
  EMPTY_BOX,
  invert,
  type Matrix,
  multiply,
  same,
  transformBounds,
  translation,
  vec3,
} from './matrix.js';
import { defineSettings, placementRules } from './settings.js';
import type { Interval, Stream, StreamHost, StreamStage } from './stream-seam.js';
import type { AddOptions, Placement, PlacementSettings, SceneBounds } from './types.js';
import { Instance } from './world.js';

/** The renderer, as its placements see it. */
export interface PlacementOwner extends AssetOwner, StreamStage {
  readonly placed: Set<Placed>;
  readonly failure: Error | null;
  warn(warning: Problem): void;
}

function moveBounds(matrix: Matrix, bounds: SceneBounds | null): SceneBounds | null {
  return bounds && { ...transformBounds(matrix, bounds), core: transformBounds(matrix, bounds.core) };
}

/** What lies behind a `Placement`: a whole scene's asset or a stream, and the instance that it keeps in step with its settings. */
export class Placed implements AssetUser, StreamHost {
  readonly placement: Placement;
  readonly stage: PlacementOwner;
  readonly source: Source;
  readonly options: AddOptions;
  readonly instance: Instance;
  stream: Stream | null = null;
  readonly #removal = new AbortController();
  #asset: Asset | null = null;
  #loading = true;
  #upright = translation();
  #bounds: SceneBounds | null = null;
  #intervals: readonly Interval[] = [];
  #showing = false;
  /** While it waits for slots that others are giving up. */
  #waiting: Promise<void> | null = null;

  constructor(stage: PlacementOwner, source: Source | Splats, options: AddOptions) {
    this.stage = stage;
    this.source = source as Source;
    this.options = options;
    const placed = this;
    let loaded: Promise<void>;
    const facade = {
      source,
      get loaded() {
        return loaded;
      },
      get bounds() {
        return moveBounds(placed.instance.matrix, placed.#bounds);
      },
      get localBounds() {
        return moveBounds(placed.#upright, placed.#bounds);
      },
      get count() {
        return stage.world.spansOf([placed.instance]).reduce((sum, { count }) => sum + count, 0);
      },
      remove: () => this.remove(),
    };
    this.placement = defineSettings<typeof facade, PlacementSettings>(facade, placementRules(), options, () =>
      this.#apply(),
    );
    this.instance = new Instance(this.placement);
    stage.placed.add(this);
    this.#apply();
    loaded = this.#load(source);
  }

  async #load(source: Source | Splats): Promise<void> {
    const { signal } = this.options;
    try {
      const work = (async () => {
        signal?.throwIfAborted();
        if (this.stage.failure) throw this.stage.failure;
        await (isStreamed(source) ? this.#startStream() : this.#joinAsset(source));
        await this.#waiting;
        await this.stage.world.sorter?.started;
      })();
      await untilAborted(untilAborted(work, signal), this.#removal.signal);
    } catch (error) {
      this.remove(error);
      throw error;
    } finally {
      this.#loading = false;
      this.stage.changed();
    }
  }

  #joinAsset(source: Source | Splats): Promise<void> {
    const identity = identityOf(source, this.options);
    const shared = [...this.stage.assets].find((asset) => same(asset.identity, identity));
    this.#asset = shared ?? new Asset(this.stage, source, loadOptionsOf(this.options));
    this.#asset.users.add(this);
    this.assetChanged();
    return this.#asset.loaded;
  }

  async #startStream(): Promise<void> {
    const { createStream } = await importFeature(import('../stream/index.js'));
    if (this.#removal.signal.aborted) return;
    this.stream = createStream(this);
    this.stage.changed();
    return this.stream.loaded;
  }

  get busy(): boolean {
    return this.#loading || this.#waiting !== null || (this.stream?.busy ?? false);
  }

  get lod(): Placement['lod'] {
    return this.placement.lod;
  }

  get worldMatrix(): Matrix {
    return this.instance.matrix;
  }

  get visible(): boolean {
    const { visible, opacity, matrix } = this.placement;
    // Scaled to nothing, a scene would still leave a dot of blur.
    const hasSize = [0, 1, 2, 4, 5, 6, 8, 9, 10].some((i) => matrix[i] !== 0);
    return visible && opacity > 0 && hasSize && !this.#removal.signal.aborted;
  }

  assetChanged(): void {
    if (!this.#asset?.source) return;
    const { source, axes, bounds } = this.#asset;
    if (this.#intervals.length === 0) {
      this.#intervals = [{ source, offset: 0, count: source.count }];
      this.#showing = false;
    }
    this.describe({ axes, ...(bounds && { bounds, core: bounds.core }) });
  }

  describe({ axes, bounds, core }: Parameters<StreamHost['describe']>[0]): void {
    this.#upright = new Float64Array(uprightMatrix(axes));
    if (bounds) this.#bounds = { min: bounds.min, max: bounds.max, core: core ?? bounds };
    this.#apply();
  }

  show(intervals: readonly Interval[]): Promise<void> {
    if (this.#removal.signal.aborted) return Promise.resolve();
    const gone = this.stage.world.show(this.instance, this.#showing ? intervals : []);
    this.#intervals = [...intervals];
    return gone;
  }

  /** Brings the instance into step with the settings. */
  #apply(): void {
    const { instance, visible } = this;
    const { world } = this.stage;
    const { matrix, tint, opacity, clipBox } = this.placement;
    const toWorld = multiply(Float64Array.from(matrix), this.#upright);
    const isEmpty = clipBox?.min.some((least, i) => least > clipBox.max[i]);
    const clip = isEmpty ? EMPTY_BOX : clipBox && transformBounds(invert(this.#upright), clipBox);
    // Until the next order arrives, the slots of a hidden placement are still drawn. They are made transparent.
    const color = [...tint, visible ? opacity : 0];
    const moved = !same(toWorld, instance.matrix);
    if (moved) {
      instance.matrix = toWorld;
      if (instance.pieces.size > 0) world.moves++;
    }
    if (
      moved ||
      String([color, clip?.min, clip?.max]) !== String([instance.color, instance.clip?.min, instance.clip?.max])
    ) {
      world.touch(instance);
    }
    instance.color = color;
    instance.clip = clip;
    const core = this.#bounds && transformBounds(toWorld, this.#bounds.core);
    instance.sphere = core && {
      center: vec3((i) => (core.min[i] + core.max[i]) / 2),
      radius: distance(core.min, core.max) / 2,
    };
    if (!visible || this.#showing || world.hasRoom(this.#intervals)) this.#followVisible();
    else this.#waiting ??= this.#waitForRoom();
    this.stage.changed();
  }

  #followVisible(): void {
    const { visible } = this;
    if (visible !== this.#showing) void this.stage.world.show(this.instance, visible ? this.#intervals : []);
    this.#showing = visible;
  }

  /** The caller may be trading one scene for another, in either order. */
  async #waitForRoom(): Promise<void> {
    await Promise.resolve();
    if (!this.#showing) await this.stage.world.show(this.instance, []);
    this.#waiting = null;
    try {
      this.#followVisible();
    } catch (error) {
      // The asset may have room for its other placements, so this one fails alone.
      if (this.#loading) this.remove(error);
      else this.stage.report(error);
    }
    this.stage.changed();
  }

  progress(progress: Progress): void {
    this.options.onProgress?.(progress);
  }

  warn(warning: Problem): void {
    if (this.options.onWarning) this.options.onWarning(warning);
    else this.stage.warn(warning);
  }

  changed(): void {
    this.stage.changed();
  }

  remove(reason?: unknown): void {
    if (!this.stage.placed.delete(this)) return;
    // To be removed by the caller is no error, so it must not be reported as an unhandled one.
    if (reason === undefined) this.placement.loaded.catch(() => {});
    this.#removal.abort(reason ?? new DOMException('The placement was removed before it had loaded.', 'AbortError'));
    this.#apply();
    this.#intervals = [];
    this.#asset?.leave(this);
    this.stream?.dispose();
  }
}
