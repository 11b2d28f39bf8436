// libwebp, to write test images and to check our decoder against.
import { readFileSync } from 'node:fs';
import decode, { init as initDecoder } from '@jsquash/webp/decode.js';
import encode, { init as initEncoder } from '@jsquash/webp/encode.js';

const compile = (file) =>
  WebAssembly.compile(readFileSync(new URL(import.meta.resolve(`@jsquash/webp/codec/${file}`))));
await initDecoder(await compile('dec/webp_dec.wasm'));
await initEncoder(await compile('enc/webp_enc_simd.wasm'));

export const decodeByLibwebp = async (bytes) => new Uint8Array((await decode(bytes)).data.buffer);

/** `pixel(i, x, y)` gives r, g, b and a. */
export async function encodeWebp(width, height, pixel, options) {
  const data = new Uint8ClampedArray(4 * width * height);
  for (let i = 0; i < width * height; i++) data.set(pixel(i, i % width, Math.floor(i / width)), 4 * i);
  return new Uint8Array(await encode({ data, width, height }, { lossless: 1, exact: 1, method: 1, ...options }));
}
