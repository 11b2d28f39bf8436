// Evaluates the colours that depend on the camera. The first view uses the work buffer's colour plane, and each other
// view has its own.
import { distance, negate, normalize, type Point, same, transform } from '../../math/matrix.js';
import { layoutOf } from '../../splat/layouts.js';
import type { Viewpoint } from '../base/camera.js';
import type { RendererSettings } from '../base/types.js';
import type { Plane, Planes } from '../gpu/planes.js';
import type { ViewState } from '../order/view-state.js';
import type { Instance, Look } from '../world/instance.js';
import type { World } from '../world/world.js';
import type { LookFor, WorkBuffer } from './work-buffer.js';

function lookOf({ orthographic, eye, forward }: Viewpoint, { toOwn }: Instance): Look {
  const look = orthographic ? normalize(transform(toOwn, negate(forward), 0)) : transform(toOwn, eye);
  return [look[0], look[1], look[2], orthographic ? 0 : 1];
}

const pointOf = (look: Look): Point => [look[0], look[1], look[2]];

/** Estimates how many degrees the camera has moved around an instance. */
function degreesBetween(before: Look, now: Look, { centre, radius }: Instance): number {
  if (before[3] !== now[3]) return Number.POSITIVE_INFINITY;
  // Inside a scene, the splats that matter are much nearer than its radius.
  const range = now[3] === 0 ? 1 : radius && Math.max(distance(pointOf(now), centre) - radius / 2, radius / 16);
  return ((distance(pointOf(before), pointOf(now)) / range) * 180) / Math.PI;
}

export class Shading {
  recolored = 0;
  readonly #world: World;
  readonly #workBuffer: WorkBuffer;
  readonly #settings: RendererSettings;
  #viewDependent = { version: -1, instances: new Set<Instance>() };

  constructor(world: World, workBuffer: WorkBuffer, settings: RendererSettings) {
    this.#world = world;
    this.#workBuffer = workBuffer;
    this.#settings = settings;
  }

  /** Lets the work buffer colour new splats for the first of `views`. The other views colour them later. */
  lookFor([first, ...others]: readonly ViewState[]): LookFor {
    return (instance, isWhole) => {
      for (const view of others) view.shaded.delete(instance);
      if (!first) return undefined;
      const look = lookOf(first.camera, instance);
      const shaded = first.shaded.get(instance);
      if (isWhole) first.shaded.set(instance, { look, mixed: false });
      else if (shaded) shaded.mixed ||= !same(shaded.look, look);
      return look;
    };
  }

  /** The instances that have any colours which depend on the camera. */
  #viewDependentInstances(): ReadonlySet<Instance> {
    const { version, instances } = this.#world;
    if (this.#settings.shDegree === 0) return new Set();
    if (this.#viewDependent.version !== version) {
      const viewDependent = [...instances].filter(({ runs }) => [...runs].some(({ set }) => set.storage?.shading));
      this.#viewDependent = { version, instances: new Set(viewDependent) };
    }
    return this.#viewDependent.instances;
  }

  /**
   * Evaluates SH again where the view's camera has moved enough or, if `exactly`, at all. Returns the planes to draw
   * with, and whether their colours are exact for this camera.
   */
  shade(view: ViewState, isFirst: boolean, exactly: boolean): { planes: Planes; exact: boolean } | null {
    const { planes, format, slots } = this.#workBuffer;
    if (!planes) return null;
    const viewDependent = this.#viewDependentInstances();
    view.fitColors(!isFirst && viewDependent.size > 0 ? slots : 0, layoutOf(format).words.color);
    const color = view.colors ?? (planes.color as Plane);
    const { shUpdateAngle } = this.#settings;

    const looks = new Map<Instance, Look>();
    let exact = true;
    for (const instance of view.colors ? this.#world.instances : viewDependent) {
      const shaded = view.shaded.get(instance);
      if (shaded && !viewDependent.has(instance)) continue;
      const look = lookOf(view.camera, instance);
      if (shaded && !shaded.mixed && same(shaded.look, look)) continue;
      if (shaded && !exactly && degreesBetween(shaded.look, look, instance) < shUpdateAngle) {
        exact = false;
        continue;
      }
      looks.set(instance, look);
      view.shaded.set(instance, { look, mixed: false });
    }
    this.recolored += this.#workBuffer.recolor(looks, color);
    return { planes: { ...planes, color }, exact };
  }
}
