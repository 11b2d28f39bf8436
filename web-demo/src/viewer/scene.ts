// The assets that are on show: splats, which the viewer holds, and meshes, which are drawn in its frames.
import type { ViewerEvents, ViewerSource } from 'splatpack/viewer';
import type { Placement } from 'splatpack/webgl2';
import { boxOf, multiply } from '../shared/math.js';
import { viewer } from '../shared/page.js';
import { showError } from '../shared/status.js';
import type { Asset } from './assets.js';
import type { Mesh } from './mesh.js';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
/** Half a turn about X. */
const UPSIDE_DOWN = [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1];

export class AssetSet {
  readonly #assets: Asset[];
  readonly #meshes = new Map<Asset, Mesh>();
  #flipped = false;

  constructor(assets: Asset[]) {
    this.#assets = assets;
  }

  /** Each splat file that has loaded, with its placement on the present renderer. */
  get splats(): [Asset, Placement][] {
    return this.#assets.flatMap((asset): [Asset, Placement][] => {
      const placement = viewer.placements.find(({ source }) => source === asset.source);
      return placement ? [[asset, placement]] : [];
    });
  }

  get models(): Asset[] {
    return [...this.#meshes.keys()];
  }

  /**
   * Replaces what the viewer shows, unless nothing loads. Calls `onShown` once it has, and again when its meshes have
   * loaded. `signal` aborts when another scene is opened. That one may fail, so splats that have reached the viewer by
   * then still count as shown.
   */
  async show(signal: AbortSignal, onShown: () => void): Promise<void> {
    await this.#loadMeshes(this.#assets.filter(({ isMesh }) => isMesh));
    if (signal.aborted) return;
    const models = await this.#showSplats(this.#assets.filter(({ isMesh }) => !isMesh));
    if (this.splats.length > 0) onShown();
    await this.#loadMeshes(models);
    if (this.splats.length > 0) {
      if (models.length > 0) onShown();
    } else if (this.#meshes.size > 0 && !signal.aborted) {
      await viewer.show([]).catch(() => {});
      if (viewer.placements.length === 0) onShown();
    }
  }

  /** Only its content tells a glTF of meshes from one of splats, so this returns those that turn out to be meshes. */
  async #showSplats(assets: Asset[]): Promise<Asset[]> {
    const sources = assets.map(({ source, resolve, reading }): ViewerSource => ({ ...reading, source, resolve }));
    const models: Asset[] = [];
    const listening = new AbortController();
    const noteModel = (event: CustomEvent<ViewerEvents['error']>): void => {
      const asset = assets[sources.indexOf(event.detail.source as ViewerSource)];
      if (!asset || Object(event.detail.error).code !== 'wrong-type') return;
      models.push(asset);
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    viewer.addEventListener('error', noteModel, { capture: true, signal: listening.signal });
    // The viewer reports each failure as an event.
    if (sources.length > 0) await viewer.show(sources).catch(() => {});
    listening.abort();
    // The viewer has turned the scene with a matrix. With its real axes it is cropped and saved as it is seen.
    const [{ survey, placement }, [asset]] = [viewer, assets];
    const isRotated =
      placement?.source === asset?.source && IDENTITY.some((value, i) => value !== placement?.matrix[i]);
    if (survey && isRotated && !asset.reading?.sourceAxes) {
      asset.reading = { ...asset.reading, sourceAxes: survey.axes };
      return this.#showSplats(assets);
    }
    return models;
  }

  async #loadMeshes(assets: Asset[]): Promise<void> {
    const load = async (asset: Asset) => this.#meshes.set(asset, await (await import('./mesh.js')).loadMesh(asset));
    await Promise.all(assets.map((asset) => load(asset).catch((error) => showError(error, asset.name))));
  }

  #matrixOf(asset: Asset): Float32Array {
    return multiply(this.#flipped ? UPSIDE_DOWN : IDENTITY, asset.matrix ?? IDENTITY);
  }

  /** Stands everything upright or on its head, and frames it. */
  arrange(flipped: boolean): void {
    this.#flipped = flipped;
    for (const [asset, placement] of this.splats) placement.matrix = this.#matrixOf(asset);
    viewer.meshBounds = boxOf([...this.#meshes].flatMap(([asset, mesh]) => mesh.corners(this.#matrixOf(asset))));
    viewer.resetCamera();
  }

  drawMeshes(frame: ViewerEvents['draw']): void {
    for (const [asset, mesh] of this.#meshes) mesh.draw(this.#matrixOf(asset), frame);
  }

  disposeMeshes(): void {
    for (const mesh of this.#meshes.values()) mesh.dispose();
  }
}
