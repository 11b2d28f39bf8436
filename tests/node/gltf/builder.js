// Writes glTF files for tests, straight from the specification and with none of the library's code.
import { fileURLToPath } from 'node:url';

export const ARRAYS = {
  5120: Int8Array,
  5121: Uint8Array,
  5122: Int16Array,
  5123: Uint16Array,
  5125: Uint32Array,
  5126: Float32Array,
};
export const COMPONENTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

export const edgeCase = (name) => fileURLToPath(new URL(`../../fixtures/gltf/edge-cases/${name}`, import.meta.url));
export const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const componentTypeOf = (array) => Number(Object.keys(ARRAYS).find((type) => array instanceof ARRAYS[type]));

export function packGlb(json, bin = Buffer.alloc(0)) {
  const chunk = (bytes, type, filler) => {
    const padded = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);
    return [bytesOf(Uint32Array.of(padded.length)), Buffer.from(type), padded];
  };
  const text = Buffer.from(typeof json === 'string' ? json : JSON.stringify(json));
  const body = Buffer.concat([...chunk(text, 'JSON', ' '), ...(bin.length > 0 ? chunk(bin, 'BIN\0', 0) : [])]);
  return new Uint8Array(Buffer.concat([Buffer.from('glTF'), bytesOf(Uint32Array.of(2, 12 + body.length)), body]));
}

export class Builder {
  json = { asset: { version: '2.0' }, bufferViews: [], accessors: [] };
  #chunks = [];
  #length = 0;

  view(array, extra = {}) {
    const view = { buffer: 0, byteOffset: this.#length, byteLength: array.byteLength, ...extra };
    const padding = Buffer.alloc(-array.byteLength & 3);
    this.#chunks.push(bytesOf(array), padding);
    this.#length += array.byteLength + padding.length;
    return this.json.bufferViews.push(view) - 1;
  }

  #add(type, array, { bounds, ...json }) {
    const size = COMPONENTS[type];
    const extreme = (pick) =>
      Array.from({ length: size }, (_, c) => array.filter((_, i) => i % size === c).reduce((a, b) => pick(a, b)));
    const range = bounds && { min: extreme(Math.min), max: extreme(Math.max) };
    const accessor = { type, componentType: componentTypeOf(array), count: array.length / size, ...range, ...json };
    return this.json.accessors.push(accessor) - 1;
  }

  /** `bounds: true` in `extra` adds min and max. */
  dense(type, array, extra = {}) {
    return this.#add(type, array, { bufferView: this.view(array), ...extra });
  }

  /** The `sparse` object of an accessor. */
  overrides(indices, values) {
    return {
      count: indices.length,
      indices: { bufferView: this.view(indices), componentType: componentTypeOf(indices) },
      values: { bufferView: this.view(values) },
    };
  }

  /** Stores `array` as the elements in which it differs from `base`, or from zeros. */
  sparse(type, array, { base, ...extra } = {}) {
    const size = COMPONENTS[type];
    const changed = [];
    for (let i = 0; i < array.length; i++) {
      const element = Math.floor(i / size);
      if (array[i] !== (base?.[i] ?? 0) && changed.at(-1) !== element) changed.push(element);
    }
    const indices = (array.length / size > 65536 ? Uint32Array : Uint16Array).from(changed);
    const values = new array.constructor(changed.length * size);
    for (let i = 0; i < values.length; i++) values[i] = array[changed[Math.floor(i / size)] * size + (i % size)];
    const sparse = this.overrides(indices, values);
    return this.#add(type, array, { ...(base && { bufferView: this.view(base) }), sparse, ...extra });
  }

  /** A scene of one node with one primitive. */
  show(primitive, node = {}) {
    const scenes = [{ nodes: [0] }];
    Object.assign(this.json, {
      meshes: [{ primitives: [primitive] }],
      nodes: [{ mesh: 0, ...node }],
      scenes,
      scene: 0,
    });
    return this;
  }

  get bin() {
    return Buffer.concat(this.#chunks);
  }

  glb() {
    return packGlb({ ...this.json, buffers: [{ byteLength: this.#length }] }, this.bin);
  }

  /** The text of a .gltf, whose buffer is embedded unless it is given a `uri`. */
  text(uri = `data:application/octet-stream;base64,${this.bin.toString('base64')}`) {
    return JSON.stringify({ ...this.json, buffers: [{ byteLength: this.#length, uri }] });
  }
}

/** A GLB with a POSITION and a NORMAL delta for each target, each of which moves `density` of the vertices. */
export function faceRig({ vertices, targets, density, random }) {
  const file = new Builder();
  const POSITION = file.dense('VEC3', Float32Array.from({ length: 3 * vertices }, random), { bounds: true });
  const deltas = (bounds) => {
    const array = new Float32Array(3 * vertices);
    let max = 0;
    for (let v = 0; v < vertices; v++) {
      if (random() < density) max = Math.max(max, array.fill(random(), 3 * v, 3 * v + 3)[3 * v]);
    }
    return file.sparse('VEC3', array, bounds ? { min: [0, 0, 0], max: [max, max, max] } : {});
  };
  const list = Array.from({ length: targets }, () => ({ POSITION: deltas(true), NORMAL: deltas(false) }));
  return file.show({ mode: 0, attributes: { POSITION }, targets: list }).glb();
}
