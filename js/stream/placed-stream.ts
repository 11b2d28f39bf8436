import { same } from '../math/matrix.js';
import type { LodIndex } from '../splat/formats/lod-index.js';
import { Display } from './display.js';
import { eyeOf } from './eye.js';
import type { FetchQueue } from './fetch-queue.js';
import type { StreamCamera, StreamHost } from './host.js';
import { ADDS_DETAIL, ANY_LEVEL, FILE_STATES, FILLS_HOLE, HIDDEN, type LevelTree } from './levels.js';
import type { SceneFile, SceneUser, StreamedScene } from './scene.js';

/** The environment is fetched with the coarsest level, after that level's leaves. */
const ENVIRONMENT_NEED = FILLS_HOLE;

/** One placement's part in each choice of levels. */
export class PlacedStream implements SceneUser {
  readonly host: StreamHost;
  readonly scene: StreamedScene;
  readonly display = new Display();
  readonly loaded: Promise<void>;
  tree: LevelTree | null = null;
  /** `null` once `loaded` has settled. */
  #loading: { resolve(): void; reject(reason: unknown): void; bytes: number } | null = null;
  #index!: LodIndex;
  #states!: Uint8Array;
  /** What the host was last told of the scene. */
  #described: unknown[] = [];
  /** What the display was made from, besides the runs. */
  #shownWith: unknown[] = [];

  constructor(host: StreamHost, scene: StreamedScene) {
    this.host = host;
    this.scene = scene;
    this.loaded = new Promise((resolve, reject) => {
      this.#loading = { resolve, reject, bytes: 0 };
    });
  }

  start(index: LodIndex, tree: LevelTree): void {
    this.tree = tree;
    this.#index = index;
    this.#states = new Uint8Array(index.filenames.length);
  }

  fail(reason: unknown): void {
    this.#loading?.reject(reason);
    this.#loading = null;
  }

  received(bytes: number): void {
    if (!this.#loading) return;
    this.#loading.bytes += bytes;
    this.host.progress({ loaded: this.#loading.bytes, total: null });
  }

  /** The splats that it draws outside its tree. */
  get environmentSplats(): number {
    return this.host.visible ? (this.scene.environment?.set?.count ?? 0) : 0;
  }

  /** Gives the tree its cameras and the files' states. Call it before a choice. */
  look(tree: LevelTree, cameras: readonly StreamCamera[], queue: FetchQueue): void {
    const { host, scene } = this;
    const { core } = scene.coreFinder;
    if (!same(this.#described, [scene.axes, core])) {
      this.#described = [scene.axes, core];
      host.describe(scene.axes, { ...this.#index.bounds, core });
    }
    for (let i = 0; i < this.#states.length; i++) {
      this.#states[i] = FILE_STATES[scene.files[i].set ? 'ready' : queue.health(scene.files[i])];
    }
    const { level = null, detail = 1 } = host.lod;
    const forced = level === null || cameras.length === 0 ? ANY_LEVEL : Math.min(level, this.#index.levelCount - 1);
    const eyes = cameras.map((camera) => eyeOf(camera, host.worldMatrix, detail));
    tree.look(eyes, host.visible ? forced : HIDDEN, host.isSolid, this.#states);
  }

  /** Tells the scene's files what this placement needs of them. Call it after a choice. */
  claimFiles(tree: LevelTree): void {
    const { files, environment } = this.scene;
    const fetches = !this.host.options.signal?.aborted;
    const claim = (file: SceneFile, need: number, held: boolean): void => {
      // A file that has arrived may have to wait for room in the budget. Evicting it would only fetch it again.
      file.pinned ||= held || need > 0;
      // One that is held but not needed is fetched only to change its format.
      if (fetches) file.need = Math.max(file.need, need, +(held && file.set !== null));
    };
    const uses = tree.fileUses();
    for (let i = 0; i < uses.length; i += 2) if (uses[i] || uses[i + 1]) claim(files[i / 2], uses[i], uses[i + 1] > 0);
    if (environment && this.host.visible) claim(environment, environment.set ? 0 : ENVIRONMENT_NEED, true);
  }

  /** Passes the choice to the renderer. Throws `device-limit` if it has no room. */
  show(tree: LevelTree): void {
    const { host, scene } = this;
    const shownWith = [host.lod.colorByLevel, host.visible, scene.environment?.set];
    if (!tree.runsChanged() && same(shownWith, this.#shownWith)) return;
    this.#shownWith = [];
    this.display.show(host, scene, tree.runs(), this.#index.levelCount);
    this.#shownWith = shownWith;
  }

  /** Settles `loaded` once there is a first picture, or once there cannot be one. */
  checkLoaded(queue: FetchQueue, hasCamera: boolean): void {
    if (!this.#loading) return;
    const { files, environment, coreFinder } = this.scene;
    const missing = files.filter((file) => file.need > 0 && !file.set);
    // A camera that looks away needs no files, but the page may be waiting for the core in order to aim it.
    const isAwaited = ({ need }: SceneFile): boolean =>
      need >= FILLS_HOLE || !hasCamera || (need < ADDS_DETAIL && !coreFinder.isMeasured);
    if (missing.some((file) => !file.error && isAwaited(file))) return;
    const leaves = missing.filter((file) => file !== environment);
    if (leaves.length === 0 || files.some((file) => file.set && file !== environment)) {
      this.#loading.resolve();
      this.#loading = null;
    } else if (!leaves.some((file) => queue.awaits(file))) {
      this.fail(leaves[0].error);
    }
  }
}
