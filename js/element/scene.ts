import type { Box } from '../math/matrix.js';
import { isStreamed } from '../render/load/identity.js';
import { replacing } from '../render/place/replacing.js';
import { placementRules } from '../render/settings.js';
import type { Placement, PlacementSettings, SplatRenderer } from '../render/types.js';
import { pause } from '../runtime/abort.js';
import { AssetError, type Problem } from '../runtime/errors.js';
import type { Progress } from '../runtime/options.js';
import { NetworkWatch } from './network.js';
import type { ViewerSource } from './types.js';

const [FIRST_RETRY_MS, LONGEST_RETRY_MS] = [250, 5000];

export interface SceneListener {
  progress(progress: Progress): void;
  warning(warning: Problem): void;
  /** A server is away, and is being waited for. */
  waiting(): void;
  failed(error: unknown, source: ViewerSource): void;
}

interface Entry {
  readonly given: ViewerSource;
  /** What was given, and then what its last placement had. */
  settings: Partial<PlacementSettings>;
  placement: Placement | null;
  /** Its placement on the last renderer, whose edits the next one takes over. */
  previous?: Placement;
  progress: Progress;
  /** Its warnings have been told. */
  hasLoaded: boolean;
}

/** Sources that are shown together. It outlasts a renderer, and loads them again on the next. */
export class Scene {
  /** Whether it is on a renderer, and each source has loaded or failed. */
  isReady = false;
  /** Those of the sources that have failed, and are no longer part of it. */
  readonly errors: unknown[] = [];
  readonly #entries: Set<Entry>;
  readonly #listener: SceneListener;
  #attachment: AbortController | null = null;
  /** While another scene is on show, this one is loaded on standby. */
  #isVeiled: boolean;

  constructor(sources: readonly ViewerSource[], isVeiled: boolean, listener: SceneListener) {
    const progress = { loaded: 0, total: null };
    this.#entries = new Set(
      sources.map((given) => ({ given, settings: {}, placement: null, progress, hasLoaded: false })),
    );
    this.#isVeiled = isVeiled;
    this.#listener = listener;
  }

  get placements(): Placement[] {
    return [...this.#entries].flatMap(({ placement }) => placement ?? []);
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  get isStreamed(): boolean {
    return [...this.#entries].some(({ given }) => isStreamed(given.source));
  }

  /** Without their strays. */
  get boxes(): Box[] {
    return this.placements.flatMap(({ bounds }) => bounds?.core ?? []);
  }

  /** Calls `ready` unless it is detached first. */
  async attach(renderer: SplatRenderer, ready: () => void): Promise<void> {
    this.#attachment = new AbortController();
    const { signal } = this.#attachment;
    await Promise.all([...this.#entries].map((entry) => this.#keepTrying(entry, renderer, signal)));
    if (signal.aborted) return;
    this.isReady = true;
    ready();
  }

  detach(): void {
    const names = Object.keys(placementRules()) as (keyof PlacementSettings)[];
    this.#attachment?.abort();
    this.isReady = false;
    for (const entry of this.#entries) {
      const { placement } = entry;
      if (placement && !this.#isVeiled)
        entry.settings = Object.fromEntries(names.map((name) => [name, placement[name]]));
      placement?.remove();
      if (placement) entry.previous = placement;
      entry.placement = null;
    }
  }

  unveil(): void {
    if (!this.#isVeiled) return;
    this.#isVeiled = false;
    for (const { placement, given } of this.#entries) if (placement) placement.standby = given.standby ?? false;
  }

  async #keepTrying(entry: Entry, renderer: SplatRenderer, signal: AbortSignal): Promise<void> {
    try {
      for (let failures = 1; ; failures++) {
        const network = new NetworkWatch(entry.given.fetch);
        try {
          return await this.#load(entry, renderer, network);
        } catch (error) {
          signal.throwIfAborted();
          await network.expectPassing(error, failures);
        }
        signal.throwIfAborted();
        this.#listener.waiting();
        await pause(Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures), signal);
      }
    } catch (error) {
      if (signal.aborted) return;
      entry.placement?.remove();
      this.#entries.delete(entry);
      this.errors.push(error);
      this.#listener.failed(error, entry.given);
    }
  }

  async #load(entry: Entry, renderer: SplatRenderer, { fetch }: NetworkWatch): Promise<void> {
    const { source, onProgress, onWarning, ...options } = entry.given;
    const isRepeat = entry.hasLoaded && !isStreamed(source);
    const placement = renderer.add(
      source,
      replacing(entry.previous, {
        ...options,
        ...entry.settings,
        ...(this.#isVeiled && { standby: true }),
        fetch,
        onProgress: (progress) => {
          onProgress?.(progress);
          entry.progress = progress;
          this.#tellProgress();
        },
        onWarning: (warning) => isRepeat || (onWarning ?? this.#listener.warning)(warning),
      }),
    );
    entry.placement = placement;
    await placement.loaded;
    entry.hasLoaded = true;
    const shouldCount = placement.visible && placement.opacity > 0 && !isStreamed(source);
    if (shouldCount && placement.count === 0) throw new AssetError('empty-result', '', 'The file has no splats in it.');
  }

  #tellProgress(): void {
    const all = [...this.#entries].map(({ progress }) => progress);
    const loaded = all.reduce((sum, one) => sum + one.loaded, 0);
    const total = all.reduce((sum, one) => sum + (one.total ?? Number.NaN), 0) || null;
    this.#listener.progress({ loaded, total });
  }
}
