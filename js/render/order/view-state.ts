import { sameViewpoint, type Viewpoint } from '../base/camera.js';
import { InstanceTable } from '../draw/instance-table.js';
import type { Plane, PlaneStore } from '../gpu/planes.js';
import type { Instance, Look } from '../world/instance.js';

export interface Order {
  /** The world's version, and the other inputs that the order was sorted for. */
  readonly version: number;
  readonly inputs: readonly number[];
  readonly count: number;
  /** `null` once they are in the view's order plane. */
  slots: Uint32Array<ArrayBuffer> | null;
}

/**
 * A camera counts as moving from its second moving frame until its second still frame, so a single jump does not count.
 */
const [MOVING, MAX_MOTION] = [2, 3];

/** What is kept for one camera id. */
export class ViewState {
  camera: Viewpoint;
  lastFrame = 0;
  /** The newest order from the worker. */
  order: Order | null = null;
  /** An order of an earlier version lacks splats that have already been drawn, so it is rejected. */
  minVersion = 0;
  orderPlane: Plane | null = null;
  orderSlots = 0;
  /** Its own colour plane, where SH makes its colours differ from those of the first view. */
  colors: Plane | null = null;
  /** The look that each instance's colours were evaluated for. `mixed` means that some are for a later camera. */
  shaded = new WeakMap<Instance, { look: Look; mixed: boolean }>();
  readonly table: InstanceTable;
  /** Whatever else the back end keeps for it. */
  extras: Plane[] = [];
  /** The eyes of a head. Each has only its own camera, table and extras. */
  readonly eyes = new Map<string | number, ViewState>();
  readonly #store: PlaneStore;
  #colorSlots = 0;
  /** Rises with each frame in which the camera has moved, and falls with each still frame. */
  #motion = 0;

  constructor(store: PlaneStore, camera: Viewpoint) {
    this.#store = store;
    this.camera = camera;
    this.table = new InstanceTable(store);
  }

  /** Stores a frame's camera, and returns whether it has moved. */
  follow(camera: Viewpoint): boolean {
    const moved = !sameViewpoint(this.camera, camera);
    if (moved) this.camera = camera;
    return moved;
  }

  get isMoving(): boolean {
    return this.#motion >= MOVING;
  }

  /**
   * Records whether the camera moved in this frame. A camera that is only being settled, not drawn, counts as still.
   */
  countFrame(moved: boolean, drawing: boolean): void {
    this.#motion = drawing ? Math.max(0, Math.min(MAX_MOTION, this.#motion + (moved ? 1 : -1))) : 0;
  }

  eyeFor(camera: Viewpoint): ViewState {
    const eye = this.eyes.get(camera.id) ?? new ViewState(this.#store, camera);
    this.eyes.set(camera.id, eye);
    return eye;
  }

  freeColors(): void {
    if (this.colors) this.#store.destroy(this.colors);
    this.colors = null;
    this.#colorSlots = 0;
    this.shaded = new WeakMap();
  }

  /** Gives it a colour plane of `slots` entries, or none. */
  fitColors(slots: number, words: number): void {
    if (slots === this.#colorSlots && (slots === 0 || this.colors?.words === words)) return;
    this.freeColors();
    if (slots > 0) this.colors = this.#store.create(slots, words);
    this.#colorSlots = slots;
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
    this.table.free();
    for (const eye of this.eyes.values()) eye.freePlanes();
    for (const plane of this.extras.splice(0)) this.#store.destroy(plane);
  }

  free(): void {
    this.freePlanes();
    this.order = null;
  }
}
