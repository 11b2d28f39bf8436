import { AssetError, type Problem } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { nameOf } from '../accessors.js';
import type { Asset } from '../asset.js';
import { checkValues } from '../check-values.js';
import type { ComponentType, ElementType } from '../json-types.js';
import type { GltfBounds, GltfOptions } from '../types.js';
import { createGltf } from './load.js';
import { openAsset } from './open.js';

const LISTS = ['scenes', 'nodes', 'meshes', 'accessors', 'materials', 'images', 'skins', 'animations'] as const;

export interface SparseSummary {
  accessor: number;
  type: ElementType;
  componentType: ComponentType;
  /** The total number of elements, and how many of them are replaced. */
  count: number;
  sparseCount: number;
  /** False where the other elements are zeros. */
  hasBase: boolean;
}

export interface GltfInspection {
  type: 'glb' | 'gltf';
  generator: string;
  extensionsUsed: string[];
  /** Vertices and triangles count each mesh once, however many nodes show it. They are 0 in a file with errors. */
  counts: Record<(typeof LISTS)[number] | 'primitives' | 'vertices' | 'triangles' | 'morphTargets', number>;
  /** `null` in a file with errors. */
  bounds: GltfBounds | null;
  sparse: SparseSummary[];
  /** Every problem that would make `loadGltf` reject. */
  errors: Problem[];
}

const listOf = <T>(value: T[] | undefined): T[] => (Array.isArray(value) ? value : []);

function summarizeSparse({ tables, json }: Asset): SparseSummary[] {
  return tables.accessors.flatMap(({ sparseCount, componentType, count, view }, accessor) => {
    const type = nameOf(json.accessors?.[accessor]?.type) as ElementType;
    return sparseCount > 0 ? { accessor, type, componentType, count, sparseCount, hasBase: view >= 0 } : [];
  });
}

function measureGeometry(asset: Asset, { counts }: GltfInspection): GltfBounds | null {
  const gltf = createGltf(asset);
  for (const { primitives, weights } of gltf.meshes) {
    counts.morphTargets += weights.length;
    for (const { json, mode, vertexCount } of primitives) {
      const corners = asset.tables.accessors[json.indices ?? -1]?.count ?? vertexCount;
      counts.vertices += vertexCount;
      if (mode >= 4) counts.triangles += mode === 4 ? Math.floor(corners / 3) : Math.max(0, corners - 2);
    }
  }
  return gltf.bounds;
}

/**
 * Describes a file that is open already, going on past each error that spoils only part of it. Warnings go to the
 * input's `onWarning`, so open it without `strict`. Rejects only if not even the JSON can be read.
 */
export async function inspectGltf(input: Input, options: GltfOptions = {}): Promise<GltfInspection> {
  const errors: Problem[] = [];
  const asset = await openAsset(input, options, (error) => errors.push(error));
  await checkValues(asset);
  const { json } = asset;
  const inspection: GltfInspection = {
    type: asset.container.type,
    generator: nameOf(json.asset.generator),
    extensionsUsed: listOf(json.extensionsUsed).map(nameOf),
    counts: {
      ...Object.fromEntries(LISTS.map((name) => [name, listOf<unknown>(json[name]).length])),
      primitives: listOf(json.meshes).reduce((sum, mesh) => sum + listOf(mesh?.primitives).length, 0),
      vertices: 0,
      triangles: 0,
      morphTargets: 0,
    } as GltfInspection['counts'],
    bounds: null,
    sparse: summarizeSparse(asset),
    errors,
  };
  try {
    if (errors.length === 0) inspection.bounds = measureGeometry(asset, inspection);
  } catch (thrown) {
    if (!(thrown instanceof AssetError)) throw thrown;
    asset.fail(thrown);
  }
  return inspection;
}
