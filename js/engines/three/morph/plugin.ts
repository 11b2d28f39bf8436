import type { BufferGeometry, Group, Mesh } from 'three';
import type { GLTFLoaderPlugin, GLTFParser } from 'three/examples/jsm/loaders/GLTFLoader.js';
import type { GltfJson, PrimitiveJson } from '../../../gltf/json-types.js';
import { morphModule } from '../../../gltf/pack-morphs.js';
import type { GltfPrimitive } from '../../../gltf/types.js';
import { compile } from '../../../runtime/compile.js';
import { loadTables, type TableOptions } from '../base/gltf-tables.js';
import type { ThreeRenderer } from '../base/renderer.js';
import { MORPHED, Morphs, morphsOf, SparseMorphGeometry } from './geometry.js';
import { adopt, serve } from './objects.js';

export interface SparseMorphOptions extends TableOptions {
  /**
   * Without this, the renderer is detected at the first draw. WebGPURenderer then shows the mesh unmorphed for a
   * moment.
   */
  renderer?: ThreeRenderer;
}

/** Denser targets are left to three, whose shader skips a target of weight 0 without reading it. */
const MAX_DENSITY = 0.5;
/** The mode that suits any number of vertices without indices. */
const POINTS = 0 as const;

/** Leaves to three the primitives that morph colours, and instanced meshes, which it morphs per instance. */
function candidatesOf({ meshes = [], nodes = [] }: GltfJson): Set<PrimitiveJson> {
  const instanced = new Set(nodes.flatMap(({ mesh, extensions }) => (extensions?.EXT_mesh_gpu_instancing ? mesh : [])));
  const isCandidate = ({ targets }: PrimitiveJson) =>
    targets?.length && targets.every((target) => !('COLOR_0' in target));
  return new Set(meshes.flatMap(({ primitives }, m) => (instanced.has(m) ? [] : primitives.filter(isCandidate))));
}

/** The file's tables with all but the candidates' targets blanked, so that nothing else is fetched or decoded. */
function tablesOf({ accessors = [], bufferViews = [], meshes = [] }: GltfJson, candidates: Set<PrimitiveJson>) {
  const used = new Set([...candidates].flatMap(({ targets = [] }) => targets.flatMap(Object.values)));
  const usedViews = new Set(
    accessors.flatMap(({ bufferView, sparse }, i) =>
      used.has(i) ? [bufferView, sparse?.indices?.bufferView, sparse?.values?.bufferView] : [],
    ),
  );
  // A view must name a buffer. That of a compressed view is in its extension.
  const view = bufferViews.find((_, i) => usedViews.has(i));
  const places = [...Object.values(view?.extensions ?? {}), view] as ({ buffer?: number } | undefined)[];
  const buffer = places.find((place) => place?.buffer !== undefined)?.buffer ?? 0;
  return {
    accessors: accessors.map((accessor, i) => {
      const { bufferView, byteOffset, sparse, ...zeros } = accessor;
      return used.has(i) ? accessor : zeros;
    }),
    bufferViews: view && bufferViews.map((one, i) => (usedViews.has(i) ? one : { buffer, byteLength: 1 })),
    meshes: meshes.map(({ primitives }) => ({
      primitives: primitives.map(({ attributes, targets }) => ({ attributes, targets, mode: POINTS })),
    })),
  };
}

async function morphsFor(primitive: GltfPrimitive): Promise<Morphs | null> {
  const packed = await primitive.packMorphs({ attributes: Object.values(MORPHED), maxDensity: MAX_DENSITY });
  return packed && new Morphs(packed);
}

/**
 * Keeps morph targets sparse, in memory and on the GPU. The meshes are used like any others.
 *
 * @example
 * const loader = new GLTFLoader().register((parser) => new GLTFSparseMorphPlugin(parser));
 */
export class GLTFSparseMorphPlugin implements GLTFLoaderPlugin {
  readonly name = 'splatpack_sparse_morphs';
  readonly #parser: GLTFParser;
  /** The file's JSON before any plugin rewrote it. */
  readonly #json: GltfJson;
  readonly #options: SparseMorphOptions;
  readonly #morphs = new Map<PrimitiveJson, Morphs>();

  constructor(parser: GLTFParser, options: SparseMorphOptions = {}) {
    this.#parser = parser;
    this.#json = parser.json;
    this.#options = options;
  }

  async beforeRoot(): Promise<void> {
    const candidates = candidatesOf(this.#json);
    if (candidates.size === 0) return;
    const { renderer } = this.#options;
    await Promise.all([this.#pack(candidates), renderer && serve(renderer)]);
    const parser = this.#parser;
    const { loadGeometries } = parser;
    parser.loadGeometries = async (primitives) => {
      const given = primitives as unknown as PrimitiveJson[];
      const geometries = await loadGeometries.call(parser, given.map((one) => this.#withoutTargets(one)) as never);
      return geometries.map((geometry, i) => this.#withMorphs(geometry, given[i]));
    };
  }

  async #pack(candidates: Set<PrimitiveJson>): Promise<void> {
    const { renderer, ...options } = this.#options;
    const json = this.#json;
    // The module downloads in parallel with the loader's. A failure is reported when the module is needed.
    compile(morphModule).catch(() => {});
    const { meshes } = await loadTables(this.#parser, json, tablesOf(json, candidates), {
      ...options,
      checkValues: false,
    });
    // The parts of an avatar often have the same vertices, and differ only in their indices.
    const shared = new Map<string, Promise<Morphs | null>>();
    const packing = (json.meshes ?? []).flatMap(({ primitives }, m) =>
      primitives.map(async (primitive, p) => {
        if (!candidates.has(primitive)) return;
        const loaded = meshes[m].primitives[p];
        const key = JSON.stringify([loaded.vertexCount, primitive.targets]);
        if (!shared.has(key)) shared.set(key, morphsFor(loaded));
        const morphs = await shared.get(key);
        if (morphs) this.#morphs.set(primitive, morphs);
      }),
    );
    await Promise.all(packing);
  }

  /** three reads no target of this name, but does tell geometries apart by it. */
  #withoutTargets(primitive: PrimitiveJson): PrimitiveJson {
    const morphs = this.#morphs.get(primitive);
    return morphs ? { ...primitive, targets: [{ _SPARSE: morphs.texture.id }] } : primitive;
  }

  #withMorphs(geometry: BufferGeometry, primitive: PrimitiveJson): BufferGeometry {
    const morphs = this.#morphs.get(primitive);
    return morphs && !morphsOf(geometry) ? SparseMorphGeometry.from(geometry, morphs) : geometry;
  }

  loadMesh(index: number): Promise<Group | Mesh> | null {
    if (!this.#json.meshes?.[index].primitives.some((primitive) => this.#morphs.has(primitive))) return null;
    return this.#parser.loadMesh(index).then((loaded) => {
      loaded.traverse((object) => adopt(object as never));
      return loaded;
    });
  }
}
