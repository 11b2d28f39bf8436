import { Box3, Matrix4, Vector3 } from 'three';
import type { AddOptions } from '../../render/base/types.js';
import { CoreSampler } from '../../render/load/core-sampler.js';
import { fromFile } from '../../render/load/provider.js';
import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Source } from '../../runtime/options.js';
import { isRereadable } from '../../runtime/source.js';
import { uprightMatrix } from '../../splat/axes.js';
import { type Parts, partsOf } from '../../splat/parts.js';
import type { Axes, Bounds, LoadSplatsOptions, Splats } from '../../splat/types.js';
import { loadParts } from '../../splat/workers/load.js';
import { Preloaded } from './preloaded.js';

/** What a mesh and its clones draw. A three.js loader has no renderer, so this is kept until one renders the mesh. */
export interface Content {
  /** A string is the URL of a `lod-meta.json`. */
  readonly source: Splats | Preloaded | string;
  readonly options: AddOptions;
  /** The scene that splat indices refer to. A streamed scene has none. */
  readonly scene?: { count: number; axes: Axes };
  readonly isLinear: boolean;
  /** Upright, in the mesh's own space. */
  readonly box: Box3;
  readonly core: Box3;
}

function uprightBox({ min, max }: Bounds, axes: Axes): Box3 {
  return new Box3(new Vector3(...min), new Vector3(...max)).applyMatrix4(new Matrix4().fromArray(uprightMatrix(axes)));
}

function factsOf(file: Parts): Pick<Content, 'scene' | 'isLinear' | 'box' | 'core'> {
  const sampler = new CoreSampler(file);
  for (const part of file.parts) sampler.add(part);
  const bounds = sampler.finish(file.bounds);
  const [box, core] = [bounds, bounds.core].map((each) => uprightBox(each, file.axes));
  return { scene: { count: file.count, axes: file.axes }, isLinear: file.colorSpace === 'linear', box, core };
}

/** Keeps the options that still apply after the load. The renderer reads in its own format. */
function lastingOf({ signal, onProgress, format, ...lasting }: LoadSplatsOptions): Omit<LoadSplatsOptions, 'format'> {
  return lasting;
}

export function splatsContent(splats: Splats): Content {
  expectArgument(
    ArrayBuffer.isView(splats?.transformA),
    'A SplatMesh takes what loadSplats() or encodeSplats() gives.',
  );
  return { source: splats, options: {}, ...factsOf(partsOf(splats)) };
}

/**
 * Whether to read a source again instead of keeping its scene. Bytes in memory are not kept for that: they are often
 * larger than the scene, and their owner may reuse them.
 */
const isStored = (source: Source): boolean => isRereadable(source) && !('byteLength' in Object(source));

/** The first renderer takes the decoded scene, and any later need is met by reading the file again. */
export async function loadedContent(source: Source, options: LoadSplatsOptions): Promise<Content> {
  const { fetch: send = fetch } = options;
  let canReadAgain = isStored(source);
  const parts = await loadParts(source, {
    ...options,
    async fetch(url, init) {
      const response = await send(url, init);
      // Programs revoke such a URL once its file has loaded.
      if (response.url.startsWith('blob:')) canReadAgain = false;
      return response;
    },
  });
  const { onWarning, ...again } = lastingOf(options);
  const fallback = canReadAgain ? fromFile(source, again) : null;
  return { source: new Preloaded(parts, fallback), options: {}, ...factsOf(parts) };
}

/** Reads enough to get the bounds, so that a wrong URL also fails the load rather than a later frame. */
export async function streamedContent(url: string, options: LoadSplatsOptions): Promise<Content> {
  const { survey } = await importFeature(import('../../stream/survey.js'));
  const { axes, colorSpace, bounds, core } = await survey(url, options);
  const { lod, ...lasting } = lastingOf(options);
  return {
    source: url,
    options: lasting,
    isLinear: colorSpace === 'linear',
    box: uprightBox(bounds, axes),
    core: uprightBox(core, axes),
  };
}
