// The scene on show, and the one that is to take its place. A file that fails leaves the old one standing.
import type { SplatRenderer } from '../render/types.js';
import { Scene, type SceneListener } from './scene.js';
import type { ViewerSource } from './types.js';

export interface ScenesListener extends SceneListener {
  /** A new scene is on show. */
  arrived(): void;
  /** Whether anything is loading may have changed. */
  changed(): void;
}

export class Scenes {
  shown: Scene | null = null;
  coming: Scene | null = null;
  /** Settles with the first picture of the sources that were last asked for. */
  loaded!: Promise<void>;
  readonly #listener: ScenesListener;
  #renderer: SplatRenderer | null = null;
  /** `null` once `loaded` has settled. */
  #settle: { resolve(): void; reject(reason: unknown): void } | null = null;

  constructor(listener: ScenesListener) {
    this.#listener = listener;
    this.#renew();
  }

  get isLoading(): boolean {
    return this.coming !== null || this.shown?.isReady === false;
  }

  /** Whether a new scene has arrived, and is yet to be seen. */
  get awaitsPicture(): boolean {
    return this.#settle !== null && this.shown !== null && !this.isLoading;
  }

  /** Those who wait for an earlier scene come to wait for the new one. */
  #renew(): void {
    if (this.#settle) return;
    this.loaded = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    // The `error` event has told of it.
    this.loaded.catch(() => {});
  }

  pictureShown(): void {
    this.#settle?.resolve();
    this.#settle = null;
  }

  fail(error: unknown): void {
    this.#settle?.reject(error);
    this.#settle = null;
  }

  show(sources: readonly ViewerSource[]): void {
    this.coming?.detach();
    this.coming = new Scene(sources, this.shown !== null, this.#listener);
    this.#renew();
    this.#loadComing();
  }

  attach(renderer: SplatRenderer): void {
    this.#renderer = renderer;
    void this.shown?.attach(renderer, () => this.#listener.changed());
    this.#loadComing();
  }

  detach(): void {
    this.#renderer = null;
    this.shown?.detach();
    this.coming?.detach();
  }

  /** For a viewer that has left its page: should it return, it starts from its poster again. */
  rewind(): void {
    this.coming ??= this.shown;
    this.shown = null;
    if (this.coming) this.#renew();
  }

  #loadComing(): void {
    const { coming } = this;
    if (coming && this.#renderer) void coming.attach(this.#renderer, () => this.#swap(coming));
    this.#listener.changed();
  }

  #swap(scene: Scene): void {
    this.coming = null;
    if (scene.isEmpty && scene.errors.length > 0) {
      this.fail(scene.errors[0]);
    } else {
      this.shown?.detach();
      this.shown = scene;
      scene.unveil();
      this.#listener.arrived();
    }
    this.#listener.changed();
  }
}
