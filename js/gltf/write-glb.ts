import { asBytes } from '../runtime/channel.js';
import { importFeature } from '../runtime/compile.js';
import { BOOLEAN, checkFields, type Schema, warnOfIgnored } from '../runtime/schema.js';
import type { Asset, Overrides } from './asset.js';
import { ARRAY_TYPES } from './components.js';
import { parseExactJson } from './exact-json.js';
import { DRACO, MESHOPT } from './extensions.js';
import { numberViews, PackedView, packGlb } from './glb-packer.js';
import { indexTypeFor, isVertex, planRewrites, type Rewrite, strideOf } from './glb-plan.js';
import { imageOf } from './images.js';
import type { AccessorJson, GltfJson, PropertyJson } from './json-types.js';
import { spread } from './kernels.js';
import { agrees, storedRange } from './stored-range.js';
import { type AccessorRow, Usage } from './tables.js';
import type { GlbOptions } from './types.js';

const RESOLVED = [...MESHOPT, DRACO];
const ARRAY_BUFFER = 34962;
const ELEMENT_ARRAY_BUFFER = 34963;

function dropResolved(holder: PropertyJson): void {
  for (const name of RESOLVED) delete holder.extensions?.[name];
  if (Object.keys(holder.extensions ?? {}).length === 0) delete holder.extensions;
}

/** Finds the views that extensions and extras refer to. It loops, because JSON may be deeper than the stack. */
function foreignViews(json: GltfJson): Set<unknown> {
  const found = new Set<unknown>();
  const pending: [value: object, isForeign: boolean][] = [[json, false]];
  for (const [object, isForeign] of pending) {
    for (const [key, value] of Object.entries(object)) {
      if (isForeign && /bufferView$/i.test(key)) found.add(value);
      if (typeof value === 'object' && value) pending.push([value, isForeign || /^(extensions|extras)$/.test(key)]);
    }
  }
  return found;
}

class GlbWriter {
  readonly #asset: Asset;
  readonly #rows: AccessorRow[];
  readonly #json: GltfJson;
  /** Rewritten accessors share a view with others of the same use and stride. */
  readonly #groups = new Map<string, PackedView>();
  readonly #kept = new Map<number, PackedView>();
  readonly #homes = new Map<number, PackedView>();

  constructor(asset: Asset) {
    this.#asset = asset;
    this.#rows = asset.tables.accessors;
    this.#json = parseExactJson(asset.container.text);
  }

  #keep(index: number): PackedView {
    let view = this.#kept.get(index);
    if (!view) {
      view = new PackedView(this.#json.bufferViews?.[index]);
      view.add(this.#asset.view(index));
      this.#kept.set(index, view);
    }
    return view;
  }

  #place(user: { bufferView?: number; byteOffset?: number }, bytes: Uint8Array, group: string, json = {}): PackedView {
    const view = this.#groups.get(group) ?? new PackedView(json);
    this.#groups.set(group, view);
    // A vertex that starts on a multiple of the stride suits engines that slice a view by whole vertices.
    const offset = view.add(bytes, view.json.byteStride);
    if (offset > 0) user.byteOffset = offset;
    else delete user.byteOffset;
    view.users.push(user);
    return view;
  }

  #writeDense(index: number, json: AccessorJson): PackedView {
    const row = this.#rows[index];
    const byteStride = strideOf(this.#asset, row);
    const bytes = spread(this.#asset.dense(index), row, byteStride);
    if (isVertex(this.#asset, row))
      return this.#place(json, bytes, `${byteStride}`, { byteStride, target: ARRAY_BUFFER });
    const target = row.usage & Usage.indices ? { target: ELEMENT_ARRAY_BUFFER } : {};
    return this.#place(json, bytes, `use ${row.usage}`, target);
  }

  #writeSparse(row: AccessorRow, json: AccessorJson, { indices, values }: Overrides, old: AccessorJson['sparse']) {
    if (indices.length === 0) return;
    const componentType = indexTypeFor(indices[indices.length - 1]);
    const narrow = new ARRAY_TYPES[componentType](indices.length);
    narrow.set(indices);
    json.sparse = {
      ...old,
      count: indices.length,
      indices: { ...old?.indices, bufferView: 0, componentType },
      values: { ...old?.values, bufferView: 0 },
    };
    this.#place(json.sparse.indices, asBytes(narrow), 'sparse');
    this.#place(json.sparse.values, spread(values, row), 'sparse');
  }

  /** A codec's error moves values past the file's bounds. A validator would notice once the data is uncompressed. */
  #refreshBounds(index: number, json: AccessorJson): void {
    if (!json.min && !json.max) return;
    const range = storedRange(this.#asset, index);
    for (const name of ['min', 'max'] as const) {
      const declared = json[name];
      if (declared && range[name].every(Number.isFinite) && !agrees(declared, range[name])) json[name] = range[name];
    }
  }

  writeAccessors(rewrites: ReadonlyMap<number, Rewrite>): void {
    const accessors = this.#json.accessors ?? [];
    accessors.forEach((json, index) => {
      const row = this.#rows[index];
      const rewrite = rewrites.get(index);
      const { sparse } = json;
      delete json.sparse;
      if (rewrite || this.#asset.tables.views[row.view].compressed) this.#refreshBounds(index, json);
      if (!rewrite) {
        this.#homes.set(index, this.#keep(row.view));
        this.#keep(row.view).users.push(json);
        return;
      }
      Object.assign(json, { count: row.count, componentType: row.componentType });
      delete json.bufferView;
      delete json.byteOffset;
      if (rewrite.overrides) this.#writeSparse(row, json, rewrite.overrides, sparse);
      else this.#homes.set(index, this.#writeDense(index, json));
    });
    for (const [index, { twin }] of rewrites) {
      if (twin === undefined) continue;
      this.#homes.get(twin)?.users.push(accessors[index]);
      accessors[index].byteOffset = accessors[twin].byteOffset ?? 0;
    }
  }

  writeImages(): void {
    this.#json.images?.forEach((json, index) => {
      const { bytes, mimeType } = imageOf(this.#asset, index);
      const { view } = this.#asset.tables.images[index];
      if (bytes) delete json.uri;
      if (bytes === this.#asset.views[view]) {
        this.#keep(view).users.push(json);
      } else if (bytes) {
        json.mimeType = mimeType ?? 'application/octet-stream';
        this.#place(json, bytes, `image ${index}`);
      } else if (json.uri) {
        const path = `/images/${index}/uri`;
        const message = `${path} was not loaded, so the GLB still refers to that file.`;
        this.#asset.context.notify({ code: 'companion-unavailable', path, message });
      }
    });
  }

  finish(): Uint8Array<ArrayBuffer> {
    const json = this.#json;
    const understood = new Set(this.#kept.keys());
    for (const { view, indexView, valueView } of this.#rows) understood.add(view).add(indexView).add(valueView);
    for (const primitive of json.meshes?.flatMap(({ primitives }) => primitives) ?? []) {
      understood.add((primitive.extensions?.[DRACO] as { bufferView: number } | undefined)?.bufferView ?? -1);
      dropResolved(primitive);
    }
    for (const holder of [...(json.bufferViews ?? []), ...(json.buffers ?? [])]) dropResolved(holder);
    for (const list of ['extensionsUsed', 'extensionsRequired'] as const) {
      json[list] = json[list]?.filter((name) => !RESOLVED.includes(name)) ?? [];
      if (json[list].length === 0) delete json[list];
    }

    // A view that the core does not use belongs to an extension, which refers to it by index, so that must not change.
    const foreign = foreignViews(json);
    const pinned = new Map<number, PackedView>();
    for (const index of this.#asset.tables.views.keys()) {
      if (foreign.has(index) || !understood.has(index)) pinned.set(index, this.#keep(index));
    }
    const kept = [...this.#kept].filter(([index]) => !pinned.has(index)).sort(([a], [b]) => a - b);
    return packGlb(json, numberViews(pinned, [...kept.map(([, view]) => view), ...this.#groups.values()]));
  }
}

export async function writeGlb(asset: Asset, options: GlbOptions): Promise<Uint8Array<ArrayBuffer>> {
  const schema: Schema<GlbOptions> = { sparse: BOOLEAN };
  await warnOfIgnored(checkFields(options, schema), (warning) => asset.context.notify(warning));
  const kernels = options.sparse ? await importFeature(import('./sparse-kernels.js')) : undefined;
  await kernels?.scratch.open();
  const writer = new GlbWriter(asset);
  writer.writeAccessors(planRewrites(asset, kernels?.sparsify));
  writer.writeImages();
  return writer.finish();
}
