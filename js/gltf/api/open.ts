import { compile, importFeature } from '../../runtime/compile.js';
import { AssetError, errorOf, type Problem } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { Asset } from '../asset.js';
import { readContainer, refuseForeignType } from '../container.js';
import { checkRequiredExtensions } from '../extensions.js';
import { dense, gltfModule, largestIndex } from '../kernels.js';
import type { Pass } from '../resources.js';
import { bufferLoader, loadImages, loadViews } from '../resources.js';
import { type AccessorRow, Feature, parseTables, type Tables, Usage } from '../tables.js';
import type { GltfOptions, IndexArray } from '../types.js';

interface LazyPass {
  test(tables: Tables, options: GltfOptions): unknown;
  load(): Promise<{ run: Pass }>;
}

/**
 * The passes run in order, and each leaves plain accessors for the next. A file fetches only the passes that it needs.
 */
const PASSES: readonly LazyPass[] = [
  { test: ({ features }) => features & Feature.meshopt, load: () => import('../passes/meshopt.js') },
  { test: ({ features }) => features & Feature.draco, load: () => import('../passes/draco.js') },
  {
    test: ({ features }, { ignoreSparse }) => features & Feature.sparse && !ignoreSparse,
    load: () => import('../passes/sparse.js'),
  },
];

/** KHR_mesh_quantization stores coordinates as integers, normalised or not. Indices, joints and IDs are not those. */
const isQuantized = ({ normalized, usage }: AccessorRow): boolean =>
  !(usage & Usage.indices) && Boolean(normalized || usage & Usage.continuous);

function checkVertexIndices(asset: Asset): void {
  asset.forEachAccessor(({ indexed, count }, index) => {
    if (indexed < 0 || count === 0) return;
    const largest = largestIndex(asset.distinct(index) as IndexArray);
    const vertices = asset.tables.accessors[indexed].count;
    if (largest < vertices) return;
    const path = `/accessors/${index}`;
    const message = `${path} holds the index ${largest}, but its primitive has ${vertices} vertices.`;
    throw new AssetError('vertex-index-out-of-range', path, message);
  });
}

export interface OpenOptions extends GltfOptions {
  /** Is called before any of the file's warnings are reported, and may throw to reject it. */
  screen?(asset: Asset): void;
}

/** Reads a file and runs its passes. With `collect`, it continues past errors that affect only part of the asset. */
export async function openAsset(input: Input, options: OpenOptions, collect?: (error: Problem) => void) {
  const { context } = input;
  // The module downloads in parallel with the file. A failure is reported when the module is needed.
  compile(gltfModule).catch(() => {});
  const container = await readContainer(input);
  const tables = await parseTables(container.text, context.limits.jsonDepth).catch(async (error) => {
    if (container.type === 'gltf') await refuseForeignType(container.text);
    throw error;
  });
  await dense.open();

  const asset = new Asset(context, container, tables, collect);
  if (options.dequantize) asset.wantsFloats = isQuantized;
  // A SOG's JSON has an `asset` too, though with no version, and would pass for an empty glTF.
  if (
    tables.warnings.some(({ path }) => path === '/asset/version') &&
    ('means' in asset.json || 'tree' in asset.json)
  ) {
    throw new AssetError('wrong-type', '', 'This is a SOG file, not glTF. Use loadSplats.');
  }
  if (tables.features & Feature.requiresExtensions) checkRequiredExtensions(asset, options.extensions);
  for (const problem of tables.errors) asset.fail(errorOf(problem));
  options.screen?.(asset);
  for (const warning of tables.warnings) {
    // A feature that we do not support is not a broken rule, so it is not an error even with `strict`.
    if (warning.code === 'unsupported-feature') context.notify(warning);
    else context.warn(warning);
  }
  asset.forEachAccessor((row, index) => {
    const matrixBytes = 64 * row.count * row.instancedNodes;
    asset.reserve(asset.denseBytes(row, asset.wantsFloats(row)) + matrixBytes, `/accessors/${index}`);
  });

  const loadBuffer = bufferLoader(asset, input);
  const [passes] = await Promise.all([
    Promise.all(PASSES.filter(({ test }) => test(tables, options)).map(({ load }) => importFeature(load()))),
    loadViews(asset, loadBuffer),
    options.images === false || loadImages(asset, input),
  ]);
  for (const { run } of passes) {
    await run(asset, loadBuffer);
    context.signal?.throwIfAborted();
  }
  checkVertexIndices(asset);
  context.signal?.throwIfAborted();
  return asset;
}
