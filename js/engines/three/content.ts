import { Box3, Matrix4, Vector3 } from 'three';
import { CoreSampler } from '../../render/load/core-sampler.js';
import { fromFile, fromSplats } from '../../render/load/supply.js';
import type { AddOptions } from '../../render/types.js';
import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Source } from '../../runtime/options.js';
import { isRereadable } from '../../runtime/source.js';
import { uprightMatrix } from '../../splat/axes.js';
import { loadSplats } from '../../splat/load.js';
import { type Parts, partsOf } from '../../splat/parts.js';
import type { Axes, Bounds, LoadSplatsOptions, Splats } from '../../splat/types.js';
import { loadBoth, loadParts } from '../../splat/workers/load.js';
import { Preloaded } from './preloaded.js';

/** What a mesh and its clones draw. A three.js loader knows no renderer, so this waits until one meets the mesh. */
export interface Content {
  /** A string is the URL of a `lod-meta.json`. */
  readonly source: Splats | Preloaded | string;
  readonly options: AddOptions;
  readonly splats: Splats | null;
  /** What indices count. A streamed scene has none. */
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

/** What outlives the load. The renderer reads in its own format. */
function lastingOf({
  signal,
  onProgress,
  format,
  worker,
  ...lasting
}: LoadSplatsOptions): Omit<LoadSplatsOptions, 'format'> {
  return lasting;
}

/** So that `new SplatMesh(mesh.splats)` shares the mesh's copy on the GPU. */
const loaded = new WeakMap<Splats, Content>();

export function splatsContent(splats: Splats): Content {
  expectArgument(
    ArrayBuffer.isView(splats?.transformA),
    'A SplatMesh takes what loadSplats() or encodeSplats() gives.',
  );
  return loaded.get(splats) ?? { source: splats, options: {}, splats, ...factsOf(partsOf(splats)) };
}

/** The first renderer gets the scene in its smallest form, and any later need is met by the splats or by the file. */
export async function loadedContent(source: Source, options: LoadSplatsOptions, keepSplats: boolean): Promise<Content> {
  if (keepSplats && !options.worker) return splatsContent(await loadSplats(source, options));
  if (keepSplats) {
    const [parts, splats] = await loadBoth(source, options);
    const content = { source: new Preloaded(parts, fromSplats(splats)), options: {}, splats, ...factsOf(parts) };
    loaded.set(splats, content);
    return content;
  }
  const parts = await loadParts(source, options);
  const { onWarning, ...again } = lastingOf(options);
  const fallback = isRereadable(source) ? fromFile(source, again) : null;
  return { source: new Preloaded(parts, fallback), options: {}, splats: null, ...factsOf(parts) };
}

/** Reads enough for its bounds, and so that a wrong URL fails the load, not a later frame. */
export async function streamedContent(url: string, options: LoadSplatsOptions): Promise<Content> {
  const { survey } = await importFeature(import('../../stream/survey.js'));
  const { axes, colorSpace, bounds, core } = await survey(url, options);
  const { lod, ...lasting } = lastingOf(options);
  return {
    source: url,
    options: lasting,
    splats: null,
    isLinear: colorSpace === 'linear',
    box: uprightBox(bounds, axes),
    core: uprightBox(core, axes),
  };
}
