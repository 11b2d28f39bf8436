import { same } from '../math/matrix.js';
import { AssetError } from '../runtime/errors.js';
import { sum } from '../runtime/values.js';
import { FetchQueue } from './fetch-queue.js';
import type { Stream, StreamHost, StreamStage } from './host.js';
import type { Meter, SceneOpener } from './host-files.js';
import { ADDS_DETAIL, FILLS_HOLE, LevelChooser, type LevelTree } from './levels.js';
import { PlacedStream } from './placed-stream.js';
import { type SceneFile, StreamedScene } from './scene.js';

/** By default the scenes' caches share this many bytes for each splat of the budget, up to a limit. */
const [CACHE_BYTES_A_SPLAT, MAX_CACHE_BYTES] = [32, 256 << 20];
/** Until there is a camera, any file may be the wrong one, so about one large file is fetched. */
const NO_CAMERA_BUDGET = 1 << 19;
/** When the device runs out of room, the budget drops to this fraction of the splats that were wanted. */
const REDUCED_BUDGET_SHARE = 0.75;
/**
 * Finer files wait up to this many frames for the first picture, since they would compete with its sort and shaders.
 */
const FIRST_PICTURE_FRAMES = 12;
/** With this many files waiting, a choice for each that arrives would take more time than fetching it. */
const LONG_QUEUE = 12;

/** All the streamed placements of one renderer, which share its budget and one queue of fetches. */
export class Streamer {
  readonly #stage: StreamStage;
  readonly #streams = new Set<PlacedStream>();
  readonly #scenes = new Set<StreamedScene>();
  readonly #queue = new FetchQueue(() => this.#fileEnded());
  readonly #totals = { fetchedBytes: 0, requests: 0, chooseMs: 0 };
  readonly #meter: Meter = {
    requested: () => this.#count('requests', 1),
    received: (bytes) => this.#count('fetchedBytes', bytes),
  };
  #starting: Promise<LevelChooser> | null = null;
  #chooser: LevelChooser | null = null;
  #round = -1;
  #framesToWait = FIRST_PICTURE_FRAMES;
  /** The finer files that are waiting for the first picture, or for a hole to be filled. */
  #postponed = 0;
  /** What the last choice was made from, besides the files. */
  #inputs: unknown[] = [];
  /** Replaces a budget that the device had no room for. */
  #reducedBudget: { budget: number; splats: number } | null = null;

  constructor(stage: StreamStage) {
    this.#stage = stage;
  }

  add(host: StreamHost, open: SceneOpener): Stream {
    const identity = host.identity;
    const scene =
      [...this.#scenes].find((other) => same(other.identity, identity)) ?? new StreamedScene(host, open, this.#meter);
    const stream = new PlacedStream(host, scene);
    this.#scenes.add(scene);
    this.#streams.add(stream);
    scene.users.add(stream);
    this.#publishStats();
    this.#start(stream).catch((error) => stream.fail(error));
    const refresh = (): void => this.#refresh();
    const onAbort = (): void => {
      const isAbandoned = [...scene.users].every((user) => user.host.options.signal?.aborted);
      for (const file of isAbandoned ? scene.files : []) this.#queue.forget(file);
      refresh();
    };
    host.options.signal?.addEventListener('abort', onAbort);
    const streamer = this;
    return {
      loaded: stream.loaded,
      get busy() {
        return streamer.#awaitsPicture || streamer.#queue.busy;
      },
      update: () => this.#update(),
      retry: () => this.#queue.retryBroken(),
      reload: (reason) => {
        if (reason === 'context') scene.cache.clear();
        refresh();
      },
      dispose: () => {
        host.options.signal?.removeEventListener('abort', onAbort);
        this.#remove(stream);
      },
    };
  }

  async #start(stream: PlacedStream): Promise<void> {
    this.#starting ??= LevelChooser.start();
    const [index, chooser] = await Promise.all([stream.scene.opened, this.#starting]);
    if (!this.#streams.has(stream)) return;
    this.#chooser = chooser;
    stream.start(index, chooser.add(index, stream.scene.tree));
    this.#refresh();
  }

  #remove(stream: PlacedStream): void {
    const { scene } = stream;
    this.#streams.delete(stream);
    stream.tree?.remove();
    stream.tree = null;
    scene.users.delete(stream);
    if (scene.users.size === 0) {
      this.#scenes.delete(scene);
      for (const file of scene.files) this.#queue.forget(file);
      scene.close();
    }
    if (this.#streams.size === 0) {
      this.#starting?.then((chooser) => chooser.end()).catch(() => {});
      this.#starting = this.#chooser = this.#reducedBudget = null;
      this.#framesToWait = FIRST_PICTURE_FRAMES;
    }
    this.#refresh();
  }

  #currentInputs(): unknown[] {
    const own = [...this.#streams].flatMap(({ host }) => [host.worldMatrix, host.lod, host.visible, host.isSolid]);
    return [this.#stage.settings.splatBudget, ...this.#stage.cameras, ...own];
  }

  get #awaitsPicture(): boolean {
    return this.#postponed > 0 && this.#framesToWait > 0;
  }

  #update(): void {
    if (this.#round === this.#stage.round) return;
    this.#round = this.#stage.round;
    const wasWaiting = this.#awaitsPicture;
    if (wasWaiting) this.#framesToWait--;
    if (wasWaiting || !same(this.#currentInputs(), this.#inputs)) this.#plan();
    if (this.#awaitsPicture) this.#askForAnotherFrame();
  }

  /** Deferred, because a request from within a frame would count as met by that frame. */
  #askForAnotherFrame(): void {
    queueMicrotask(() => this.#changed());
  }

  #changed(): void {
    for (const { host } of this.#streams) host.changed();
  }

  /**
   * Plans after a change between frames. It cannot wait for a frame: a page may draw only once its scene has loaded.
   */
  #refresh(): void {
    this.#plan();
    this.#changed();
  }

  /** While many files wait and frames are being drawn, the next frame makes one choice for all that have arrived by then. */
  #fileEnded(): void {
    if (this.#queue.counts.queued >= LONG_QUEUE && this.#stage.drawn > 0) {
      this.#inputs = [];
      this.#updateFiles();
    } else {
      this.#plan();
    }
    this.#changed();
  }

  #plan(): void {
    const { cameras, settings } = this.#stage;
    const { splatBudget } = settings;
    const started = [...this.#streams].flatMap((stream) => (stream.tree ? { stream, tree: stream.tree } : []));
    if (this.#reducedBudget?.budget !== splatBudget) this.#reducedBudget = null;
    const budget = Math.min(
      this.#reducedBudget?.splats ?? splatBudget,
      cameras.length > 0 ? splatBudget : NO_CAMERA_BUDGET,
    );

    const began = performance.now();
    for (const { stream, tree } of started) stream.look(tree, cameras, this.#queue);
    this.#chooser?.choose(budget - sum(started, ({ stream }) => stream.environmentSplats));
    this.#totals.chooseMs = performance.now() - began;
    this.#inputs = this.#currentInputs();

    for (const { files } of this.#scenes) {
      for (const file of files) {
        file.need = 0;
        file.pinned = false;
      }
    }
    for (const { stream, tree } of started) stream.claimFiles(tree);
    for (const { stream, tree } of started) this.#show(stream, tree);
    this.#updateFiles();
    for (const { stream } of started) stream.checkLoaded(this.#queue, cameras.length > 0);
  }

  /** Evicts and fetches files as the last choice asks. */
  #updateFiles(): void {
    const { splatBudget } = this.#stage.settings;
    const defaultCacheBytes = Math.min(MAX_CACHE_BYTES, CACHE_BYTES_A_SPLAT * splatBudget) / this.#scenes.size;
    for (const { cache, users } of this.#scenes) {
      const limit = Math.max(...[...users].map(({ host }) => host.lod.cacheBytes ?? defaultCacheBytes));
      cache.trim(limit, (file) => file.isMissing);
    }
    this.#fetch();
    this.#publishStats();
  }

  #fetch(): void {
    const wanted = [...this.#scenes].flatMap(({ files }) => files.filter((file) => file.need > 0 && file.isMissing));
    if (this.#stage.drawn > 0) this.#framesToWait = 0;
    // Until the holes are filled, occlusion is unknown, so a finer file may well be the wrong one.
    const hasHoles = wanted.some((file) => file.need >= FILLS_HOLE && this.#queue.health(file) === 'absent');
    const waits = (file: SceneFile): boolean =>
      file.need >= ADDS_DETAIL &&
      file.need < FILLS_HOLE &&
      (this.#framesToWait > 0 || (hasHoles && !this.#queue.isLoading(file)));
    const now = wanted.filter((file) => !waits(file));
    this.#postponed = wanted.length - now.length;
    this.#queue.want(now.sort((a, b) => b.need - a.need));
  }

  #show(stream: PlacedStream, tree: LevelTree): void {
    try {
      stream.show(tree);
    } catch (error) {
      if (!(error instanceof AssetError)) throw error;
      const first = this.#reducedBudget === null;
      const wanted = sum(tree.runs().filter((_, i) => i % 4 === 2));
      const total = wanted + sum(this.#streams, (other) => (other === stream ? 0 : other.display.splats));
      // A total above the reduced budget means the coarsest level, which cannot be reduced further.
      if (total > (this.#reducedBudget?.splats ?? total)) return;
      this.#reducedBudget = {
        budget: this.#stage.settings.splatBudget,
        splats: Math.floor(total * REDUCED_BUDGET_SHARE),
      };
      this.#inputs = [];
      this.#askForAnotherFrame();
      // The listener may remove placements, which must not happen during a choice.
      const message = `Fewer splats are streamed than splatBudget allows. ${error.message}`;
      if (first) queueMicrotask(() => stream.host.warn({ code: error.code, path: '', message }));
    }
  }

  #count(name: 'requests' | 'fetchedBytes', more: number): void {
    this.#totals[name] += more;
    if (this.#stage.streamStats) this.#stage.streamStats[name] = this.#totals[name];
  }

  #publishStats(): void {
    const displays = [...this.#streams].map(({ display }) => display);
    const length = Math.max(0, ...displays.map(({ levelSplats }) => levelSplats.length));
    const { counts } = this.#queue;
    this.#stage.streamStats = {
      splats: sum(displays, ({ splats }) => splats),
      levelSplats: Array.from({ length }, (_, level) => sum(displays, ({ levelSplats }) => levelSplats[level] ?? 0)),
      pinnedBytes: sum(this.#scenes, ({ cache }) => cache.pinnedBytes),
      cachedBytes: sum(this.#scenes, ({ cache }) => cache.cachedBytes),
      ...counts,
      queued: counts.queued + this.#postponed,
      cancelled: this.#queue.cancelled,
      ...this.#totals,
    };
  }
}
