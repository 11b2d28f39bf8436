import { type DracoMesh, withDracoMesh } from '../../codecs/draco.js';
import { AssetError, quote } from '../../runtime/errors.js';
import { AlreadyReported, type Asset } from '../asset.js';
import { componentsOf, zeros } from '../components.js';
import { DRACO } from '../extensions.js';
import type { PrimitiveJson } from '../json-types.js';
import type { Pass } from '../open.js';
import type { AccessorRow } from '../tables.js';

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

function readIndices(asset: Asset, mesh: DracoMesh, { indices, mode }: PrimitiveJson, path: string): void {
  if (indices == null || ![TRIANGLES, TRIANGLE_STRIP].includes(mode ?? TRIANGLES)) {
    throw new AssetError('unsupported-feature', path, `${path} needs a primitive of indexed triangles.`);
  }
  const decoded = mesh.indices(mode === TRIANGLE_STRIP);
  const row = adoptCount(asset, indices, decoded.length);
  // Split vertices can also outgrow the declared type.
  if (mesh.vertexCount >= 256 ** zeros(row, 0).BYTES_PER_ELEMENT) row.componentType = 5125;
  const array = zeros(row, row.count);
  array.set(decoded);
  asset.decoded.set(indices, array);
}

function readPrimitive(asset: Asset, mesh: DracoMesh, primitive: PrimitiveJson, draco: DracoJson, path: string): void {
  readIndices(asset, mesh, primitive, path);
  for (const [name, id] of Object.entries(draco.attributes)) {
    if (!Object.hasOwn(primitive.attributes, name)) continue;
    const index = primitive.attributes[name];
    const row = adoptCount(asset, index, mesh.vertexCount);
    const array = zeros(row, row.count);
    if (!mesh.attribute(id, componentsOf(row), array)) {
      const message = `The Draco stream has no attribute ${id} of ${componentsOf(row)} components for ${quote(name)}.`;
      throw new AssetError('decode-failed', `${path}/attributes`, message);
    }
    asset.decoded.set(index, array);
  }
}

/** Fills the base of each accessor that a stream holds. The primitive's other accessors are left to themselves. */
export const run: Pass = async (asset) => {
  if (asset.tables.errors.some(({ path }) => path.startsWith('/meshes'))) return;
  for (const [m, { primitives }] of (asset.json.meshes ?? []).entries()) {
    for (const [p, primitive] of primitives.entries()) {
      const draco = primitive.extensions?.[DRACO] as DracoJson | undefined;
      if (!draco) continue;
      const filled = [
        primitive.indices ?? -1,
        ...Object.keys(draco.attributes).map((key) => primitive.attributes[key]),
      ];
      if (filled.every((index) => asset.decoded.has(index))) continue;
      const path = `/meshes/${m}/primitives/${p}/extensions/${DRACO}`;
      try {
        await withDracoMesh(asset.view(draco.bufferView), path, (mesh) =>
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
