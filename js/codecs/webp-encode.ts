import factory from '@jsquash/webp/codec/enc/webp_enc_simd.js';
import wasm from '@jsquash/webp/codec/enc/webp_enc_simd.wasm';
import { defaultOptions } from '@jsquash/webp/meta.js';
import { compile, startEmscripten } from '../runtime/compile.js';
import { AssetError } from '../runtime/errors.js';

interface WebpEncoder {
  encode(pixels: Uint8Array, width: number, height: number, options: object): Uint8Array<ArrayBuffer> | null;
}

/** Without `exact`, RGB is discarded where A is 0. In lossless mode, `method` and `quality` only set the effort. */
const LOSSLESS = { ...defaultOptions, lossless: 1, exact: 1, method: 1, quality: 25 };
const LOSSY = { ...defaultOptions, lossless: 0, exact: 0, method: 4, quality: 85 };

/** Encodes rows of RGBA as WebP. Each image gets its own instance, since a heap never shrinks. */
export async function encode(pixels: Uint8Array, width: number, isLossless: boolean): Promise<Uint8Array<ArrayBuffer>> {
  const height = pixels.length / 4 / width;
  const module = await compile(wasm);
  // When its heap is full, the codec fails to start, aborts or returns null, depending on where that happens.
  const bytes = await startEmscripten(factory as unknown as (options: object) => Promise<WebpEncoder>, module)
    .then((codec) => codec.encode(pixels, width, height, isLossless ? LOSSLESS : LOSSY))
    .catch(() => null);
  if (bytes) return bytes;
  throw new AssetError('out-of-memory', '', `There is no memory to compress an image of ${width} × ${height} pixels.`);
}
