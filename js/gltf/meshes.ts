import { asBytes } from '../runtime/channel.js';
import { importFeature } from '../runtime/compile.js';
import { AssetError, expectArgument, quote } from '../runtime/errors.js';
import { type Accessors, nameOf } from './accessors.js';
import type { SparseTerm } from './asset.js';
import { boundsOrNull } from './bounds.js';
import { allocateFloats, componentsOf, FLOAT } from './components.js';
import type { PrimitiveJson } from './json-types.js';
import { addWeighted, gather, spread, toFloats } from './kernels.js';
import { lazyList } from './lazy.js';
import type { GltfBounds, GltfMesh, GltfPrimitive } from './types.js';

/** The values of a sparse accessor, as floats; `undefined` for any other accessor. */
type Deltas = (index: number) => Omit<SparseTerm, 'weight'> | undefined;

function createMorph(accessors: Accessors, deltas: Deltas, json: PrimitiveJson, path: string): GltfPrimitive['morph'] {
  const { asset } = accessors;
  const rows = asset.tables.accessors;
  return (weights, name = 'POSITION', out = undefined) => {
    expectArgument(typeof weights?.length === 'number', 'weights must be an array of numbers.');
    expectArgument(Object.hasOwn(json.attributes, name), `The primitive has no attribute ${name}.`);
    const base = accessors.floats(json.attributes[name]);
    const sums = out ?? allocateFloats(base.length);
    const fits = sums instanceof Float32Array && sums.length === base.length && sums.buffer !== base.buffer;
    expectArgument(fits, `out must be a Float32Array of its own, with ${base.length} elements.`);
    const { count, rows: width } = rows[json.attributes[name]];

    const denseTerms: { values: Float32Array; weight: number }[] = [];
    const sparseTerms: SparseTerm[] = [];
    json.targets?.forEach((target, t) => {
      const weight = weights[t];
      if (!weight || !Object.hasOwn(target, name)) return;
      const index = target[name];
      const row = rows[index];
      if (row.count !== count || base.length !== count * width) {
        const message = `Morph target ${t} does not have the shape of its attribute, ${quote(name)}.`;
        throw new AssetError('invalid-property', `${path}/targets/${t}`, message);
      }
      const components = componentsOf(row);
      if (components <= width && asset.isZeroBased(index)) {
        const sparse = deltas(index);
        if (sparse) sparseTerms.push({ ...sparse, weight });
        return;
      }
      // A tangent's sign has no delta, and either a colour or its delta may lack alpha.
      const shared = { componentType: FLOAT, rows: Math.min(components, width), columns: 1 } as const;
      const values = gather(asBytes(accessors.floats(index)), shared, count, 4 * components);
      const { buffer, byteOffset } = spread(values, shared, 4 * width);
      denseTerms.push({ values: new Float32Array(buffer, byteOffset, base.length), weight });
    });
    sums.set(base);
    addWeighted(sums, denseTerms);
    if (sparseTerms.length > 0) asset.sparse?.addWeighted(sums, width, sparseTerms);
    return sums;
  };
}

export function createMeshes(accessors: Accessors): GltfMesh[] {
  const { asset } = accessors;
  const rows = asset.tables.accessors;
  const deltas: Deltas = lazyList('accessor', rows.length, (index) => {
    const overrides = asset.overrides.get(index);
    return overrides && { ...overrides, values: toFloats(overrides.values, rows[index]) };
  });
  // Bounds are measured, because a file's own min and max often ignore sparse values, or the error of a codec.
  const boundsOf = lazyList('accessor', rows.length, (index) => {
    const { min, max } = asset.range(index, rows[index].normalized);
    return min.length === 3 ? boundsOrNull({ min, max } as GltfBounds) : null;
  });

  function createPrimitive(json: PrimitiveJson, path: string): GltfPrimitive {
    const counts = Object.values(json.attributes).map((index) => rows[index].count);
    const primitive: GltfPrimitive = {
      json,
      mode: json.mode ?? 4,
      material: json.material ?? null,
      vertexCount: counts.reduce((a, b) => Math.min(a, b), counts[0] ?? 0),
      attributes: accessors.byName(json.attributes),
      targets: json.targets?.map(accessors.byName) ?? [],
      get indices() {
        return json.indices == null ? null : accessors.get(json.indices);
      },
      get bounds() {
        return json.attributes.POSITION === undefined ? null : boundsOf(json.attributes.POSITION);
      },
      morph: createMorph(accessors, deltas, json, path),
      async packMorphs(options = {}) {
        return (await importFeature(import('./pack-morphs.js'))).packMorphs(asset, primitive, path, options);
      },
    };
    return primitive;
  }

  return (asset.json.meshes ?? []).map(({ name, primitives, weights, extras }, m) => {
    const length = primitives.reduce((max, { targets }) => Math.max(max, targets?.length ?? 0), 0);
    const names = (extras as { targetNames?: unknown[] } | undefined)?.targetNames;
    return {
      name: nameOf(name),
      primitives: primitives.map((json, p) => createPrimitive(json, `/meshes/${m}/primitives/${p}`)),
      weights: Array.from({ length }, (_, t) => weights?.[t] ?? 0),
      targetNames: Array.from({ length }, (_, t) => nameOf(names?.[t])),
    };
  });
}
