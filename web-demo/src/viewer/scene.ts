import type { Bounds, Progress } from 'splatpack';
import type { Camera, Placement } from 'splatpack/webgl2';
import { multiply, type Vec3 } from '../shared/math.js';
import type { SplatView } from '../shared/splat-view.js';
import { showError, showProgress, showWarning } from '../shared/status.js';
import type { Asset } from './assets.js';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
/** Half a turn about X. */
const UPSIDE_DOWN = [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1];

/** The assets that are on show. Files that fail are reported, and leave the others standing. */
export class Scene {
  /** Settles when each asset has loaded or failed. */
  readonly loaded: Promise<unknown>;
  readonly splats = new Map<Asset, Placement>();
  readonly #view: SplatView;
  readonly #progress = new Map<Asset, Progress>();
  #flipped: boolean;
  #removed = false;

  constructor(view: SplatView, assets: Asset[], flipped: boolean) {
    this.#view = view;
    this.#flipped = flipped;
    this.loaded = Promise.all(assets.map((asset) => this.#load(asset))).then(() => this.#removed || showProgress(null));
  }

  #matrixOf(asset: Asset): Float32Array {
    return multiply(this.#flipped ? UPSIDE_DOWN : IDENTITY, asset.matrix ?? IDENTITY);
  }

  #report(asset: Asset, progress: Progress): void {
    const all = [...this.#progress.set(asset, progress).values()];
    const loaded = all.reduce((sum, one) => sum + one.loaded, 0);
    const total = all.reduce((sum, one) => sum + (one.total ?? Number.NaN), 0) || null;
    // A change of layout reads the files again, long after `loaded` has settled.
    if (!this.#removed) showProgress(loaded === total ? null : { loaded, total });
  }

  async #load(asset: Asset): Promise<void> {
    const { source, resolve } = asset;
    const options = {
      resolve,
      onWarning: showWarning,
      onProgress: (progress: Progress) => this.#report(asset, progress),
    };
    showProgress({ loaded: 0, total: null });
    try {
      const placement = this.#view.renderer.add(source, { ...options, matrix: this.#matrixOf(asset) });
      this.splats.set(asset, placement);
      await placement.loaded;
    } catch (error) {
      this.splats.delete(asset);
      this.#progress.delete(asset);
      if (!this.#removed) showError(error, asset.name);
    }
  }

  set flipped(flipped: boolean) {
    this.#flipped = flipped;
    for (const [asset, placement] of this.splats) placement.matrix = this.#matrixOf(asset);
  }

  /** Of everything but stray splats. `null` while there is nothing. */
  get bounds(): Bounds | null {
    const boxes = [...this.splats.values()].flatMap(({ bounds }) => bounds?.core ?? []);
    const corner = (side: keyof Bounds): Vec3 =>
      [0, 1, 2].map((axis) => Math[side](...boxes.map((box) => box[side][axis]))) as Vec3;
    return boxes.length > 0 ? { min: corner('min'), max: corner('max') } : null;
  }

  draw(camera: Camera): void {
    this.#view.draw(camera);
  }

  remove(): void {
    this.#removed = true;
    for (const placement of this.splats.values()) placement.remove();
    showProgress(null);
  }
}
