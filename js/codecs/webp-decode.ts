import factory from '@jsquash/webp/codec/dec/webp_dec.js';
import wasm from '@jsquash/webp/codec/dec/webp_dec.wasm';
import { compile } from '../runtime/compile.js';

interface Codec {
  decode(bytes: Uint8Array): ImageData | null;
}

/** RGBA, exactly as stored; `undefined` unless the image decodes to `size` bytes. */
export async function decode(bytes: Uint8Array, size: number): Promise<Uint8Array | undefined> {
  const module = await compile(wasm);
  const codec = await new Promise<Codec>((resolve, reject) => {
    const instantiateWasm = (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void): void => {
      WebAssembly.instantiate(module, imports).then(receive).catch(reject);
    };
    (factory as unknown as (options: object) => Promise<Codec>)({ instantiateWasm }).then(resolve, reject);
  });
  const pixels = codec.decode(bytes)?.data;
  return pixels?.length === size ? new Uint8Array(pixels.buffer) : undefined;
}
