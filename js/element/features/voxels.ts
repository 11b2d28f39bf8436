// `voxels`: loads the scene's collision voxels, and keeps a flying camera out of them.
import { readVoxels } from '../../collision/read-voxels.js';
import type { Voxels } from '../../collision/types.js';
import { distance, type Point } from '../../math/matrix.js';
import { AssetError, describe, plainProblem } from '../../runtime/errors.js';
import { parsePoint, parsePositive } from '../base/attributes.js';
import { type Fetch, NetworkWatch } from '../base/network.js';
import type { Mover, ViewerBase } from '../base/viewer-base.js';
import { movedTo } from './geometry.js';
import type { Features } from './index.js';

/** For a scene that gives no sign of its unit, which is then taken to be the metre. */
const DEFAULT_EYE_HEIGHT = 1.6;
/** In voxels: the radius of a flying camera, and of the disc under the start camera in which to look for the ground. */
const [CAMERA_RADIUS, GROUND_RADIUS] = [2.5, 8];
/** In eye heights: a scene with a greater radius is crossed faster, by up to `MAX_SPEEDUP`. */
const [INDOOR_RADIUS, MAX_SPEEDUP] = [12, 3];
/** As a multiple of the walking speed. */
const FLYING_SPEED = 1.5;

export default class SceneVoxels {
  /** Resolves when the voxels that the scene on show names have loaded, or have failed. */
  loaded: Promise<void> = Promise.resolve();
  readonly #viewer: ViewerBase;
  readonly #features: Features;
  /** The attribute's value for which `#voxels` were requested. */
  #url = '';
  #voxels: Voxels | null = null;
  /** `null` unless they are being loaded. */
  #loading: AbortController | null = null;
  /** Where the camera was before the present change. */
  #position: Point;

  constructor(viewer: ViewerBase, features: Features) {
    this.#viewer = viewer;
    this.#features = features;
    this.#position = viewer.camera.pose.position;
    viewer.on('update', () => this.#update());
    viewer.on('constrain', (by) => this.#constrain(by));
    this.#update();
  }

  /** A new value may be meant for a scene that has yet to replace the one on show. */
  get #wantedUrl(): string {
    const { loading } = this.#features;
    if (!loading.hasPicture) return '';
    return loading.next ? this.#url : (this.#viewer.attribute('voxels')?.trim() ?? '');
  }

  get isLoading(): boolean {
    return this.#loading !== null || this.#wantedUrl !== this.#url;
  }

  /** The voxels of the scene on show, if they have loaded, with the space beyond their grid taken as `outside`. */
  with(outside: Voxels['outside']): Voxels | null {
    return this.#voxels && !this.isLoading ? Object.assign(this.#voxels, { outside }) : null;
  }

  /** The start camera's position, if that is in the empty space of the grid. */
  get #start(): Point | undefined {
    const start = parsePoint(this.#viewer.attribute('camera-position'));
    return start && this.with('solid')?.isSolid(start) === false ? start : undefined;
  }

  /** `eye-height`, or else the start camera's height above the ground. */
  get eyeHeight(): number {
    const given = parsePositive(this.#viewer.attribute('eye-height'));
    if (given) return given;
    const [start, voxels] = [this.#start, this.with('solid')];
    return (start && voxels?.groundBelow(start, GROUND_RADIUS * voxels.voxelSize)?.distance) || DEFAULT_EYE_HEIGHT;
  }

  /** In units a second. In a house it is one eye height, which is a brisk walk. */
  get walkingSpeed(): number {
    const { eyeHeight } = this;
    const speedup = Math.sqrt(this.#viewer.camera.radius / (INDOOR_RADIUS * eyeHeight));
    return eyeHeight * Math.min(MAX_SPEEDUP, Math.max(1, speedup));
  }

  /** A place is seen from within its grid, and an object from outside. */
  get #isPlace(): boolean {
    return this.#features.controls.hasWalked || this.#start !== undefined;
  }

  #update(): void {
    const url = this.#wantedUrl;
    if (url !== this.#url) {
      this.#loading?.abort();
      this.#voxels?.dispose();
      [this.#url, this.#voxels, this.#loading] = [url, null, null];
      if (url) this.loaded = this.#load(url);
      this.#viewer.addTask(this.loaded);
    }
    const { controls, camera } = this.#features;
    if (camera.mode === 'fly')
      controls.speeds.fly = this.#voxels && this.#isPlace ? FLYING_SPEED * this.walkingSpeed : undefined;
  }

  async #load(url: string): Promise<void> {
    this.#loading = new AbortController();
    const { signal } = this.#loading;
    try {
      const { baseURI } = this.#viewer.element;
      const source = new URL(url, baseURI);
      const network = new NetworkWatch(baseURI);
      const read = async (fetch: Fetch): Promise<void> => {
        const voxels = await readVoxels(source, { signal, fetch });
        if (signal.aborted) voxels.dispose();
        else this.#voxels = voxels;
      };
      await network.withRetries(read, network.fetch, signal);
      if (signal.aborted) return;
    } catch (error) {
      if (signal.aborted) return;
      // The scene can be shown without them, so this is no `error`.
      const problem = error instanceof AssetError ? error : new AssetError('read-failed', '', describe(error));
      this.#features.status.warnBriefly(plainProblem(problem));
    }
    this.#loading = null;
    this.#viewer.update();
  }

  /** A page may put the camera anywhere, but a visitor's flight slides along what it meets. */
  #constrain(by: Mover): void {
    const { camera } = this.#viewer;
    const { pose } = camera;
    if (by === 'visitor' && this.#features.camera.mode === 'fly') {
      const voxels = this.with(this.#isPlace ? 'solid' : 'empty');
      const position = voxels?.slideSphere(this.#position, pose.position, CAMERA_RADIUS * voxels.voxelSize);
      if (position && distance(position, pose.position) > 0) camera.pose = movedTo(pose, position);
    }
    this.#position = camera.pose.position;
  }
}
