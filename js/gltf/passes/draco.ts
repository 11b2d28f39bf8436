import { type DracoMesh, withDracoMesh } from '../../codecs/draco.js';
import { AssetError, quote } from '../../runtime/errors.js';
import { AlreadyReported, type Asset } from '../asset.js';
import { componentsOf, zeros } from '../components.js';
import { DRACO } from '../extensions.js';
import type { PrimitiveJson } from '../json-types.js';
import type { Pass } from '../open.js';
import { type AccessorRow, Feature } from '../tables.js';
import type { ComponentArray } from '../types.js';

interface DracoJson {
  bufferView: number;
  attributes: Record<string, number>;
}

const TRIANGLES = 4;
const TRIANGLE_STRIP = 5;

/** Encoders split vertices, and some writers leave the old count in the JSON. The stream is right. */
function adoptCount(asset: Asset, index: number, count: number): AccessorRow {
  const row = asset.tables.accessors[index];
  if (!row?.valid) throw new AlreadyReported();
  if (row.count === count) return row;
  const path = `/accessors/${index}/count`;
  asset.context.warn({ code: 'rule-broken', path, message: `${path} is ${row.count}, but Draco gives ${count}.` });
  asset.reserve(asset.denseBytes({ ...row, count: count - row.count }, false), path);
  row.count = count;
  return row;
}

/** Each stream orders its vertices in its own way, so two can share an accessor only where they agree. */
function fill(asset: Asset, index: number, array: ComponentArray, path: string): void {
  const earlier = asset.decoded.get(index) ?? array;
  if (earlier !== array && (earlier.length !== array.length || earlier.some((value, i) => value !== array[i]))) {
    throw new AssetError('invalid-data', path, `${path} gives /accessors/${index} other data than it has already.`);
  }
  asset.decoded.set(index, array);
}

function readIndices(asset: Asset, mesh: DracoMesh, { indices, mode }: PrimitiveJson, path: string): AccessorRow {
  if (indices == null || ![TRIANGLES, TRIANGLE_STRIP].includes(mode ?? TRIANGLES)) {
    throw new AssetError('unsupported-feature', path, `${path} needs a primitive of indexed triangles.`);
  }
  const decoded = mesh.indices(mode === TRIANGLE_STRIP);
  const row = adoptCount(asset, indices, decoded.length);
  // Split vertices can also outgrow the declared type.
  if (mesh.vertexCount >= 256 ** zeros(row, 0).BYTES_PER_ELEMENT) row.componentType = 5125;
  const array = zeros(row, row.count);
  array.set(decoded);
  fill(asset, indices, array, path);
  return row;
}

function readPrimitive(asset: Asset, mesh: DracoMesh, primitive: PrimitiveJson, draco: DracoJson, path: string): void {
  const indices = readIndices(asset, mesh, primitive, path);
  for (const [name, id] of Object.entries(draco.attributes)) {
    if (!Object.hasOwn(primitive.attributes, name)) continue;
    const index = primitive.attributes[name];
    const row = adoptCount(asset, index, mesh.vertexCount);
    const array = zeros(row, row.count);
    if (!mesh.attribute(id, componentsOf(row), array)) {
      const message = `The Draco stream has no attribute ${id} of ${componentsOf(row)} components for ${quote(name)}.`;
      throw new AssetError('decode-failed', `${path}/attributes`, message);
    }
    fill(asset, index, array, path);
  }
  // Counts may have changed, and with them the attribute that is shortest.
  const rows = asset.tables.accessors;
  for (const index of Object.values(primitive.attributes)) {
    if (rows[index].count < rows[indices.indexed]?.count) indices.indexed = index;
  }
}

/** Fills the base of each accessor that a stream holds. The primitive's other accessors are left to themselves. */
export const run: Pass = async (asset) => {
  if (asset.tables.features & Feature.brokenMeshes) return;
  const done = new Set<string>();
  for (const [m, { primitives }] of (asset.json.meshes ?? []).entries()) {
    for (const [p, primitive] of primitives.entries()) {
      const draco = primitive.extensions?.[DRACO] as DracoJson | undefined;
      if (!draco) continue;
      const filled = [
        primitive.indices ?? -1,
        ...Object.keys(draco.attributes).map((key) => primitive.attributes[key]),
      ];
      // Primitives that differ only in their material share a stream.
      const work = JSON.stringify([draco, primitive.mode, filled]);
      if (done.has(work)) continue;
      done.add(work);
      const path = `/meshes/${m}/primitives/${p}/extensions/${DRACO}`;
      const elements = filled.reduce((sum, index) => sum + (asset.tables.accessors[index]?.count ?? 0), 0);
      try {
        await withDracoMesh(asset.view(draco.bufferView), elements, path, (mesh) =>
          readPrimitive(asset, mesh, primitive, draco, path),
        );
      } catch (thrown) {
        asset.fail(thrown);
        for (const index of filled) if (asset.tables.accessors[index]) asset.tables.accessors[index].valid = 0;
      }
      asset.context.signal?.throwIfAborted();
    }
  }
};
