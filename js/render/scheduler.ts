import { expectArgument } from '../runtime/errors.js';
import { nextTask, untilAborted } from '../runtime/waiting.js';
import { releaseIdleWorkers } from '../runtime/worker-pool.js';
import type { SplatFormat } from '../splat/types.js';
import type { StreamStage } from '../stream/host.js';
import { readCamera, type Viewpoint } from './base/camera.js';
import { LazyFeature } from './base/feature.js';
import { defineSettings, rendererRules } from './base/settings.js';
import type { Camera, RendererOptions, RendererSettings } from './base/types.js';
import { Shading } from './copy/shading.js';
import { WorkBuffer } from './copy/work-buffer.js';
import { viewUniforms } from './draw/uniforms.js';
import type { EditorMaker } from './edit/editor.js';
import type { Effects } from './effects/effects.js';
import type { RenderBackend } from './gpu/backend.js';
import type { Plane, Planes } from './gpu/planes.js';
import { SplatSet } from './load/splat-set.js';
import { Sorter } from './order/sorter.js';
import type { ViewState } from './order/view-state.js';
import { ViewStates } from './order/view-states.js';
import { Registry, type RegistryOwner } from './place/registry.js';
import { World } from './world/world.js';

/**
 * Choosing the levels of a large place takes as long as a frame, so it is done only this often while the camera moves.
 */
const FRAMES_A_CHOICE = 8;

/** What a back end draws for one camera. */
export interface Frame<P extends Plane = Plane> {
  /** The view that has the sort order. */
  view: ViewState;
  /** The view that has the camera and the instance table. It is `view`, unless that is a head. */
  eye: ViewState;
  format: SplatFormat;
  /** The work buffer, with the view's colours. */
  planes: Planes<P>;
  /** A `VIEW_UNIFORMS` record. */
  uniforms: Uint32Array;
  /** The slots in the view's order plane; 0 where the GPU is to sort. */
  count: number;
}

/** The back end's code for what most pages never use. */
export interface Importers<Drawer> {
  editing(): Promise<EditorMaker>;
  effects(): Promise<Drawer>;
}

/** Owns the stages of a frame, runs them in order, and signals when a frame is needed. It needs no GPU of its own. */
export class Scheduler<Drawer extends { idle(): void } = { idle(): void }> implements RegistryOwner {
  readonly backend: RenderBackend;
  /** The object that the caller gets, with a checked property for each setting. */
  readonly facade: object = {};
  readonly settings: RendererSettings;
  readonly registry = new Registry(this);
  readonly world: World;
  readonly workBuffer: WorkBuffer;
  readonly shading: Shading;
  readonly views: ViewStates;
  readonly stage: StreamStage;
  readonly editing: LazyFeature<EditorMaker>;
  readonly effects: LazyFeature<Drawer>;
  /** The splats of the last frame. */
  drawn = 0;
  suspended = false;
  /** The error that has ended the renderer. */
  failure: Error | null = null;
  #round = 0;
  /** Whether `splatBudget` has changed since the last frame. If so, the next frame chooses levels again. */
  #isBudgetNew = false;
  #disposed = false;
  #frameNeeded = false;
  #tidying = false;
  #waiters: (() => void)[] = [];

  constructor(backend: RenderBackend, options: RendererOptions, sortInWorker: boolean, importers: Importers<Drawer>) {
    const failed = (error: Error): void => this.fail(error);
    this.backend = backend;
    this.settings = defineSettings(this.facade, rendererRules(), options, (name) => this.#settingChanged(name));
    const sorter = sortInWorker ? new Sorter(failed) : null;
    this.world = new World(backend, sorter, () => this.changed());
    this.workBuffer = new WorkBuffer(backend, this.world, this.settings);
    this.shading = new Shading(this.world, this.workBuffer, this.settings);
    this.views = new ViewStates(this.world, sorter, this.settings, { sorted: () => this.changed(), failed });
    this.stage = this.#makeStage();
    this.editing = new LazyFeature(importers.editing, this);
    this.effects = new LazyFeature(importers.effects, this);
  }

  #makeStage(): StreamStage {
    const scheduler = this;
    return {
      settings: this.settings,
      streamStats: null,
      get cameras() {
        return scheduler.views.active.map((view) => view.camera);
      },
      get round() {
        return scheduler.#round;
      },
      get drawn() {
        return scheduler.drawn;
      },
      upload: (file) => {
        const set = new SplatSet(this.world, file, true);
        set.replace(file);
        return set;
      },
    };
  }

  #settingChanged(name: keyof RendererSettings): void {
    if (name === 'splatBudget') this.#isBudgetNew = true;
    if (name === 'dataFormat') this.registry.reload('format');
    if (name === 'shDegree') for (const { runs } of this.world.instances) this.world.touch(runs);
    if (name === 'depthWrite') this.effects.value?.idle();
    if (!name.startsWith('on')) this.changed();
  }

  expectAlive(): void {
    expectArgument(!this.#disposed, 'The renderer has been disposed.');
  }

  viewpoint(camera: Camera): Viewpoint {
    this.expectAlive();
    return readCamera(camera, this.backend);
  }

  update(): Planes | null {
    this.expectAlive();
    if (this.failure || this.suspended) return null;
    this.workBuffer.update(this.shading.lookFor(this.views.all));
    return this.workBuffer.planes;
  }

  /** Does everything that precedes drawing for a camera, or as much as can be done without waiting. */
  frame(camera: Viewpoint, drawing = true): Frame | null {
    if (this.failure || this.suspended || camera.width * camera.height === 0) return null;
    const { views } = this;
    const { view, moved: headMoved } = views.use(camera.head ?? camera, drawing);
    const eye = camera.head ? view.eyeFor(camera) : view;
    // headMoved is true only for the first eye of a frame, so each eye also checks its own camera.
    const moved = eye.follow(camera) || headMoved;
    eye.countFrame(moved, drawing);
    if (this.settings.depthWrite) this.effects.request();
    this.#round++;
    if (drawing) this.#frameNeeded = false;

    if (!eye.isMoving || this.#isBudgetNew || this.#round % FRAMES_A_CHOICE === 0)
      for (const stream of this.registry.streams) stream.update();
    this.#isBudgetNew = false;
    if (!moved && !this.registry.busy) this.world.trim();
    views.sortNext();
    this.update();
    // A moving camera gets stale colours and trimmed splats. At rest they are exact, so a picture does not depend on
    // earlier motion.
    const shaded = this.shading.shade(view, view === views.all[0], !drawing || !moved);
    if (!shaded) return null;
    if (!shaded.exact || eye.isMoving) this.changed();
    const count = views.uploadOrder(view);
    if (views.sorter) this.drawn = count;
    const uniforms = this.uniformsFor(eye, count);
    return { view, eye, format: this.workBuffer.format, planes: shaded.planes, uniforms, count };
  }

  /**
   * Returns the drawer for a frame that has effects or writes depth, once its code has loaded. `null` means the plain
   * draw.
   */
  drawerFor(effects: Effects | undefined): Drawer | null {
    return effects || this.settings.depthWrite ? this.effects.request() : null;
  }

  /** Also updates the view's instance table. */
  uniformsFor({ table, camera, isMoving }: ViewState, count: number): Uint32Array {
    const values = { ...table.update(this.world, camera), count };
    const { settings } = this;
    return viewUniforms(camera, settings, this.backend.depthRange[0], values, isMoving ? settings.motionCutoff : 0);
  }

  /** Waits until the frame for a camera is final, and passes that frame to `finish`. */
  async settle(camera: Camera, signal?: AbortSignal, finish?: (frame: Frame) => void): Promise<void> {
    const viewpoint = this.viewpoint(camera);
    for (const stream of this.registry.streams) stream.retry();
    for (;;) {
      // Changes come in bursts, and this gathers each into one round.
      await nextTask();
      signal?.throwIfAborted();
      if (this.failure) throw this.failure;
      if (!this.suspended) {
        if (viewpoint.width * viewpoint.height === 0) return;
        const frame = this.frame(viewpoint, false);
        const view = this.views.find(viewpoint);
        const isBusy = this.registry.busy || this.effects.busy;
        if (!isBusy && view && this.views.isSorted(view)) return frame ? finish?.(frame) : undefined;
      }
      await untilAborted(new Promise<void>((wake) => this.#waiters.push(wake)), signal);
    }
  }

  changed(): void {
    this.#frameNeeded = true;
    this.#tidySoon();
  }

  // This never runs during a frame, because commands that are recorded but not submitted may read the slots that it
  // frees.
  #tidySoon(): void {
    if (this.#tidying) return;
    this.#tidying = true;
    queueMicrotask(() => {
      this.#tidying = false;
      for (const wake of this.#waiters.splice(0)) wake();
      if (this.failure) return;
      this.views.sortNext();
      this.world.retire(this.views.horizon, (sets) => this.workBuffer.copyOut(sets));
      this.workBuffer.dropCopies();
      if (this.world.capacity === 0) this.#freeSlots();
      if (!this.#frameNeeded || this.suspended) return;
      this.#frameNeeded = false;
      this.settings.onFrameNeeded?.();
    });
  }

  #freeSlots(): void {
    this.workBuffer.free();
    for (const view of this.views.all) view.freePlanes();
    this.backend.idle();
    this.effects.value?.idle();
    this.drawn = 0;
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
    this.registry.reload('context');
  }

  report(error: unknown): void {
    (this.settings.onError ?? console.error)(error as Error);
  }

  /** Ends the renderer: its memory is freed, and whatever waits on it rejects. */
  fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    for (const placer of this.registry.placers) if (placer.busy) placer.remove(error);
    this.#freeAll();
    this.report(error);
  }

  dispose(): void {
    this.#disposed = true;
    if (this.failure) return;
    this.failure = new Error('The renderer has been disposed.');
    this.#freeAll();
  }

  #freeAll(): void {
    this.world.memory.pool.clear();
    for (const placer of this.registry.placers) placer.remove();
    this.world.retire(Number.POSITIVE_INFINITY, () => {});
    for (const view of this.views.all) view.free();
    this.#freeSlots();
    this.views.sorter?.dispose();
    this.changed();
    // The loads that were just aborted must release their workers first.
    setTimeout(releaseIdleWorkers);
  }
}
