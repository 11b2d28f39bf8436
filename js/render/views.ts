import { destroyPlanes, type Plane, type PlaneStore } from './backend.js';
import { sameViewpoint, type Viewpoint } from './camera.js';
import { affineRows, multiply, type Point, row, translation } from './matrix.js';
import type { RendererSettings } from './types.js';
import type { Instance, World } from './world.js';

/** A camera id that has sat out this many frames of the others is not sorted for, and holds back no slots. */
const IDLE_FRAMES = 32;

/** What is kept for one camera id. */
export class View {
  camera: Viewpoint;
  lastFrame = 0;
  /** The newest order. `entries` is `null` once it is in `orderPlane`. */
  order: { version: number; key: string; count: number; entries: Uint32Array<ArrayBuffer> | null } | null = null;
  orderPlane: Plane | null = null;
  orderSlots = 0;
  /** Its own colour plane, where SH makes its colours differ from those of the first view. */
  colors: Plane | null = null;
  /** What each instance's colours were evaluated for. `mixed`: some of them for a later camera. */
  shaded = new WeakMap<Instance, { look: Point; mixed: boolean }>();
  /** Whatever else the back end keeps for it. */
  extras: Plane[] = [];
  readonly #store: PlaneStore;

  constructor(store: PlaneStore, camera: Viewpoint) {
    this.#store = store;
    this.camera = camera;
  }

  freeColors(): void {
    if (this.colors) this.#store.destroy(this.colors);
    this.colors = null;
    this.shaded = new WeakMap();
  }

  /** Replaces the order's plane by one of `slots` entries, or by none. */
  resizeOrder(slots: number): void {
    if (this.orderPlane) this.#store.destroy(this.orderPlane);
    this.orderPlane = slots > 0 ? this.#store.create(slots, 1) : null;
    this.orderSlots = slots;
  }

  freePlanes(): void {
    this.freeColors();
    this.resizeOrder(0);
    destroyPlanes(this.#store, this.extras.splice(0));
  }

  free(): void {
    this.freePlanes();
    this.order = null;
  }
}

/** The views, and their turns at the sort worker: one sort is in flight, and the next takes the newest camera. */
export class Views {
  sorts = 0;
  sortMs = 0;
  /** The first has the work buffer's own colour plane. */
  all: View[] = [];
  readonly #world: World;
  readonly #settings: RendererSettings;
  readonly #events: { sorted(): void; failed(error: Error): void };
  #frame = 0;
  #turn = 0;
  /** The version that the sort in flight is for. */
  #sorting: number | null = null;

  constructor(world: World, settings: RendererSettings, events: { sorted(): void; failed(error: Error): void }) {
    this.#world = world;
    this.#settings = settings;
    this.#events = events;
  }

  get active(): View[] {
    return this.all.filter((view) => this.#frame - view.lastFrame <= IDLE_FRAMES + this.all.length);
  }

  /** The view of a camera's id, brought up to date with it. */
  use(camera: Viewpoint, drawing: boolean): { view: View; moved: boolean } {
    let view = this.all.find((candidate) => candidate.camera.id === camera.id);
    if (!view) {
      view = new View(this.#world.backend, camera);
      this.all.push(view);
    }
    const moved = !sameViewpoint(view.camera, camera);
    if (moved) view.camera = camera;
    if (drawing) this.#frame++;
    view.lastFrame = this.#frame;
    // What was copied for a camera that has gone idle would only have to be shaded again for the others.
    if (!this.active.includes(this.all[0])) this.#reorder([view, ...this.all.filter((other) => other !== view)]);
    return { view, moved };
  }

  release(id: string | number): void {
    this.all.find((view) => view.camera.id === id)?.free();
    this.#reorder(this.all.filter((view) => view.camera.id !== id));
  }

  #reorder(views: View[]): void {
    if (views[0] !== this.all[0]) for (const view of this.all) view.freeColors();
    this.all = views;
  }

  #radial({ camera }: View): boolean {
    return this.#settings.radialSort && !camera.orthographic;
  }

  /** All that a view's order depends on, but for the version. */
  #key(view: View): string {
    return `${this.#world.moves},${this.#radial(view) ? view.camera.eye : row(view.camera.view, 2)}`;
  }

  isSorted(view: View): boolean {
    return !this.#world.sorter || (view.order?.version === this.#world.version && view.order.key === this.#key(view));
  }

  /** The oldest version that a camera may still draw. */
  get horizon(): number {
    const versions = this.active.map((view) => view.order?.version ?? this.#world.version);
    return Math.min(this.#sorting ?? this.#world.version, ...versions);
  }

  /** Starts the next sort, unless one is in flight or none is needed. */
  sortNext(): void {
    const { sorter, version } = this.#world;
    if (!sorter || this.#sorting !== null) return;
    const waiting = this.active.filter((view) => !this.isSorted(view));
    if (waiting.length === 0) return;
    const { runs, frames } = this.#world.table;
    if (runs.length === 0) {
      for (const view of waiting) view.order = { version, key: this.#key(view), count: 0, entries: null };
      return;
    }
    const view = waiting.find((candidate) => this.all.indexOf(candidate) > this.#turn) ?? waiting[0];
    this.#turn = this.all.indexOf(view);
    const key = this.#key(view);
    const transforms = frames.flatMap(({ instance, origin }) =>
      affineRows(multiply(view.camera.view, multiply(instance.matrix, translation(origin)))),
    );
    this.#sorting = version;
    sorter.sort(runs, new Float32Array(transforms), this.#radial(view)).then(({ entries, milliseconds }) => {
      this.#sorting = null;
      this.sorts++;
      this.sortMs = milliseconds;
      view.order = { version, key, count: entries.length, entries };
      this.#events.sorted();
    }, this.#events.failed);
  }

  /** Puts a view's newest order on the GPU, and gives the number of splats to draw with it. */
  uploadOrder(view: View): number {
    const { backend, sorter, capacity, validFrom } = this.#world;
    const { order } = view;
    if (!order || order.version < validFrom || order.count === 0) return 0;
    if (order.entries) {
      if (view.orderSlots !== capacity) view.resizeOrder(capacity);
      if (view.orderPlane) backend.write(view.orderPlane, 0, order.entries);
      sorter?.recycle(order.entries);
      order.entries = null;
    }
    return order.count;
  }
}
