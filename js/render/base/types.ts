import type { Problem } from '../../runtime/errors.js';
import type { Source } from '../../runtime/options.js';
import type { Bounds, LoadSplatsOptions, SplatFormat, Splats, Vec3 } from '../../splat/types.js';
import type { LodOptions, StreamStats } from '../../stream/types.js';
import type { Camera } from './camera.js';
import type { Editable, EditSettings } from './edit-types.js';

export type { Camera };

/** What can be given to `createSplatRenderer`, and set on the renderer at any time. */
export interface RendererSettings {
  /** The layout of the work buffer, and of the files that the renderer loads. Default `'compact'`. */
  dataFormat: SplatFormat;
  /** The highest SH degree that is drawn, 0 to 3. Default 3. */
  shDegree: number;
  /**
   * While the camera moves, SH is evaluated again each time it has moved this many degrees around a scene. Default 1.
   */
  shUpdateAngle: number;
  /** Added to the diagonal of each projected covariance, in px². Default 0.3, as in training. */
  blur: number;
  /** The blur for a scene that was trained antialiased. Default 0.1, Mip-Splatting's filter. gsplat trains with 0.3. */
  antialiasedBlur: number;
  /** Skips splats whose longest diameter on screen, before blur, is under this many pixels. Default 0. */
  minPixelSize: number;
  /** A splat is cut off where its alpha falls below this. Default 1/255. */
  alphaCutoff: number;
  /**
   * While the camera moves, a splat is cut off where it has faded to this fraction of its opacity, or to an alpha of a
   * quarter of this. Default 0.04. With 0, moving frames are as exact as still ones.
   */
  motionCutoff: number;
  /** Orders splats by distance instead of view depth, so that turning on the spot changes no order. Default false. */
  radialSort: boolean;
  /** Writes to the target's depth buffer where the splats' accumulated opacity exceeds 0.5. Default false. */
  depthWrite: boolean;
  /** The maximum number of splats that all streamed scenes show together. Default 3,000,000. */
  splatBudget: number;
  /** Called when a new frame would look different. A page that draws only then stays idle the rest of the time. */
  onFrameNeeded: (() => void) | null;
  /** Gets the warnings of every placement that has no `onWarning` of its own. */
  onWarning: ((warning: Problem) => void) | null;
  /** Gets failures that no promise is waiting for, such as a lost device. Without it they go to the console. */
  onError: ((error: Error) => void) | null;
}

export type RendererOptions = Partial<RendererSettings>;

export interface ReadonlyBounds {
  readonly min: Readonly<Vec3>;
  readonly max: Readonly<Vec3>;
}

/** What can be given to `add`, and set on the placement at any time. */
export interface PlacementSettings extends EditSettings {
  /** From the upright scene to the world: any affine transform, column-major. Assign it again after changing it. */
  matrix: ArrayLike<number>;
  /** A hidden placement frees its slots, and costs nothing to sort or draw. */
  visible: boolean;
  /** On standby it is not drawn or picked, but it stays loaded, streamed and sorted, so it can show in the next frame. */
  standby: boolean;
  /** Multiplies each splat's opacity. */
  opacity: number;
  /** Multiplies each splat's red, green and blue. */
  tint: Readonly<Vec3>;
  /** Hides splats whose centres lie outside it. It is in the space of `localBounds`, so it moves with the placement. */
  clipBox: ReadonlyBounds | null;
  /** Level-of-detail options for a streamed scene. An assigned object is merged into the current one. */
  lod: Readonly<LodOptions>;
}

export interface AddOptions extends Partial<PlacementSettings>, Omit<LoadSplatsOptions, 'format' | 'worker' | 'lod'> {}

/** The box of all centres. `core` is the box without outliers, which is the one to frame a camera on. */
export interface SceneBounds extends Bounds {
  core: Bounds;
}

/**
 * A scene at one place in the world.
 *
 * @example
 * const placement = renderer.add('garden.ply', { opacity: 0.5 });
 * await placement.loaded;
 * frame(placement.bounds.core);
 */
export interface Placement extends PlacementSettings, Editable {
  readonly source: Source | Splats;
  /** Rejects if the load fails or is aborted, or if the placement is removed first. */
  readonly loaded: Promise<void>;
  /** The bounds in world space. `null` until the scene has loaded. */
  readonly bounds: SceneBounds | null;
  /** The bounds of the upright scene, before `matrix` is applied. */
  readonly localBounds: SceneBounds | null;
  /** The splats that it has in the work buffer. */
  readonly count: number;
  remove(): void;
}

export interface PickResult {
  placement: Placement;
  /** The hit point, in world space. */
  point: Vec3;
  /** The distance from the camera, or from the ray's origin. */
  distance: number;
  /** The splat's index in its file. `null` for a streamed scene. */
  index: number | null;
}

export interface RaycastOptions {
  /** Tests this placement alone. */
  placement?: Placement | undefined;
  /** The distances between which a hit counts. */
  near?: number | undefined;
  far?: number | undefined;
}

export interface RendererStats {
  /** Splats of visible placements. */
  splats: number;
  /** Splats sent to be drawn for the last camera. The GPU sort culls first, and its count comes a few frames late. */
  drawn: number;
  /** The capacity of the work buffer, in splats. */
  slots: number;
  /** GPU memory. `sources` is base colours and geometry outside the work buffer. `order` is everything else. */
  bytes: { workBuffer: number; sources: number; sh: number; order: number; total: number };
  /** Running totals: splats copied into the work buffer, splats whose colour alone was written again, and sorts. */
  copied: number;
  recolored: number;
  sorts: number;
  /** How long the last file took, from its request to its last upload. */
  loadMs: number;
  /** How long the last sort took in the worker; 0 with the GPU sort. */
  sortMs: number;
  /** `null` until a streamed scene is added. */
  streaming: StreamStats | null;
}

export interface SettleOptions {
  /**
   * Cancels the wait. Until it ends, the camera's levels stay requested, even if another camera with its id is drawn.
   */
  signal?: AbortSignal;
}

/** What the renderers of both back ends have. */
export interface SplatRenderer extends RendererSettings {
  /**
   * Places a file, a `lod-meta.json` URL, `Splats`, or another instance of a placement. It returns at once. Placements
   * of one source share one copy of it on the GPU.
   */
  add(source: Source | Splats | Placement, options?: AddOptions): Placement;
  readonly placements: readonly Placement[];
  /** Resolves once the next frame from `camera` is final: loads, a change of format and the sort are done. */
  settled(camera: Camera, options?: SettleOptions): Promise<void>;
  /** The surface under a point, given in pixels from the top left of the viewport. */
  pick(camera: Camera, x: number, y: number): Promise<PickResult | null>;
  /** Finds the surface that a world-space ray hits. Like `pick`, it does not block the thread. */
  pickRay(
    origin: ArrayLike<number>,
    direction: ArrayLike<number>,
    options?: RaycastOptions,
  ): Promise<PickResult | null>;
  /** Frees the order and colours of a camera id that will not be drawn again. */
  releaseCamera(id: string | number): void;
  readonly stats: RendererStats;
  /** Frees GPU memory and workers. The context or device stays yours. */
  dispose(): void;
}
