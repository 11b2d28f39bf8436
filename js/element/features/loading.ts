// Loading: `src`, `show()`, `loading` and `loaded`. The scene on show stays until the next has loaded, and if that fails.
import type { Box } from '../../math/matrix.js';
import type { SplatRenderer } from '../../render/base/types.js';
import { parseKeyword, parsePoint } from '../base/attributes.js';
import { type SourceRequest, SourceSet } from '../base/source-set.js';
import type { ViewerSource } from '../base/types.js';
import type { ViewerBase } from '../base/viewer-base.js';

/** A lazy viewer starts to load when it is this near to the screen, or to the visible part of a box that scrolls. */
const LOAD_MARGIN = '200px';

/** Whether the last frame had every splat. The GPU sort is done within a frame, but the worker's comes later. */
export function isFrameComplete({ context }: ViewerBase): boolean {
  if (!context.current) return false;
  const { drawn, splats } = context.current.renderer.stats;
  return context.current.surface.backend === 'webgpu' || drawn >= splats;
}

export class Loading {
  shown: SourceSet | null = null;
  /** The scene that is loading, to take the place of `shown`. */
  next: SourceSet | null = null;
  /** Settles with the first picture of the scene that was last asked for. */
  loaded!: Promise<void>;
  /** Whether any scene has been drawn since the viewer started. */
  hasPicture = false;
  /** True once no renderer can be started. The next request tries again. */
  hasGivenUp = false;
  readonly #viewer: ViewerBase;
  #request: SourceRequest | null = null;
  /** Whether the last request has ended without a picture. */
  #hasFailed = false;
  /** Cancels the wait for the host of a failed `src` to recover. */
  #recovery: AbortController | undefined;
  /** Whether the viewer is on a page, and near enough to the screen to load. */
  #mayLoad = false;
  /** `null` once `loaded` has settled. */
  #settle: { resolve(): void; reject(reason: unknown): void } | null = null;

  constructor(viewer: ViewerBase) {
    this.#viewer = viewer;
    this.#renewPromise();
    viewer.on('attribute', (name, isNew) => this.#attributeChanged(name, isNew));
    viewer.on('connect', () => this.#connected());
    viewer.on('disconnect', () => this.#disconnected());
    viewer.on('update', () => this.#update());
    viewer.on('renderer-open', (renderer) => this.#attach(renderer));
    viewer.on('renderer-close', () => {
      this.shown?.detach();
      this.next?.detach();
    });
    viewer.on('renderer-fail', (error) => {
      this.hasGivenUp = true;
      this.hasPicture = false;
      this.#fail(error);
    });
    viewer.on('drawn', () => this.#drawn());
  }

  get isLoading(): boolean {
    return this.next !== null || this.shown?.isReady === false;
  }

  /** Whether a new scene has loaded, but has not been drawn yet. */
  get awaitsPicture(): boolean {
    return this.#settle !== null && this.shown !== null && !this.isLoading;
  }

  get boxes(): Box[] {
    return this.shown?.boxes ?? [];
  }

  show(sources: readonly ViewerSource[], isSrc = false): void {
    this.#load({ sources, base: this.#viewer.element.baseURI, isSrc });
  }

  #load(request: SourceRequest): void {
    this.#request = request;
    this.#recovery?.abort();
    this.hasGivenUp = this.#hasFailed = false;
    this.next?.detach();
    this.next = new SourceSet(this.#viewer, request, this.shown !== null);
    this.#renewPromise();
    this.#viewer.notify('request');
    this.#attachNext();
  }

  #attributeChanged(name: string, isNew: boolean): void {
    if (name === 'src' && (isNew || this.#hasFailed)) {
      const source = this.#viewer.attribute('src')?.trim();
      if (source || this.#request) this.show(source ? [{ source }] : [], true);
    }
    if (isNew && (name === 'backend' || name === 'depth-buffer')) this.#viewer.context.restart();
  }

  #connected(): void {
    const viewer = this.#viewer;
    if (this.#hasFailed && this.#request) this.#load(this.#request);
    // `rootMargin` has no effect on a box that scrolls within the page. `scrollMargin` is for that.
    for (const margin of [{ rootMargin: LOAD_MARGIN }, { scrollMargin: LOAD_MARGIN }]) {
      const start = (entries: IntersectionObserverEntry[]): void => {
        if (this.#mayLoad || !entries.at(-1)?.isIntersecting) return;
        this.#mayLoad = true;
        viewer.update();
      };
      viewer.observe(new viewer.window.IntersectionObserver(start, margin));
    }
  }

  /** If the viewer returns to a page, it starts from its poster again. */
  #disconnected(): void {
    this.#mayLoad = this.hasGivenUp = this.hasPicture = false;
    this.#recovery?.abort();
    this.next ??= this.shown;
    this.shown = null;
    this.next?.detach();
    if (this.next) this.#renewPromise();
  }

  #update(): void {
    const viewer = this.#viewer;
    const { shown, next } = this;
    const isEager = parseKeyword(viewer.attribute('loading'), ['lazy', 'eager']) === 'eager';
    this.#mayLoad ||= isEager && viewer.connection !== undefined;
    if (this.#mayLoad) next?.fetchSettings();
    // Settings change together with the picture. A first scene's apply at once, since they name its poster.
    const presented = shown ?? next;
    if (presented) viewer.useSettings(presented.settings);
    // A lost renderer is replaced only on screen. Otherwise viewers would keep taking each other's WebGL contexts.
    const isWanted = next !== null || (shown !== null && viewer.loop.isOnScreen);
    if (this.#mayLoad && !this.hasGivenUp && isWanted) viewer.context.open();
    // A file is drawn as it arrives if its camera is known and no poster covers it. A streamed scene is not, because
    // those frames would make it fetch finer files, and delay it.
    const hasCamera = ['camera-position', 'camera-target'].every((name) => parsePoint(viewer.attribute(name)));
    viewer.loop.isPaused = !shown && !(hasCamera && !viewer.dom.hasPoster && next?.isStreamed === false);
  }

  #attach(renderer: SplatRenderer): void {
    void this.shown?.attach(renderer, () => this.#viewer.update());
    this.#attachNext();
  }

  #attachNext(): void {
    const { next } = this;
    const renderer = this.#viewer.context.current?.renderer;
    if (next && renderer) void next.attach(renderer, () => this.#swap(next));
    this.#viewer.update();
  }

  #swap(scene: SourceSet): void {
    this.next = null;
    if (scene.isEmpty && scene.errors.length > 0) {
      this.#fail(scene.errors[0]);
      void this.#loadIfRecovered(scene);
      return;
    }
    this.shown?.detach();
    this.shown = scene;
    scene.reveal();
    this.#viewer.useSettings(scene.settings);
    this.#viewer.notify('scene', !this.hasPicture);
    this.#viewer.update();
  }

  async #loadIfRecovered(failed: SourceSet): Promise<void> {
    const request = this.#request;
    this.#recovery = new AbortController();
    const { signal } = this.#recovery;
    if (request?.isSrc && (await failed.recovers(signal)) && !signal.aborted) this.#load(request);
  }

  #drawn(): void {
    const viewer = this.#viewer;
    if (!this.awaitsPicture || !isFrameComplete(viewer)) return;
    this.hasPicture = true;
    this.#settle?.resolve();
    this.#settle = null;
    viewer.notify('update');
    viewer.emit('load', null);
  }

  #fail(error: unknown): void {
    this.#hasFailed = true;
    this.#settle?.reject(error);
    this.#settle = null;
    this.#viewer.update();
  }

  /** A promise that is still pending is kept, so whoever waits for an earlier scene now waits for the new one. */
  #renewPromise(): void {
    if (this.#settle) return;
    this.loaded = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // The `error` event reports the failure.
    this.loaded.catch(() => {});
  }
}
