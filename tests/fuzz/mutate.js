// Damages an asset at random. It opens gzip, ZIP, GLB and JSON to change what is inside, and closes them correctly:
// otherwise nearly every change would end at a checksum or a syntax error.
import { gunzipSync, gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { packGlb } from '../node/gltf/builder.js';
import { join8, jsonBytes, parseJson, viewOf, words } from '../support/bytes.js';
import { splitGlb } from '../support/specimens.js';

const EDGES = [0, 1, 2, 3, 4, 5, 8, 255, 256, 65535, 65536, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const NUMBERS = [...EDGES, -1, 0.5, 5121, 5126, 2 ** 32, 2 ** 53, 1e39, 1e300];
const TEXTS = ['', '0', '..', '__proto__', 'meta.json', 'coarse.sog', 'data:,', 'MAT3', 'SCALAR', '\0\n\ud800'];
const SHAPES = [null, undefined, true, [], [0], [null], [[]], {}, { length: 1e9 }, { toString: 0 }];
/** Keys that readers know and the specimens lack. */
const KEYS = 'encoding environment comments extras bands count children lods matrix byteStride uri sparse'.split(' ');

const startsWith = (bytes, text) => Buffer.from(bytes.subarray(0, text.length)).toString('latin1') === text;

export class Mutator {
  constructor(random) {
    this.random = random;
  }

  below(limit) {
    return Math.floor(this.random() * limit);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** Headers lie at the start, ZIP's directory at the end, and a .ksplat's sections from byte 4096 on. */
  #place({ length }) {
    const places = [this.below(48), this.below(160), length - 1 - this.below(600), 4096 + this.below(48)];
    const at = this.pick([...places, -1, -1]);
    return at >= 0 && at < length ? at : this.below(length);
  }

  #bytes(bytes) {
    const at = this.#place(bytes);
    const splice = (removed, added) => join8(bytes.subarray(0, at), added, bytes.subarray(at + removed));
    const word = at + 4 <= bytes.length ? viewOf(bytes).getUint32(at, true) : 0;
    return this.pick([
      () => splice(1, [this.below(256)]),
      () => splice(1, [bytes[at] ^ (1 << this.below(8))]),
      () => splice(4, words(this.pick(EDGES))),
      () => splice(4, words(word + this.below(33) - 16)),
      () => splice(1 + this.below(16), []),
      () => splice(0, bytes.subarray(this.#place(bytes)).subarray(0, this.below(64))),
      () => bytes.subarray(0, at),
    ])();
  }

  #json(json) {
    // Each step is as likely to enter a short list as a codebook of 256 numbers.
    const somewhere = () => {
      for (let holder = json; ; ) {
        const key = this.pick(Object.keys(holder)) ?? 0;
        if (typeof holder[key] !== 'object' || !holder[key] || this.random() < 0.2) return [holder, key];
        holder = holder[key];
      }
    };
    const [[holder, key], [otherHolder, otherKey]] = [somewhere(), somewhere()];
    const values = [NUMBERS, TEXTS, SHAPES, [otherHolder[otherKey]], [Number.isFinite(holder[key]) && holder[key] + 1]];
    holder[this.random() < 0.1 ? this.pick(KEYS) : key] = structuredClone(this.pick(this.pick(values)));
    return this.random() < 0.3 ? this.#json(json) : json;
  }

  #inside(bytes) {
    if (startsWith(bytes, '\x1f\x8b')) return gzipSync(this.file(gunzipSync(bytes)));
    if (startsWith(bytes, '{')) return jsonBytes(this.#json(parseJson(bytes)));
    if (startsWith(bytes, 'PK')) return zipSync(this.files(unzipSync(bytes)), { level: this.below(2), mtime: 1e12 });
    if (!startsWith(bytes, 'glTF')) return this.#bytes(bytes);
    const { json, bin } = splitGlb(bytes);
    return this.random() < 0.7 ? packGlb(this.#json(json), bin) : packGlb(json, this.#bytes(bin));
  }

  /** Changes a file that is still sound. */
  file(bytes) {
    return this.random() < 0.35 ? this.#bytes(bytes) : this.#inside(bytes);
  }

  /** Changes one of several files, more often the JSON than not. */
  files(files) {
    const names = Object.keys(files);
    const name = this.pick([
      ...names,
      ...names.filter((name) => name.endsWith('.json')).flatMap((json) => names.map(() => json)),
    ]);
    return { ...files, [name]: this.file(files[name]) };
  }

  /** A copy of a specimen with one or more changes. */
  asset(specimen) {
    let { file, companions } = specimen;
    if (companions && this.random() < 0.4) companions = this.files(companions);
    else file = this.file(file);
    while (this.random() < 0.25) file = this.#bytes(file);
    return { ...specimen, file, companions };
  }
}
