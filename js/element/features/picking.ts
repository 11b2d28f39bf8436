// `pick()`: the point and the normal of the surface under a pixel, at the finest level of a streamed scene.
import { cross, dot, negate, normalize, type Point, subtract } from '../../math/matrix.js';
import type { PickResult, SplatRenderer } from '../../render/base/types.js';
import type { Vec3 } from '../../splat/types.js';
import { OrbitCamera } from '../base/orbit-camera.js';
import type { SurfacePoint } from '../base/types.js';
import type { ViewerBase } from '../base/viewer-base.js';
import { pointAlong, type Ray, rayThrough } from './geometry.js';

/** The normal comes from four more rays, each offset by this fraction of the picture's shorter side. */
const SPREAD = 0.03;
/**
 * A streamed scene refines what is large in its cameras, so a second camera is put close to the hit. It stands this
 * fraction of the hit's distance in front of it, and has more pixels than the visitor's, so that it is served first.
 */
const CLOSE_UP = { share: 0.02, fov: 90, pixels: 2048 };
/** The splat budget is raised by this much during a close-up, so that there is room even if the budget was full. */
const CLOSE_UP_SPLATS = 250_000;
/** A coarse splat may have stood well in front of the surface, which then needs a close-up of its own. */
const MAX_CLOSE_UPS = 4;

/** The direction of the surface between the hits on two sides of `centre`. A side beyond an edge is left out. */
function tangent(centre: PickResult, before: PickResult | null, after: PickResult | null): Point | null {
  if (!before || !after) return before || after ? subtract((after ?? centre).point, (before ?? centre).point) : null;
  const [rise, nextRise] = [centre.distance - before.distance, after.distance - centre.distance];
  if (Math.abs(nextRise - rise) < (SPREAD * centre.distance) / 2) return subtract(after.point, before.point);
  return Math.abs(rise) < Math.abs(nextRise) ? tangent(centre, before, null) : tangent(centre, null, after);
}

/** `sides` are the hits to the left, to the right, above and below. Where they give no plane, it faces the ray. */
function normalOf({ direction }: Ray, centre: PickResult, sides: (PickResult | null)[]): Vec3 {
  const [across, down] = [tangent(centre, sides[0], sides[1]), tangent(centre, sides[2], sides[3])];
  const normal = across && down && normalize(cross(across, down));
  if (!normal?.some(Boolean)) return negate(direction);
  return dot(normal, direction) > 0 ? negate(normal) : normal;
}

export default class Picking {
  readonly #viewer: ViewerBase;
  /** Each pick has a camera id of its own. */
  #picks = 0;
  /** The minimum splat budget for each active close-up, by its camera's id. */
  readonly #budgets = new Map<string, number>();

  constructor(viewer: ViewerBase) {
    this.#viewer = viewer;
    viewer.on('prepare', () => {
      const { quality } = viewer.loop;
      viewer.loop.quality = { ...quality, splatBudget: Math.max(quality.splatBudget, ...this.#budgets.values()) };
    });
  }

  async pick(x: number, y: number): Promise<SurfacePoint | null> {
    const { context, loop } = this.#viewer;
    const renderer = context.current?.renderer;
    const offset = SPREAD * Math.min(loop.size.width, loop.size.height);
    if (!renderer || offset === 0) return null;
    // The camera may move while finer files load, so all the rays are taken now.
    const [ray, ...sideRays] = [
      [0, 0],
      [-1, 0],
      [1, 0],
      [0, -1],
      [0, 1],
    ].map(([right, down]) => rayThrough(this.#viewer, x + right * offset, y + down * offset));
    const id = `pick ${this.#picks++}`;
    try {
      const hit = await this.#finestHit(renderer, ray, id);
      if (!hit) return null;
      const sides = await Promise.all(sideRays.map(({ origin, direction }) => renderer.pickRay(origin, direction)));
      return { point: hit.point, normal: normalOf(ray, hit, sides) };
    } finally {
      this.#budgets.delete(id);
      renderer.releaseCamera(id);
      loop.request();
    }
  }

  /** Close-ups that overlap in time share one raise. The coarsest level may be over the budget by itself. */
  #raiseBudget(renderer: SplatRenderer, id: string): void {
    const [budget = Math.max(renderer.splatBudget, renderer.stats.splats) + CLOSE_UP_SPLATS] = this.#budgets.values();
    this.#budgets.set(id, budget);
    renderer.splatBudget = budget;
  }

  async #finestHit(renderer: SplatRenderer, ray: Ray, id: string): Promise<PickResult | null> {
    const { share, fov, pixels } = CLOSE_UP;
    const nearDepth = this.#viewer.context.current?.surface.backend === 'webgl2' ? -1 : 0;
    let hit = await renderer.pickRay(ray.origin, ray.direction);
    // Only a streamed scene's splats have no index.
    for (let i = 0; hit?.index === null && i < MAX_CLOSE_UPS; i++) {
      const { distance, point } = hit;
      if (i === 0) this.#raiseBudget(renderer, id);
      const pose = { position: pointAlong(ray, (1 - share) * distance), target: point };
      const closeUp = Object.assign(new OrbitCamera(), { fov, pose });
      await renderer.settled({ ...closeUp.matrices(pixels, pixels, nearDepth), id });
      hit = await renderer.pickRay(ray.origin, ray.direction);
      if (hit && Math.abs(hit.distance - distance) < share * distance) break;
    }
    return hit;
  }
}
