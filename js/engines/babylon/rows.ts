// Gaussians in the form that `GaussianSplattingMesh.updateDataAsync` takes.
import { allocate } from '../../runtime/errors.js';
import { shValues } from '../../splat/planes.js';
import type { Gaussians } from '../../splat/types.js';

/** Position and scale as floats; then r, g, b, α and the quaternion's w, x, y, z as bytes. */
export const ROW_BYTES = 32;
/** The SH values of a splat are dealt out to RGBA32U textures, this many to each. */
const TEXEL_BYTES = 16;
/** Babylon reads a byte `v` of a quaternion or of SH as `v / 127.5 - 1`. */
const HALF = 127.5;

const toSrgb = (c: number): number => (c <= 0.0031308 ? 12.92 * c : 1.055 * c ** (1 / 2.4) - 0.055);

/** Babylon draws colours as sRGB. SH becomes the change that it makes there, to first order. */
function encodeColors({ count, colors, sh, shDegree }: Gaussians): void {
  const values = shValues(shDegree);
  for (let i = 0; i < 3 * count; i++) {
    const linear = colors[i];
    colors[i] = toSrgb(linear);
    if (!sh) continue;
    const slope = (toSrgb(linear + 0.05) - toSrgb(linear - 0.05)) / 0.1;
    const first = Math.floor(i / 3) * values;
    for (let k = i % 3; k < values; k += 3) sh[first + k] *= slope;
  }
}

/** A scene's rows and SH textures, filled block by block. Bytes are stored through arrays that round and clamp. */
export class Rows {
  readonly bytes: Uint8ClampedArray<ArrayBuffer>;
  readonly shTextures: Uint8ClampedArray<ArrayBuffer>[];
  readonly #floats: Float32Array;
  #count = 0;

  /** `texels` is the size of Babylon's textures, which it fills straight from the SH arrays. */
  constructor(count: number, shDegree: number, texels: number) {
    const bytes = (length: number) => allocate<Uint8ClampedArray<ArrayBuffer>>(Uint8ClampedArray, length);
    this.bytes = bytes(count * ROW_BYTES);
    this.#floats = new Float32Array(this.bytes.buffer);
    const textures = Math.ceil(shValues(shDegree) / TEXEL_BYTES);
    this.shTextures = Array.from({ length: textures }, () => bytes(texels * TEXEL_BYTES));
  }

  /** It may change the block. */
  append(block: Gaussians): void {
    if (block.colorSpace === 'linear') encodeColors(block);
    this.#appendRows(block);
    if (block.sh) this.#appendSh(block.sh, block.count, shValues(block.shDegree));
    this.#count += block.count;
  }

  #appendRows({ count, positions, scales, colors, opacities, rotations }: Gaussians): void {
    const { bytes } = this;
    const floats = this.#floats;
    for (let i = 0, at = this.#count * ROW_BYTES; i < count; i++, at += ROW_BYTES) {
      const q = 4 * i;
      // Babylon normalises a quaternion, so its largest component can take the whole range, for finer steps.
      const stretch =
        HALF /
        Math.max(
          Math.abs(rotations[q]),
          Math.abs(rotations[q + 1]),
          Math.abs(rotations[q + 2]),
          Math.abs(rotations[q + 3]),
        );
      for (let axis = 0; axis < 3; axis++) {
        floats[at / 4 + axis] = positions[3 * i + axis];
        floats[at / 4 + 3 + axis] = scales[3 * i + axis];
        bytes[at + 24 + axis] = 255 * colors[3 * i + axis];
        bytes[at + 29 + axis] = HALF + stretch * rotations[q + axis];
      }
      bytes[at + 27] = 255 * opacities[i];
      bytes[at + 28] = HALF + stretch * rotations[q + 3];
    }
  }

  #appendSh(sh: Float32Array, count: number, values: number): void {
    for (const [index, texture] of this.shTextures.entries()) {
      const first = index * TEXEL_BYTES;
      const used = Math.min(TEXEL_BYTES, values - first);
      for (let i = 0, at = this.#count * TEXEL_BYTES; i < count; i++, at += TEXEL_BYTES) {
        const from = i * values + first;
        for (let k = 0; k < used; k++) texture[at + k] = HALF + HALF * sh[from + k];
      }
    }
  }
}
