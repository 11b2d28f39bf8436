// One damaged asset through the public API. The fuzzer and the tests in CI both run this.
import { AssetError, inspect, loadGltf, loadSplats, readGaussians } from 'splatpack';
import { inChunks } from '../support/ply.js';
import { seededRandom } from '../support/random.js';
import { Mutator } from './mutate.js';

/** A file may rightly ask for all that the limits allow, which at their defaults would take long. */
const limits = { splats: 1e5, outputBytes: 1 << 22, inputBytes: 1 << 24 };

/** A model's lists are made on first use. */
async function useModel(source, options) {
  const gltf = await loadGltf(source, { ...options, dequantize: true, checkValues: true });
  const { json, meshes, bounds } = gltf;
  for (const index of (json.accessors ?? []).keys()) gltf.accessor(index) && gltf.sparse(index);
  return { meshes, bounds, glb: await gltf.toGlb() };
}

async function inspected(source, options) {
  const error = (await inspect(source, options)).problems.find(({ severity }) => severity === 'error');
  if (error) throw new AssetError(error.code, error.path, error.message);
}

/** Loads a specimen, damaged or not. */
export function load({ file, companions, type, isModel }, use = isModel ? useModel : loadSplats, source = file) {
  const resolve = (uri) => Object.hasOwn(companions ?? {}, uri) && companions[uri];
  return use(source, { type, limits, resolve });
}

/** Gives `'loaded'`, or the code of the AssetError. Anything else is thrown. A seed always does the same. */
export async function trial(specimen, seed) {
  const mutator = new Mutator(seededRandom(seed));
  const asset = mutator.asset(specimen);
  const use = mutator.pick([inspected, ...(asset.isModel ? [useModel, useModel] : [loadSplats, readGaussians])]);
  const source = mutator.random() < 0.2 ? inChunks(asset.file, () => 1 + mutator.below(900)) : asset.file;
  try {
    await load(asset, use, source);
    return 'loaded';
  } catch (error) {
    // No message may say that the fault is ours, or hold what a terminal would obey.
    if (error instanceof AssetError && error.code !== 'internal' && !/\p{Cc}/u.test(error.message)) return error.code;
    throw new Error(`Seed ${seed} gave ${error}`, { cause: error });
  }
}
