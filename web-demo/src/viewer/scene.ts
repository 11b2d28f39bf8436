import { AssetError, type Bounds, type LoadOptions, type Progress } from 'splatpack';
import type { Camera, Placement } from 'splatpack/webgl2';
import { multiply, type Vec3 } from '../shared/math.js';
import type { SplatView } from '../shared/splat-view.js';
import { showError, showProgress, showWarning } from '../shared/status.js';
import type { Surface } from '../shared/surface.js';
import type { Asset } from './assets.js';
import type { Mesh } from './mesh.js';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
/** Half a turn about X. */
const UPSIDE_DOWN = [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1];

/** The assets that are on show. Files that fail are reported, and leave the others standing. */
export class Scene {
  /** Settles when each asset has loaded or failed. */
  readonly loaded: Promise<unknown>;
  readonly splats = new Map<Asset, Placement>();
  readonly #meshes = new Map<Asset, Mesh>();
  readonly #surface: Surface;
  readonly #view: SplatView;
  readonly #progress = new Map<Asset, Progress>();
  #flipped: boolean;
  #removed = false;

  constructor(surface: Surface, view: SplatView, assets: Asset[], flipped: boolean) {
    this.#surface = surface;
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
    if (!this.#removed) showProgress(loaded === total ? null : { loaded, total });
  }

  async #loadMesh(asset: Asset, options: LoadOptions): Promise<void> {
    const mesh = await (await import('./mesh.js')).loadMesh(this.#surface, asset.source, options);
    if (this.#removed) mesh.dispose();
    else this.#meshes.set(asset, mesh);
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
      if (asset.isMesh) return await this.#loadMesh(asset, options);
      const placement = this.#view.renderer.add(source, {
        ...asset.reading,
        ...options,
        matrix: this.#matrixOf(asset),
      });
      this.splats.set(asset, placement);
      await placement.loaded.catch((error) => {
        this.splats.delete(asset);
        // Only its content tells a glTF of meshes from one of splats.
        if (error instanceof AssetError && error.code === 'wrong-type') return this.#loadMesh(asset, options);
        throw error;
      });
    } catch (error) {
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
    for (const [asset, mesh] of this.#meshes)
      boxes.push(...mesh.corners(this.#matrixOf(asset)).map((point) => ({ min: point, max: point })));
    const corner = (side: keyof Bounds): Vec3 =>
      [0, 1, 2].map((axis) => Math[side](...boxes.map((box) => box[side][axis]))) as Vec3;
    return boxes.length > 0 ? { min: corner('min'), max: corner('max') } : null;
  }

  draw(camera: Camera, eye: Vec3): void {
    const viewProjection = multiply(camera.projection, camera.view);
    this.#view.draw(camera, (pass) => {
      for (const [asset, mesh] of this.#meshes) mesh.draw(this.#matrixOf(asset), viewProjection, eye, pass);
    });
  }

  remove(): void {
    this.#removed = true;
    for (const placement of this.splats.values()) placement.remove();
    for (const mesh of this.#meshes.values()) mesh.dispose();
    showProgress(null);
  }
}
