// Transposes a primitive's morph targets into per-vertex lists, with src/accessor/morph_table.hpp.

import { AssetError, quote } from '../runtime/errors.js';
import { checkFields, rule, type Schema, warnOfIgnored } from '../runtime/schema.js';
import { check, type WasmJob, type WasmModule, withWasm } from '../runtime/wasm.js';
import type { MainModule, MorphPacker } from '../wasm/morph.js';
import type { Asset } from './asset.js';
import { allocateFloats } from './components.js';
import { toFloats } from './kernels.js';
import type { GltfPrimitive, MorphOptions, PackedMorphs } from './types.js';

export const morphModule: WasmModule<MainModule> = {
  file: 'morph.wasm',
  url: () => new URL('../wasm/morph.wasm', import.meta.url),
  glue: () => import('../wasm/morph.js'),
};

const MAX_ATTRIBUTES = 3;
/** The width that every WebGL2 device allows. */
const ROW_TEXELS = 2048;

/** The accessor that holds one target's deltas for one attribute. The attribute is given by its index in the list. */
interface DeltaSource {
  target: number;
  attribute: number;
  accessor: number;
}

function sourcesOf(asset: Asset, { json, vertexCount }: GltfPrimitive, names: readonly string[], path: string) {
  return (json.targets ?? []).flatMap((accessors, target) =>
    names.flatMap((name, attribute): DeltaSource[] => {
      if (!Object.hasOwn(accessors, name)) return [];
      const { count, columns } = asset.tables.accessors[accessors[name]];
      if (count >= vertexCount && columns === 1) return [{ target, attribute, accessor: accessors[name] }];
      const message = `Morph target ${target} does not have the shape of its attribute, ${quote(name)}.`;
      throw new AssetError('invalid-property', `${path}/targets/${target}`, message);
    }),
  );
}

/** Passes one accessor through the packer's windows. If it is sparse over zeros, only its overrides are passed. */
function feed(
  job: WasmJob<MainModule>,
  packer: MorphPacker,
  asset: Asset,
  { target, attribute, accessor }: DeltaSource,
) {
  const row = asset.tables.accessors[accessor];
  const stored = asset.isZeroBased(accessor)
    ? asset.overrides.get(accessor)
    : { values: asset.dense(accessor), indices: null };
  if (!stored) return;
  const { values, indices } = stored;
  const count = values.length / row.rows;
  for (let first = 0; first < count; first += job.api.windowDeltas) {
    const end = Math.min(count, first + job.api.windowDeltas);
    job.write(packer.valuesAddress(), toFloats(values.subarray(first * row.rows, end * row.rows), row));
    if (indices) job.write(packer.verticesAddress(), indices.subarray(first, end));
    packer.take(target, attribute, end - first, row.rows, indices?.BYTES_PER_ELEMENT ?? 0, first);
  }
}

const MORPH_SCHEMA: Schema<MorphOptions> = {
  attributes: rule(
    'object',
    'at most three names',
    (names) =>
      Array.isArray(names) && names.length <= MAX_ATTRIBUTES && names.every((name) => typeof name === 'string'),
  ),
  maxDensity: rule('number', 'a number from 0 to 1', (density: number) => density >= 0),
};

export async function packMorphs(
  asset: Asset,
  primitive: GltfPrimitive,
  path: string,
  options: MorphOptions,
): Promise<PackedMorphs | null> {
  await warnOfIgnored(checkFields(options, MORPH_SCHEMA), (warning) => asset.context.notify(warning));
  const { attributes = ['POSITION', 'NORMAL', 'TANGENT'], maxDensity = 1 } = options;
  const { vertexCount, targets } = primitive;
  const sources = sourcesOf(asset, primitive, attributes, path);
  if (sources.length === 0 || vertexCount === 0) return null;
  const denseCount = vertexCount * targets.length * new Set(sources.map(({ attribute }) => attribute)).size;

  return withWasm(morphModule, (job) => {
    // The instance's heap has to hold a whole table, and would never shrink.
    job.retire();
    const packer = job.own(new job.api.MorphPacker());
    check(packer.open(vertexCount));
    for (const source of sources) feed(job, packer, asset, source);
    const deltaCount = packer.deltaCount();
    if (deltaCount > maxDensity * denseCount) return null;
    check(packer.layOut());
    for (const source of sources) feed(job, packer, asset, source);

    const texels = vertexCount + deltaCount;
    const [width, height] = [Math.min(texels, ROW_TEXELS), Math.ceil(texels / ROW_TEXELS)];
    const data = allocateFloats(4 * width * height);
    job.read(packer.texelsAddress(), data, 0, 16 * texels);
    return { attributes: [...attributes], vertexCount, targetCount: targets.length, deltaCount, data, width, height };
  });
}
