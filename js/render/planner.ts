import { expectArgument, type Problem } from '../runtime/errors.js';
import type { Source } from '../runtime/options.js';
import { nextTask } from '../runtime/turns.js';
import { splatWorkers } from '../splat/in-worker.js';
import type { SplatFormat, Splats } from '../splat/types.js';
import type { StreamStats } from '../stream/types.js';
import type { Asset } from './asset.js';
import { type Backend, bytesOf, type PlaneSet } from './backend.js';
import { readCamera, type Viewpoint } from './camera.js';
import { isSplats, loadOptionsOf } from './load-identity.js';
import { Placed, type PlacementOwner } from './placement.js';
import { defineSettings, rendererRules } from './settings.js';
import { Sorter } from './sorter.js';
import { arraysOf, GpuSource } from './source.js';
import type { UploadedSource } from './stream-seam.js';
import type { AddOptions, Camera, Placement, RendererOptions, RendererSettings, RendererStats } from './types.js';
import { viewUniforms } from './view-uniforms.js';
import { type View, Views } from './views.js';
import { WorkBuffer } from './work-buffer.js';
import { World } from './world.js';

/** What a back end draws for one camera. */
export interface Frame {
  view: View;
  set: PlaneSet;
  /** The `View` structure of the shaders. */
  uniforms: Float32Array;
  /** The entries in the view's order plane; 0 where the GPU is to sort. */
  count: number;
}

const placedBehind = new WeakMap<object, Placed>();

/** All of a renderer that needs no GPU: placements, loading, slots, copies, sorts, and when a frame is needed. */
export class Planner implements PlacementOwner {
  /** The object that the caller gets. A back end adds its methods. */
  readonly settings: RendererSettings;
  readonly world: World;
  readonly workBuffer: WorkBuffer;
  readonly views: Views;
  readonly assets = new Set<Asset>();
  readonly placed = new Set<Placed>();
  streamStats: StreamStats | null = null;
  round = 0;
  loadMs = 0;
  drawn = 0;
  /** While the context is lost. */
  suspended = false;
  /** What has ended the renderer. */
  failure: Error | null = null;
  #disposed = false;
  #frameNeeded = false;
  #tidying = false;
  #waiters: (() => void)[] = [];

  constructor(backend: Backend, options: RendererOptions, sortInWorker: boolean) {
    this.settings = defineSettings({}, rendererRules(), options, (name) => this.#settingChanged(name));
    const failed = (error: Error): void => this.fail(error);
    this.world = new World(backend, sortInWorker ? new Sorter(failed) : null, () => this.changed());
    this.workBuffer = new WorkBuffer(this.world, this.settings);
    this.views = new Views(this.world, this.settings, { sorted: () => this.changed(), failed });
  }

  get dataFormat(): SplatFormat {
    return this.settings.dataFormat;
  }

  get splatBudget(): number {
    return this.settings.splatBudget;
  }

  get cameras(): Viewpoint[] {
    return this.views.active.map((view) => view.camera);
  }

  #settingChanged(name: keyof RendererSettings): void {
    if (name === 'dataFormat') {
      for (const asset of this.assets) asset.reformat();
      for (const { stream } of this.placed) stream?.reload('format');
    }
    if (name === 'shDegree') for (const instance of this.world.instances) this.world.touch(instance);
    if (!name.startsWith('on')) this.changed();
  }

  #expectAlive(): void {
    expectArgument(!this.#disposed, 'The renderer has been disposed.');
  }

  add(source: Source | Splats | Placement, options: AddOptions = {}): Placement {
    this.#expectAlive();
    expectArgument(
      typeof source === 'string' || (typeof source === 'object' && source !== null),
      'add() takes a source, Splats or a placement.',
    );
    expectArgument(
      !('positions' in Object(source)),
      'add() takes packed Splats. Pass Gaussians through encodeSplats() first.',
    );
    if (isSplats(source)) arraysOf(source);
    const original = placedBehind.get(source as object);
    expectArgument(
      !isSplats(original?.source ?? source) ||
        (options?.maxShDegree ?? options?.axes ?? options?.sourceAxes) === undefined,
      'Splats are packed already. Give maxShDegree, axes and sourceAxes to loadSplats() or encodeSplats().',
    );
    const placed = original
      ? new Placed(this, original.source, { ...loadOptionsOf(original.options), ...options })
      : new Placed(this, source as Source | Splats, options);
    placedBehind.set(placed.placement, placed);
    return placed.placement;
  }

  upload(splats: Splats): UploadedSource {
    const source = new GpuSource(this.world, splats);
    source.replace(splats);
    return source;
  }

  warn(warning: Problem): void {
    this.settings.onWarning?.(warning);
  }

  report(error: unknown): void {
    (this.settings.onError ?? console.error)(error as Error);
  }

  /** Ends the renderer: its memory is freed, and whatever waits on it rejects. */
  fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    for (const placed of this.placed) if (placed.busy) placed.remove(error);
    this.#freeAll();
    this.report(error);
  }

  /** Notes that the picture has changed. However often it is called in one task, the caller hears of it once. */
  changed(): void {
    this.#frameNeeded = true;
    this.#tidySoon();
  }

  // Never in the midst of a frame: commands that are recorded but not yet submitted may read the slots that it frees.
  #tidySoon(): void {
    if (this.#tidying) return;
    this.#tidying = true;
    queueMicrotask(() => {
      this.#tidying = false;
      for (const wake of this.#waiters.splice(0)) wake();
      if (this.failure) return;
      this.views.sortNext();
      this.world.retire(this.views.horizon);
      if (this.world.capacity === 0) this.#freeSlots();
      if (!this.#frameNeeded || this.suspended) return;
      this.#frameNeeded = false;
      this.settings.onFrameNeeded?.();
    });
  }

  #freeSlots(): void {
    this.workBuffer.free();
    for (const view of this.views.all) view.freePlanes();
    this.world.backend.idle?.();
    this.drawn = 0;
  }

  viewpoint(camera: Camera): Viewpoint {
    this.#expectAlive();
    return readCamera(camera, this.world.backend);
  }

  /** Brings the work buffer up to date. `null` if there is nothing in it to draw. */
  update(): PlaneSet | null {
    this.#expectAlive();
    if (this.failure || this.suspended) return null;
    this.workBuffer.update(this.views.all);
    return this.workBuffer.set;
  }

  /** Does all that comes before drawing for a camera, or as much of it as can be done without waiting. */
  frame(camera: Viewpoint, drawing = true): Frame | null {
    if (this.failure || this.suspended || camera.width * camera.height === 0) return null;
    const { view, moved } = this.views.use(camera, drawing);
    this.round++;
    if (drawing) this.#frameNeeded = false;
    for (const { stream } of this.placed) stream?.update();
    this.views.sortNext();
    this.update();
    // Colours may lag behind a moving camera, but once it rests they are exact, so a picture does not depend on the way there.
    const shaded = this.workBuffer.shade(view, view === this.views.all[0], !drawing || !moved);
    if (shaded && !shaded.exact) this.changed();
    if (!shaded) return null;
    const count = this.views.uploadOrder(view);
    if (this.world.sorter) this.drawn = count;
    const uniforms = viewUniforms(view.camera, this.settings, this.workBuffer.origin, this.world.backend.depthRange[0]);
    return { view, set: shaded.set, count, uniforms };
  }

  /** Waits until the frame for a camera is final, and hands that to `finish`. */
  async settle(camera: Camera, finish?: (frame: Frame) => void): Promise<void> {
    const viewpoint = this.viewpoint(camera);
    for (const { stream } of this.placed) stream?.retry();
    for (;;) {
      // Changes come in bursts, and this gathers each into one round.
      await nextTask();
      if (this.failure) throw this.failure;
      if (!this.suspended) {
        if (viewpoint.width * viewpoint.height === 0) return;
        const frame = this.frame(viewpoint, false);
        const view = this.views.all.find((candidate) => candidate.camera.id === viewpoint.id);
        const busy = [...this.placed, ...this.assets].some((work) => work.busy);
        if (!busy && view && this.views.isSorted(view)) return frame ? finish?.(frame) : undefined;
      }
      await new Promise<void>((wake) => this.#waiters.push(wake));
    }
  }

  releaseCamera(id: string | number): void {
    this.views.release(id);
    this.#tidySoon();
  }

  /** Starts again with an empty context. */
  recover(): void {
    this.suspended = false;
    this.workBuffer.free();
    for (const view of this.views.all) view.free();
    this.world.lose();
    for (const asset of this.assets) asset.recover();
    for (const { stream } of this.placed) stream?.reload('context');
  }

  get stats(): RendererStats {
    const { workBuffer, views, world } = this;
    const storages = [...world.storages];
    const sh = bytesOf(storages.flatMap(({ chunks }) => chunks.map(({ planes }) => planes[3])));
    const sources = bytesOf(storages.flatMap(({ planes }) => planes)) - sh;
    const work = bytesOf(workBuffer.set?.planes ?? []);
    const order =
      bytesOf(views.all.flatMap((view) => [view.orderPlane, view.colors, ...view.extras])) +
      (world.backend.scratchBytes ?? 0);
    return {
      splats: world.live.reduce((sum, { count }) => sum + count, 0),
      drawn: this.drawn,
      slots: workBuffer.slots,
      bytes: { workBuffer: work, sources, sh, order, total: work + sources + sh + order },
      copied: workBuffer.copied,
      recolored: workBuffer.recolored,
      sorts: views.sorts,
      loadMs: this.loadMs,
      sortMs: views.sortMs,
      streaming: this.streamStats && { ...this.streamStats },
    };
  }

  dispose(): void {
    this.#disposed = true;
    if (this.failure) return;
    this.failure = new Error('The renderer has been disposed.');
    this.#freeAll();
  }

  #freeAll(): void {
    for (const placed of this.placed) placed.remove();
    this.world.retire(Number.POSITIVE_INFINITY);
    for (const storage of this.world.storages) storage.destroy();
    for (const view of this.views.all) view.free();
    this.#freeSlots();
    this.world.sorter?.dispose();
    this.changed();
    // The loads that were just aborted let go of their workers first.
    setTimeout(() => splatWorkers.releaseIdle());
  }

  /** Makes `settings` the public renderer, with what only the back end can do. */
  publish<Own extends object>(own: Own) {
    const planner = this;
    const shared = {
      add: (source: Source | Splats | Placement, options?: AddOptions) => this.add(source, options),
      releaseCamera: (id: string | number) => this.releaseCamera(id),
      get placements() {
        return [...planner.placed].map(({ placement }) => placement);
      },
      get stats() {
        return planner.stats;
      },
    };
    const renderer = Object.defineProperties(this.settings, Object.getOwnPropertyDescriptors(shared));
    return Object.assign(renderer as RendererSettings & typeof shared, own);
  }
}
