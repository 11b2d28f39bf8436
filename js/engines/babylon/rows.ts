// Gaussians in the form that `GaussianSplattingMesh.updateDataAsync` takes: see src/engines/babylon_rows.hpp.
import type { LoadContext } from '../../runtime/context.js';
import { allocate } from '../../runtime/errors.js';
import { check, type WasmModule, withWasm } from '../../runtime/wasm.js';
import type { Decoder } from '../../splat/decoder.js';
import { PLANE_INDICES, shValues } from '../../splat/planes.js';
import type { MainModule } from '../../wasm/babylon_rows.js';

export const rowsModule: WasmModule<MainModule> = {
  file: 'babylon_rows.wasm',
  url: () => new URL('../../wasm/babylon_rows.wasm', import.meta.url),
  glue: () => import('../../wasm/babylon_rows.js'),
};

export interface Rows {
  bytes: Uint8Array<ArrayBuffer>;
  shTextures: Uint8Array<ArrayBuffer>[];
}

const allocateBytes = (length: number) => allocate<Uint8Array<ArrayBuffer>>(Uint8Array, length);

/** Reads a decoder of floats to its end. `texels` is the size of Babylon's textures, which it fills straight from ours. */
export function decodeRows(decoder: Decoder, texels: number, context: LoadContext): Promise<Rows> {
  const { count, shDegree, colorSpace } = decoder.header;
  return withWasm(rowsModule, async (job) => {
    const { batchSplats, rowBytes, texelBytes } = job.api;
    context.limit('outputBytes', count * (rowBytes + shValues(shDegree)), 'The size of the result in bytes');
    const converter = job.own(new job.api.BabylonRows());
    check(converter.open(shDegree, colorSpace === 'linear'));
    const bytes = allocateBytes(count * rowBytes);
    const shTextures = Array.from({ length: converter.textureCount() }, () => allocateBytes(texels * texelBytes));
    let first = 0;
    for await (const planes of decoder.parts(batchSplats, { reuse: true })) {
      const splats = Math.min(batchSplats, count - first);
      for (const i of PLANE_INDICES) job.write(converter.planeAddress(i), new Uint8Array(planes[i]));
      converter.convert(splats);
      job.read(converter.rowsAddress(), bytes, first * rowBytes, splats * rowBytes);
      for (const [i, texture] of shTextures.entries()) {
        job.read(converter.texelsAddress(i), texture, first * texelBytes, splats * texelBytes);
      }
      first += splats;
    }
    return { bytes, shTextures };
  });
}
