import { Box3, Matrix4, Vector3 } from 'three';
import { ExtentSampler } from '../../render/extent.js';
import type { AddOptions } from '../../render/types.js';
import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import { withInput } from '../../runtime/input.js';
import { uprightMatrix } from '../../splat/axes.js';
import type { Axes, Bounds, PackOptions, ReadOptions, Splats } from '../../splat/types.js';

/** What a mesh and its clones draw. A three.js loader knows no renderer, so this waits until one meets the mesh. */
export interface Content {
  /** Whole splats, or the URL of a `lod-meta.json`. */
  readonly source: Splats | string;
  readonly options: AddOptions;
  /** Upright, in the mesh's own space. */
  readonly box: Box3;
  readonly core: Box3;
}

function uprightBox({ min, max }: Bounds, axes: Axes): Box3 {
  return new Box3(new Vector3(...min), new Vector3(...max)).applyMatrix4(new Matrix4().fromArray(uprightMatrix(axes)));
}

export function wholeContent(splats: Splats): Content {
  expectArgument(
    ArrayBuffer.isView(splats?.transformA),
    'A SplatMesh takes what loadSplats() or encodeSplats() gives.',
  );
  const sampler = new ExtentSampler(splats.count);
  sampler.add(0, splats);
  const bounds = sampler.finish(splats.bounds);
  return {
    source: splats,
    options: {},
    box: uprightBox(bounds, splats.axes),
    core: uprightBox(bounds.core, splats.axes),
  };
}

/** Reads the index alone, for its bounds and so that a wrong URL fails the load, not a later frame. */
export async function streamedContent(url: string, options: ReadOptions & PackOptions): Promise<Content> {
  const [{ readLodIndex }, { coreOf }] = await importFeature(
    Promise.all([import('../../splat/formats/lod-index.js'), import('../../stream/extent.js')]),
  );
  const index = await withInput(url, options, readLodIndex);
  const { sourceAxes = 'RDF' } = options;
  // The stream outlives the load, and follows the renderer's format.
  const { signal, onProgress, lod, format, worker, ...lasting } = options;
  return {
    source: url,
    options: lasting,
    box: uprightBox(index.bounds, sourceAxes),
    core: uprightBox(coreOf(index), sourceAxes),
  };
}
