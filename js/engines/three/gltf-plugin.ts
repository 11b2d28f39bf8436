import type { GLTFLoaderPlugin, GLTFParser } from 'three/examples/jsm/loaders/GLTFLoader.js';
import type { AccessorJson, BufferViewJson, GltfJson } from '../../gltf/json-types.js';
import type { Gltf } from '../../gltf/types.js';
import { loadTables, type TableOptions } from './base/gltf-tables.js';

const COMPONENT_BYTES = { 5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4 };
const COMPONENTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

const isCompressed = (view: BufferViewJson | undefined): boolean =>
  Object.keys(view?.extensions ?? {}).some((name) => name.endsWith('_meshopt_compression'));

/** Whether `GLTFParser.loadAccessor` gets a dense accessor right. A malformed one fails some comparison here. */
function threeReads({ type, componentType, count, byteOffset = 0 }: AccessorJson, view: BufferViewJson | undefined) {
  const componentBytes = COMPONENT_BYTES[componentType];
  const elementBytes = componentBytes * COMPONENTS[type];
  // three ignores the padding that starts each column of a matrix on four bytes.
  const padded = /^MAT/.test(type) && (elementBytes / Number(type[3])) % 4 !== 0;
  if (!view || padded) return false;
  const stride = view.byteStride || elementBytes;
  // three reads interleaved data as whole strides, counted from the start of the view.
  const within = stride === elementBytes ? 0 : byteOffset % stride;
  const aligned = byteOffset % componentBytes === 0 && stride % componentBytes === 0;
  return aligned && within + elementBytes <= stride && byteOffset - within + count * stride <= view.byteLength;
}

/**
 * Gives `GLTFLoader` splatpack's reading of every sparse accessor, and of the dense ones that it would misread.
 *
 * @example
 * const loader = new GLTFLoader().register((parser) => new GLTFAccessorPlugin(parser));
 */
export class GLTFAccessorPlugin implements GLTFLoaderPlugin {
  readonly name = 'splatpack_accessors';
  readonly #parser: GLTFParser;
  readonly #options: TableOptions;
  /** The accessor behind each buffer view that was added. */
  readonly #served = new Map<number, number>();
  #gltf: Gltf | null = null;

  constructor(parser: GLTFParser, options: TableOptions = {}) {
    this.#parser = parser;
    this.#options = options;
  }

  /** three has no hook for accessors, so each one that we take is rewritten as the whole of a new, plain buffer view. */
  async beforeRoot(): Promise<void> {
    const parser = this.#parser;
    const json: GltfJson = parser.json;
    const bufferViews = [...(json.bufferViews ?? [])];
    const accessors = json.accessors?.map((accessor, index) => {
      if (!this.#takes(accessor, json)) return accessor;
      const { sparse, byteOffset, ...rest } = accessor;
      const byteLength = rest.count * COMPONENTS[rest.type] * COMPONENT_BYTES[rest.componentType];
      this.#served.set(bufferViews.length, index);
      return { ...rest, bufferView: bufferViews.push({ buffer: -1, byteLength }) - 1 };
    });
    if (this.#served.size === 0) return;
    this.#gltf = await loadTables(
      parser,
      json,
      { accessors: json.accessors, bufferViews: json.bufferViews },
      this.#options,
    );
    // A copy, because `GLTFLoader.parse` may have been given the caller's own object.
    parser.json = { ...json, accessors, bufferViews };
  }

  #takes(accessor: AccessorJson, { bufferViews }: GltfJson): boolean {
    if (accessor.sparse) return true;
    // An accessor without a view is all zeros, or is filled by Draco.
    if (accessor.bufferView === undefined) return false;
    const view = bufferViews?.[accessor.bufferView];
    return !threeReads(accessor, view) || (isCompressed(view) && !this.#parser.options.meshoptDecoder);
  }

  loadBufferView(index: number): Promise<ArrayBuffer> | null {
    const accessor = this.#served.get(index);
    if (accessor === undefined || !this.#gltf) return null;
    const { array } = this.#gltf.accessor(accessor);
    const whole = array.byteLength === array.buffer.byteLength ? array : array.slice();
    return Promise.resolve(whole.buffer as ArrayBuffer);
  }
}
