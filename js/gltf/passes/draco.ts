import { type DracoBuild, type DracoMesh, isPointCloud, meshBuild, withDracoMesh } from '../../codecs/draco.js';
import { importFeature } from '../../runtime/compile.js';
import { AssetError, quote } from '../../runtime/errors.js';
import { readAccessor } from '../../wasm/gltf/document.js';
import { AlreadyReported, type Asset } from '../asset.js';
import { componentsOf, UINT32, zeros } from '../components.js';
import { parseExactJson, stringifyExactJson } from '../exact-json.js';
import { DRACO } from '../extensions.js';
import type { GltfJson, PrimitiveJson } from '../json-types.js';
import type { Pass } from '../resources.js';
import { type AccessorRow, Feature, Usage } from '../tables.js';
import type { ComponentArray } from '../types.js';

interface DracoJson {
  bufferView: number;
  attributes: Record<string, number>;
}

const POINTS = 0;
const TRIANGLES = 4;
const TRIANGLE_STRIP = 5;

/** 16-bit indices that lie in no view. */
const INDEX_ROW: AccessorRow = {
  ...(readAccessor(() => 0) as AccessorRow),
  ...{ view: -1, indexView: -1, valueView: -1, indexed: -1 },
  ...{ componentType: 5123, rows: 1, columns: 1, usage: Usage.indices, valid: 1 },
};

/** Encoders split vertices, and some writers leave the old count in the JSON, so the stream's count is used. */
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

/** Gives a primitive the accessor of indices that it should have declared. */
function declareIndices(asset: Asset, primitive: PrimitiveJson, count: number, path: string): number {
  const message = `${path} has triangles, but its primitive declares no indices. An accessor was added for them.`;
  asset.context.warn({ code: 'rule-broken', path, message });
  const row: AccessorRow = { ...INDEX_ROW, count };
  asset.reserve(asset.denseBytes(row, false), path);
  asset.json.accessors ??= [];
  asset.json.accessors.push({ type: 'SCALAR', componentType: row.componentType, count });
  primitive.indices = asset.tables.accessors.push(row) - 1;
  return primitive.indices;
}

/** `toGlb` parses the JSON text again, so the accessors that were added after the `declared` ones go into that text. */
function writeIndicesToText({ container, json: changed }: Asset, declared: number): void {
  const json = parseExactJson<GltfJson>(container.text);
  json.accessors = [...(json.accessors ?? []), ...(changed.accessors ?? []).slice(declared)];
  for (const [m, { primitives }] of (changed.meshes ?? []).entries()) {
    for (const [p, { indices }] of primitives.entries())
      if (indices !== undefined && json.meshes) json.meshes[m].primitives[p].indices = indices;
  }
  container.text = new TextEncoder().encode(stringifyExactJson(json));
}

function readIndices(asset: Asset, mesh: DracoMesh, primitive: PrimitiveJson, path: string): void {
  const decoded = mesh.indices(primitive.mode === TRIANGLE_STRIP);
  const index = primitive.indices ?? declareIndices(asset, primitive, decoded.length, path);
  const row = adoptCount(asset, index, decoded.length);
  // Split vertices can also outgrow the declared type.
  if (mesh.vertexCount >= 256 ** zeros(row, 0).BYTES_PER_ELEMENT) row.componentType = UINT32;
  const array = zeros(row, row.count);
  array.set(decoded);
  fill(asset, index, array, path);
}

/** The extension allows only triangles, but encoders write points too. */
function checkMode(asset: Asset, { mode, indices }: PrimitiveJson, stream: Uint8Array, path: string): void {
  const needsFaces = mode !== POINTS || asset.tables.accessors[indices ?? -1]?.view < 0;
  if (needsFaces && isPointCloud(stream)) {
    throw new AssetError('invalid-data', path, `${path} holds a point cloud, but its primitive needs indices from it.`);
  }
  if (mode === POINTS) {
    const message = `${path} is for triangles, but its primitive is points. They were decoded all the same.`;
    asset.context.warn({ code: 'rule-broken', path, message });
  } else if (![TRIANGLES, TRIANGLE_STRIP].includes(mode ?? TRIANGLES)) {
    throw new AssetError('unsupported-feature', path, `${path} needs a primitive of triangles or points.`);
  }
}

async function buildFor(stream: Uint8Array): Promise<DracoBuild> {
  return isPointCloud(stream) ? (await importFeature(import('../../codecs/draco-clouds.js'))).wholeBuild : meshBuild;
}

function readPrimitive(asset: Asset, mesh: DracoMesh, primitive: PrimitiveJson, draco: DracoJson, path: string): void {
  if (mesh.hasFaces && (primitive.mode !== POINTS || primitive.indices != null))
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
    fill(asset, index, array, path);
  }
  // Counts may have changed, and with them the attribute that is shortest.
  const rows = asset.tables.accessors;
  const indices = rows[primitive.indices ?? -1];
  for (const index of indices ? Object.values(primitive.attributes) : []) {
    if (indices.indexed < 0 || rows[index].count < rows[indices.indexed].count) indices.indexed = index;
  }
}

/** Fills the base of each accessor that a stream holds. The primitive's other accessors are unchanged. */
export const run: Pass = async (asset) => {
  if (asset.tables.features & Feature.brokenMeshes) return;
  const declared = asset.tables.accessors.length;
  const done = new Map<string, PrimitiveJson>();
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
      const twin = done.get(work);
      if (twin?.indices !== undefined) primitive.indices = twin.indices;
      if (twin) continue;
      done.set(work, primitive);
      const path = `/meshes/${m}/primitives/${p}/extensions/${DRACO}`;
      const elements = filled.reduce((sum, index) => sum + (asset.tables.accessors[index]?.count ?? 0), 0);
      try {
        const stream = asset.view(draco.bufferView);
        checkMode(asset, primitive, stream, path);
        await withDracoMesh(await buildFor(stream), stream, elements, path, (mesh) =>
          readPrimitive(asset, mesh, primitive, draco, path),
        );
      } catch (thrown) {
        asset.fail(thrown);
        for (const index of filled) if (asset.tables.accessors[index]) asset.tables.accessors[index].valid = 0;
      }
      asset.context.signal?.throwIfAborted();
    }
  }
  if (asset.tables.accessors.length > declared) writeIndicesToText(asset, declared);
};
