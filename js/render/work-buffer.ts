import type { SplatFormat } from '../splat/types.js';
import { type CopyJob, createPlanes, destroyPlanes, type PlaneSet } from './backend.js';
import type { Viewpoint } from './camera.js';
import {
  affineRows,
  distance,
  invert,
  multiply,
  negate,
  normalize,
  type Point,
  same,
  similarity,
  transform,
  translation,
  vec3,
} from './matrix.js';
import { layoutOf } from './shaders/layouts.js';
import type { Storage } from './source.js';
import type { RendererSettings } from './types.js';
import type { View } from './views.js';
import { type Instance, type Piece, readyIn, type World } from './world.js';

/** Stands in for an open side of a clip box: shaders need not handle infinities. */
const HUGE = 3e38;

/**
 * How far the origin may be from the nearest scene, in that scene's radii. A position keeps 18 bits of its distance
 * from the origin in tight, and 24 in the others.
 */
const reachOf = (format: SplatFormat): number => (format === 'tight' ? 4 : 256);

/** What SH depends on: a perspective camera's position, or an orthographic one's direction. */
const lookOf = (camera: Viewpoint): Point => (camera.orthographic ? camera.forward : camera.eye);

/** The world-space copy of every shown splat. It plans the copies; the back end makes them. */
export class WorkBuffer {
  /** `null` while there is nothing to hold. */
  set: PlaneSet | null = null;
  slots = 0;
  /** Positions are stored relative to this point of the world. */
  origin: Point = [0, 0, 0];
  /** Counts the times that geometry was written. */
  revision = 0;
  copied = 0;
  recolored = 0;
  readonly #world: World;
  readonly #settings: RendererSettings;

  constructor(world: World, settings: RendererSettings) {
    this.#world = world;
    this.#settings = settings;
  }

  free(): void {
    destroyPlanes(this.#world.backend, this.set?.planes ?? []);
    this.set = null;
    this.slots = 0;
  }

  /**
   * Brings the buffer up to date. Its own colour plane is for the first of `views`. A new buffer is filled from the
   * sources in the same step, and keeps every slot, so orders stay valid and no frame is without a picture.
   */
  update(views: readonly View[]): void {
    const world = this.#world;
    const format = this.#settings.dataFormat;
    const camera = views[0]?.camera;
    let stale = camera !== undefined && this.#moveOrigin(camera.eye);
    if (this.slots !== world.capacity || (this.set && this.set.format !== format)) {
      this.free();
      for (const view of views) view.freeColors();
      this.slots = world.capacity;
      if (this.slots > 0) this.set = createPlanes(world.backend, { format, shDegree: 0, shEncoding: null }, this.slots);
      stale = true;
    }
    if (stale) for (const instance of world.instances) world.touch(instance);
    if (!this.set || world.pending.size === 0) return;

    const batch = new CopyBatch();
    const counts = new Map<Instance, number>();
    for (const piece of world.pending) {
      const ready = readyIn(piece);
      batch.add(piece, piece.copied, ready);
      if (ready > piece.copied) counts.set(piece.instance, (counts.get(piece.instance) ?? 0) + +(piece.copied === 0));
      piece.copied = ready;
      if (ready === piece.count) world.pending.delete(piece);
    }
    if (batch.splats === 0) return;
    for (const [instance, whole] of counts) {
      for (const view of views.slice(1)) view.shaded.delete(instance);
      if (!camera) continue;
      const shade = views[0].shaded.get(instance);
      if (whole === instance.pieces.size) views[0].shaded.set(instance, { look: lookOf(camera), mixed: false });
      else if (shade) shade.mixed ||= !same(shade.look, lookOf(camera));
    }
    world.backend.copy(this.set, this.#jobs(batch, camera, false));
    this.copied += batch.splats;
    this.revision++;
  }

  #moveOrigin(eye: Point): boolean {
    let nearest: Instance['sphere'] = null;
    for (const { sphere } of this.#world.instances) {
      if (sphere && (!nearest || distance(eye, sphere.center) < distance(eye, nearest.center))) nearest = sphere;
    }
    if (!nearest) return false;
    const radius = nearest.radius || distance(eye, nearest.center);
    if (distance(this.origin, nearest.center) <= reachOf(this.#settings.dataFormat) * radius) return false;
    this.origin = nearest.center;
    return true;
  }

  /** Whether any of an instance's colours depend on the camera. */
  #shines(instance: Instance): boolean {
    if (this.#settings.shDegree === 0) return false;
    for (const piece of instance.pieces) if (piece.source.storage?.header.shDegree) return true;
    return false;
  }

  /**
   * Evaluates SH again where the view's camera has moved enough or, if `exactly`, at all. It gives the planes to draw
   * with, and whether their colours are those of this very camera.
   */
  shade(view: View, first: boolean, exactly: boolean): { set: PlaneSet; exact: boolean } | null {
    if (!this.set) return null;
    const { backend, instances } = this.#world;
    const shining = new Set([...instances].filter((instance) => this.#shines(instance)));
    const ownPlane = !first && shining.size > 0;
    if (ownPlane !== (view.colors !== null)) {
      view.freeColors();
      if (ownPlane) view.colors = backend.create(this.slots, layoutOf(this.set.format).color);
    }
    const set = view.colors ? { ...this.set, planes: this.set.planes.with(0, view.colors) } : this.set;

    const { camera } = view;
    const look = lookOf(camera);
    const batch = new CopyBatch();
    let exact = true;
    for (const instance of ownPlane ? instances : shining) {
      const shade = view.shaded.get(instance);
      if (shade && (!shining.has(instance) || (!shade.mixed && same(shade.look, look)))) continue;
      const { center = look, radius = 0 } = instance.sphere ?? {};
      // Inside a scene, the splats that matter are much nearer than its radius.
      const range = camera.orthographic ? 1 : Math.max(distance(look, center) - radius / 2, radius / 16);
      if (shade && !exactly && distance(shade.look, look) < (range * this.#settings.shUpdateAngle * Math.PI) / 180) {
        exact = false;
        continue;
      }
      for (const piece of instance.pieces) batch.add(piece, 0, piece.copied);
      view.shaded.set(instance, { look, mixed: false });
    }
    if (batch.splats > 0) backend.copy(set, this.#jobs(batch, camera, true));
    this.recolored += batch.splats;
    return { set, exact };
  }

  #jobs(batch: CopyBatch, camera: Viewpoint | undefined, colorOnly: boolean): CopyJob[] {
    return [...batch.groups].flatMap(([instance, chunks]) =>
      [...chunks].map(([source, { storage, runs }]) => ({
        source,
        uniforms: this.#uniforms(instance, storage.origin, camera, colorOnly),
        runs: new Uint32Array(runs),
        colorOnly,
      })),
    );
  }

  /** The `Copy` structure of the shaders. */
  #uniforms(instance: Instance, origin: Point, camera: Viewpoint | undefined, colorOnly: boolean): Float32Array {
    const toWorld = multiply(instance.matrix, translation(origin));
    const toSource = invert(toWorld);
    const even = similarity(toWorld);
    // The direction to a splat is `center * eye.w - eye.xyz`, which for an orthographic camera is one for all.
    const eye = camera?.orthographic
      ? [...normalize(transform(toSource, negate(camera.forward), 0)), 0]
      : [...transform(toSource, camera?.eye ?? this.origin), 1];
    const side = (corner: Point | undefined, open: number): number[] =>
      vec3((i) => Math.max(-HUGE, Math.min(HUGE, corner ? corner[i] - origin[i] : open)));
    return Float32Array.of(
      ...affineRows(multiply(translation(negate(this.origin)), toWorld)),
      ...(even?.rotation ?? [0, 0, 0, 1]),
      ...eye,
      ...instance.color,
      ...side(instance.clip?.min, -HUGE),
      even?.scale ?? -1,
      ...side(instance.clip?.max, HUGE),
      this.#settings.shDegree,
      // The second is the back end's to use.
      ...[+colorOnly, 0, 0, 0],
    );
  }
}

/** Gathers runs by instance and by chunk of their source, which is what one draw or dispatch can copy. */
class CopyBatch {
  readonly groups = new Map<Instance, Map<PlaneSet, { storage: Storage; runs: number[] }>>();
  splats = 0;

  /** Adds the splats of a piece from `from` up to `to`. */
  add({ instance, source: { storage }, offset, slot, tint }: Piece, from: number, to: number): void {
    for (let at = from; storage && at < to; ) {
      const first = (offset + at) % storage.chunkSize;
      const count = Math.min(to - at, storage.chunkSize - first);
      const chunk = storage.chunks[Math.floor((offset + at) / storage.chunkSize)];
      const chunks = this.groups.get(instance) ?? new Map();
      const group = chunks.get(chunk) ?? { storage, runs: [] };
      this.groups.set(instance, chunks.set(chunk, group));
      group.runs.push(first, slot + at, count, tint);
      this.splats += count;
      at += count;
    }
  }
}
