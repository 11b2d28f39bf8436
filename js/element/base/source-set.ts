import type { Box } from '../../math/matrix.js';
import { placementRules } from '../../render/base/settings.js';
import type { Placement, PlacementSettings, SplatRenderer } from '../../render/base/types.js';
import { isStreamed } from '../../render/load/identity.js';
import { replacing } from '../../render/place/replacing.js';
import { AssetError, type Problem } from '../../runtime/errors.js';
import type { Progress } from '../../runtime/options.js';
import type { CheckedSettings } from '../settings/types.js';
import { type Fetch, NetworkWatch } from './network.js';
import { isSceneJson, SceneJsonFetcher } from './scene-json.js';
import type { ViewerSource } from './types.js';
import type { ViewerBase } from './viewer-base.js';

/** The sources that the page has asked to show, and the base URL for the relative ones. */
export interface SourceRequest {
  sources: readonly ViewerSource[];
  base: string;
  /** Whether it comes from `src`. A script that calls `show()` decides for itself what follows a failure. */
  isSrc?: boolean;
}

interface SourceEntry {
  readonly given: ViewerSource;
  readonly network: NetworkWatch;
  /** Only the first source can give the scene its settings. */
  readonly sceneJson: SceneJsonFetcher | undefined;
  /** The settings that its last placement had. */
  settings: Partial<PlacementSettings>;
  placement: Placement | null;
  /** Its placement on the last renderer, whose edits the next one takes over. */
  previous?: Placement;
  progress: Progress;
  /** Once it has loaded, its warnings have been reported. */
  hasLoaded: boolean;
  /** Set while the source is loading. Calling it ends the current attempt, so that another is made. */
  restart: (() => void) | null;
}

/** The sources that make up one scene. The set outlasts a renderer, and loads them again on the next. */
export class SourceSet {
  /** Whether it is on a renderer, and each source has loaded or failed. */
  isReady = false;
  /** The errors of the sources that have failed, and are no longer part of it. */
  readonly errors: unknown[] = [];
  readonly #viewer: ViewerBase;
  readonly #entries: Set<SourceEntry>;
  /** The first source, which is kept even if it fails. */
  readonly #first: SourceEntry | undefined;
  #attachment: AbortController | null = null;
  /** While another scene is on show, this one is loaded on standby. */
  #isHidden: boolean;

  constructor(viewer: ViewerBase, { sources, base }: SourceRequest, isHidden: boolean) {
    this.#viewer = viewer;
    this.#isHidden = isHidden;
    this.#entries = new Set(
      sources.map((given, i) => {
        const network = new NetworkWatch(base, given.fetch);
        const hasSettings = i === 0 && isSceneJson(given);
        return {
          given,
          network,
          sceneJson: hasSettings ? new SceneJsonFetcher(viewer, String(given.source), base, network.fetch) : undefined,
          settings: {},
          placement: null,
          progress: { loaded: 0, total: null },
          hasLoaded: false,
          restart: null,
        };
      }),
    );
    [this.#first] = this.#entries;
  }

  get settings(): CheckedSettings | undefined {
    return this.#first?.sceneJson?.settings;
  }

  fetchSettings(): void {
    this.#first?.sceneJson?.start();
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

  get isServerDown(): boolean {
    return [...this.#entries].some(({ network }) => network.isServerDown);
  }

  /** The bounds of its sources, without their outliers. */
  get boxes(): Box[] {
    return this.placements.flatMap(({ bounds }) => bounds?.core ?? []);
  }

  /** Loads the sources on a renderer. Calls `ready` unless it is detached first. */
  async attach(renderer: SplatRenderer, ready: () => void): Promise<void> {
    this.#attachment = new AbortController();
    const { signal } = this.#attachment;
    await Promise.all([...this.#entries].map((entry) => this.#loadWithRetries(entry, renderer, signal)));
    if (signal.aborted) return;
    this.isReady = true;
    ready();
  }

  detach(): void {
    const names = Object.keys(placementRules()) as (keyof PlacementSettings)[];
    this.#attachment?.abort();
    this.#first?.sceneJson?.cancel();
    this.isReady = false;
    for (const entry of this.#entries) {
      const { placement } = entry;
      if (placement && !this.#isHidden)
        entry.settings = Object.fromEntries(names.map((name) => [name, placement[name]]));
      placement?.remove();
      if (placement) entry.previous = placement;
      entry.placement = null;
    }
  }

  reveal(): void {
    if (!this.#isHidden) return;
    this.#isHidden = false;
    for (const { placement, given } of this.#entries) if (placement) placement.standby = given.standby ?? false;
  }

  /** For a set whose only source has failed: resolves with whether its host serves the file after all. */
  async recovers(signal: AbortSignal): Promise<boolean> {
    return (await this.#first?.network.recovers(signal).catch(() => false)) ?? false;
  }

  /** Ends each load that still needs bytes from a server, so that it is tried again with new requests. */
  restartDownloads(): void {
    for (const { restart, network, progress } of this.#entries)
      if (network.wasUsed && progress.loaded !== progress.total) restart?.();
  }

  async #loadWithRetries(entry: SourceEntry, renderer: SplatRenderer, signal: AbortSignal): Promise<void> {
    try {
      const { network, sceneJson } = entry;
      await network.withRetries((send) => this.#load(entry, renderer, send), (sceneJson ?? network).fetch, signal);
    } catch (error) {
      if (signal.aborted) return;
      entry.placement?.remove();
      this.#entries.delete(entry);
      this.errors.push(error);
      this.#viewer.notify('error', error, entry.given);
    }
  }

  async #load(entry: SourceEntry, renderer: SplatRenderer, send: Fetch): Promise<void> {
    const { source, onProgress, onWarning, ...options } = entry.given;
    const isRepeat = entry.hasLoaded && !isStreamed(source);
    const warn = onWarning ?? ((warning: Problem) => this.#viewer.notify('warning', warning));
    entry.progress = { loaded: 0, total: null };
    const placement = renderer.add(
      source,
      replacing(entry.previous, {
        ...options,
        ...entry.settings,
        ...(this.#isHidden && { standby: true }),
        fetch: send,
        onProgress: (progress) => {
          onProgress?.(progress);
          entry.progress = progress;
          this.#reportProgress();
        },
        onWarning: (warning) => isRepeat || warn(warning),
      }),
    );
    entry.placement = placement;
    const tasks: Promise<unknown>[] = [];
    if (this.#entries.size === 1 && !entry.hasLoaded)
      this.#viewer.notify('placement', placement, { ...options, fetch: entry.network.fetch }, tasks);
    await new Promise((resolve, reject) => {
      placement.loaded.then(resolve, reject);
      entry.restart = () => {
        reject(new AssetError('read-failed', '', 'The server has stopped sending the file.'));
        placement.remove();
      };
    }).finally(() => {
      entry.restart = null;
    });
    await Promise.all(tasks);
    entry.hasLoaded = true;
    const shouldCount = placement.visible && placement.opacity > 0 && !isStreamed(source);
    if (shouldCount && placement.count === 0) throw new AssetError('empty-result', '', 'The file has no splats in it.');
  }

  #reportProgress(): void {
    const all = [...this.#entries].map(({ progress }) => progress);
    const loaded = all.reduce((sum, one) => sum + one.loaded, 0);
    const total = all.reduce((sum, one) => sum + (one.total ?? Number.NaN), 0) || null;
    this.#viewer.notify('progress', { loaded, total });
  }
}
