// The start view of a scene that comes with no camera. Splats are sampled as they arrive, while the survey is fetched.

import type { AddOptions, Placement } from '../../render/base/types.js';
import { loaderBehind } from '../../render/place/registry.js';
import { LAYOUT_PLANES } from '../../splat/layouts.js';
import type { Part, PartsHeader } from '../../splat/parts.js';
import type { ViewerBase } from '../base/viewer-base.js';
import type { Findings } from './survey.js';

/** The survey runs on the page's thread, and takes up to a third of a second for this many splats. */
const MAX_SAMPLES = 100_000;

/** Keeps every nth splat of a load. */
export class PartSampler {
  header: PartsHeader | undefined;
  stride = 1;
  parts: { first: number; count: number; planes: Uint32Array[] }[] = [];

  start(header: PartsHeader): void {
    this.header = header;
    this.stride = Math.ceil(header.count / MAX_SAMPLES);
    this.parts = [];
  }

  part(part: Part): void {
    const count = Math.ceil(part.count / this.stride);
    const planes = LAYOUT_PLANES.map((name) => {
      const all = part[name] ?? [];
      const words = all.length / part.count;
      return new Uint32Array(count * words).map((_, i) => all[(i - (i % words)) * this.stride + (i % words)]);
    });
    this.parts.push({ first: part.first, count, planes });
  }
}

/** `isWanted` says whether the scene still has no camera. Resolves to nothing if the survey is unavailable. */
export async function findStartView(
  viewer: ViewerBase,
  placement: Placement,
  options: AddOptions,
  isWanted: () => boolean,
): Promise<Findings | undefined> {
  // The same script may be about to set a camera.
  await undefined;
  if (!isWanted()) return;
  const sampler = new PartSampler();
  const loader = loaderBehind(placement);
  if (loader) loader.watcher = sampler;
  try {
    return await (await import('./survey.js')).surveyPlacement(viewer, placement, options, sampler, isWanted);
  } catch {
    // The scene is then framed by its bounds.
  } finally {
    if (loader) loader.watcher = undefined;
  }
}
