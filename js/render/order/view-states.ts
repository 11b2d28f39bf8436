import { affineRows, type Point, row, same } from '../../math/matrix.js';
import type { Viewpoint } from '../base/camera.js';
import type { RendererSettings } from '../base/types.js';
import type { Instance } from '../world/instance.js';
import type { World } from '../world/world.js';
import type { Sorter } from './sorter.js';
import { ViewState } from './view-state.js';

/** A camera id that has not been drawn for this many frames is no longer sorted for, and keeps no slots reserved. */
const IDLE_FRAMES = 32;

/** What the sorter takes for one version of the world. A run's transform is an index into `spaces`. */
interface SortTable {
  version: number;
  /** `SortRun` of src/sort. */
  runs: Uint32Array;
  spaces: { instance: Instance; origin: Point }[];
}

function sortTableOf(world: World): SortTable {
  const words: number[] = [];
  const spaces: SortTable['spaces'] = [];
  world.eachDrawn(world.instances, ({ instance, set: { storage }, first, slot, moved }, count) => {
    if (!storage) return;
    const { origin } = moved ?? storage.header;
    const last = spaces.at(-1);
    if (last?.instance !== instance || !same(last.origin, origin)) spaces.push({ instance, origin });
    words.push((moved ?? storage).sorterId, moved ? 0 : first, count, slot, spaces.length - 1);
  });
  return { version: world.version, runs: new Uint32Array(words), spaces };
}

const ROWS_WORDS = 12;

/** Schedules the views on the sort worker. One sort is in flight at a time, and the next uses the newest camera. */
export class ViewStates {
  sorts = 0;
  sortMs = 0;
  /** The first view uses the work buffer's own colour plane. */
  all: ViewState[] = [];
  readonly #world: World;
  /** `null` where the GPU sorts. */
  readonly sorter: Sorter | null;
  readonly #settings: RendererSettings;
  readonly #events: { sorted(): void; failed(error: Error): void };
  #frame = 0;
  #lastSorted = 0;
  /** The version that the sort in flight is for. */
  #sorting: number | null = null;
  #table: SortTable | null = null;

  constructor(
    world: World,
    sorter: Sorter | null,
    settings: RendererSettings,
    events: { sorted(): void; failed(error: Error): void },
  ) {
    this.#world = world;
    this.sorter = sorter;
    this.#settings = settings;
    this.#events = events;
  }

  get active(): ViewState[] {
    return this.all.filter((view) => this.#frame - view.lastFrame <= IDLE_FRAMES + this.all.length);
  }

  /** Finds the view that has a camera's order, if it has been drawn. For an eye, that is its head's view. */
  find(camera: Viewpoint): ViewState | undefined {
    const { id } = camera.head ?? camera;
    return this.all.find((view) => view.camera.id === id);
  }

  /** The view of a camera's id, brought up to date with it. */
  use(camera: Viewpoint, drawing: boolean): { view: ViewState; moved: boolean } {
    let view = this.find(camera);
    if (!view) {
      view = new ViewState(this.#world.memory.store, camera);
      this.all.push(view);
    }
    const moved = view.follow(camera);
    if (drawing) this.#frame++;
    view.lastFrame = this.#frame;
    // An idle view must not stay first, or new splats would be shaded for it and then again for the others.
    if (!this.active.includes(this.all[0])) this.#reorder([view, ...this.all.filter((other) => other !== view)]);
    return { view, moved };
  }

  release(id: string | number): void {
    this.all.find((view) => view.camera.id === id)?.free();
    this.#reorder(this.all.filter((view) => view.camera.id !== id));
  }

  #reorder(views: ViewState[]): void {
    if (views[0] !== this.all[0]) for (const view of this.all) view.freeColors();
    this.all = views;
  }

  isRadial({ camera }: ViewState): boolean {
    return this.#settings.radialSort && !camera.orthographic;
  }

  /** Everything that a view's order depends on, except the version. */
  #inputsOf(view: ViewState): number[] {
    return [this.#world.moves, ...(this.isRadial(view) ? view.camera.eye : row(view.camera.view, 2))];
  }

  isSorted(view: ViewState): boolean {
    const { version } = this.#world;
    return !this.sorter || (view.order?.version === version && same(view.order.inputs, this.#inputsOf(view)));
  }

  /** The oldest version that a camera may still draw. */
  get horizon(): number {
    const versions = this.active.map((view) => view.order?.version ?? this.#world.version);
    return Math.min(this.#sorting ?? this.#world.version, ...versions);
  }

  /** Starts the next sort, unless one is in flight or none is needed. */
  sortNext(): void {
    const { version } = this.#world;
    if (!this.sorter || this.#sorting !== null) return;
    const waiting = this.active.filter((view) => !this.isSorted(view));
    if (waiting.length === 0) return;
    if (this.#table?.version !== version) this.#table = sortTableOf(this.#world);
    const { runs, spaces } = this.#table;
    if (runs.length === 0) {
      for (const view of waiting) view.order = { version, inputs: this.#inputsOf(view), count: 0, slots: null };
      return;
    }
    const view = waiting.find((candidate) => this.all.indexOf(candidate) > this.#lastSorted) ?? waiting[0];
    this.#lastSorted = this.all.indexOf(view);
    const inputs = this.#inputsOf(view);
    const transforms = new Float32Array(spaces.length * ROWS_WORDS);
    for (let i = 0; i < spaces.length; i++) {
      transforms.set(affineRows(view.camera.view, spaces[i].instance.toWorld, spaces[i].origin), i * ROWS_WORDS);
    }
    this.#sorting = version;
    this.sorter.sort(runs, transforms, this.isRadial(view)).then(({ slots, milliseconds }) => {
      this.#sorting = null;
      this.sorts++;
      this.sortMs = milliseconds;
      if (version < view.minVersion) return this.#events.sorted();
      // Recycle an order that no frame has used.
      if (view.order?.slots) this.sorter?.recycle(view.order.slots);
      view.order = { version, inputs, count: slots.length, slots };
      this.#events.sorted();
    }, this.#events.failed);
  }

  /** Uploads a view's newest order, and returns the number of splats to draw with it. */
  uploadOrder(view: ViewState): number {
    const { memory, capacity, validFrom } = this.#world;
    const { order } = view;
    if (!order || order.version < validFrom || order.count === 0) return 0;
    if (order.slots) {
      if (view.orderSlots !== capacity) view.resizeOrder(capacity);
      if (view.orderPlane) memory.store.write(view.orderPlane, 0, order.slots);
      this.sorter?.recycle(order.slots);
      order.slots = null;
    }
    return order.count;
  }
}
