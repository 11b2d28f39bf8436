import factory from '@jsquash/webp/codec/enc/webp_enc_simd.js';
import wasm from '@jsquash/webp/codec/enc/webp_enc_simd.wasm';
import { defaultOptions } from '@jsquash/webp/meta.js';
import { compile, startEmscripten } from '../runtime/compile.js';
import { AssetError } from '../runtime/errors.js';

interface Codec {
  encode(pixels: Uint8Array, width: number, height: number, options: object): Uint8Array<ArrayBuffer> | null;
}

/** Without `exact`, RGB is discarded where A is 0. In lossless mode, `method` and `quality` only set the effort. */
const OPTIONS = { ...defaultOptions, lossless: 1, exact: 1, method: 1, quality: 25 };

/** A poster is fetched before anything else, so it is lossy. */
export const POSTER_SETTINGS = { lossless: 0, exact: 0, method: 4, quality: 85 };

/** RGBA as lossless WebP, unless libwebp's `settings` say otherwise. Each image gets an instance of its own, since a heap never shrinks. */
export async function encode(
  pixels: Uint8Array,
  width: number,
  height: number,
  settings: object = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const module = await compile(wasm);
  // With its heap full, the codec fails to start, aborts or gives null, by where that happens.
  const bytes = await startEmscripten(factory as unknown as (options: object) => Promise<Codec>, module)
    .then((codec) => codec.encode(pixels, width, height, { ...OPTIONS, ...settings }))
    .catch(() => null);
  if (bytes) return bytes;
  throw new AssetError('out-of-memory', '', `There is no memory to compress an image of ${width} × ${height} pixels.`);
}
