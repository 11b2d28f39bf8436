// The members that the renderers of both back ends have.

import { totalCount } from '../math/range.js';
import { warnOfUnknownOptions } from '../runtime/schema.js';
import { rendererRules } from './base/settings.js';
import type { PickResult, RendererOptions, RendererStats, SplatRenderer } from './base/types.js';
import { bytesOf } from './gpu/planes.js';
import { type PickRay, pixelRay, worldRay } from './pick/rays.js';
import type { Scheduler } from './scheduler.js';

function statsOf({ backend, world, workBuffer, shading, views, registry, stage, drawn }: Scheduler): RendererStats {
  const total = backend.bytes;
  const work = bytesOf(workBuffer.planes ?? {});
  const { sh, rest: sources } = world.memory.pool.bytes;
  return {
    splats: totalCount(world.live),
    drawn,
    slots: workBuffer.slots,
    bytes: { workBuffer: work, sources, sh, order: total - work - sources - sh, total },
    copied: workBuffer.copied,
    recolored: shading.recolored,
    sorts: views.sorts,
    loadMs: registry.loadMs,
    sortMs: views.sortMs,
    streaming: stage.streamStats && { ...stage.streamStats },
  };
}

/** Warns of each key that is neither a setting nor one of the back end's `own`. */
export const checkKeys = <O extends RendererOptions>(options: O, ...own: (keyof O & string)[]): Promise<void> =>
  warnOfUnknownOptions(options, [...Object.keys(rendererRules()), ...own], options.onWarning ?? undefined);

type Shared = Omit<SplatRenderer, 'settled' | 'dispose'>;

/** Intersects a ray with the splats, without blocking the thread. */
type RayCaster = (ray: PickRay) => Promise<PickResult | null>;

/** Builds the public renderer from the settings, the shared members, and the back end's `own` members. */
export function publish<Own extends object>(scheduler: Scheduler, pick: RayCaster, own: Own): Shared & Own {
  const { registry } = scheduler;
  const shared: Pick<Shared, 'add' | 'pick' | 'pickRay' | 'releaseCamera' | 'placements' | 'stats'> = {
    add(source, options) {
      scheduler.expectAlive();
      return registry.add(source, options);
    },
    pick: async (camera, x, y) => pick(pixelRay(scheduler.viewpoint(camera), x, y, scheduler.settings.blur)),
    pickRay: async (...ray) => pick(worldRay(...ray)),
    releaseCamera: (id) => scheduler.releaseCamera(id),
    get placements() {
      return [...registry.placers].map(({ placement }) => placement);
    },
    get stats() {
      return statsOf(scheduler);
    },
  };
  return Object.assign(
    Object.defineProperties(scheduler.facade, Object.getOwnPropertyDescriptors(shared)) as Shared,
    own,
  );
}
