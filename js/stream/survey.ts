// Finds a streamed scene's bounds, for an engine whose objects need them before any renderer has drawn them.
import type { Bounds, LoadSplatsOptions, SceneTraits } from '../splat/types.js';
import { type Meter, openHostedScene } from './host-files.js';
import { CoreFinder, middleOf, minCounts } from './measures.js';

/** Files are read until they have had this many splats. Leaves in the others are judged by their boxes. */
const SURVEYED_SPLATS = 1 << 18;

export interface StreamSummary extends Pick<SceneTraits, 'axes' | 'colorSpace'> {
  /** In the scene's own axes. */
  bounds: Bounds;
  core: Bounds;
}

/** Reads an index, and some of its coarsest files without their SH. Only an error in the index makes it fail. */
export async function survey(url: string, given: LoadSplatsOptions): Promise<StreamSummary> {
  const { onProgress, onWarning, axes, ...options } = given;
  let loaded = 0;
  const meter: Meter = {
    requested() {},
    received(bytes) {
      loaded += bytes;
      onProgress?.({ loaded, total: null });
    },
  };
  const { index, load } = await openHostedScene(url, options, meter);
  const finder = new CoreFinder(index, middleOf(index));
  const sizes = minCounts(index);
  let traits: Pick<StreamSummary, 'axes' | 'colorSpace'> = {
    axes: options.sourceAxes ?? index.traits.axes ?? 'RDF',
    colorSpace: index.traits.colorSpace ?? 'srgb',
  };
  let splats = 0;
  for (const file of finder.files) {
    if (splats >= SURVEYED_SPLATS) break;
    splats += sizes[file];
    // The renderer will request the file too, retry it, and report its errors.
    const parts = await load(index.filenames[file], '', { ...options, format: 'compact', maxShDegree: 0 }, meter).catch(
      () => options.signal?.throwIfAborted(),
    );
    if (!parts) break;
    finder.add(file, parts);
    traits = { axes: parts.axes, colorSpace: parts.colorSpace };
  }
  return { ...traits, bounds: index.bounds, core: finder.core };
}
