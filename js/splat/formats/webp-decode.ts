import { compile } from '../../runtime/compile.js';
import { allocate } from '../../runtime/errors.js';
import { check, startJob, type WasmModule } from '../../runtime/wasm.js';
import type { MainModule } from '../../wasm/webp_reader.js';

const webpModule: WasmModule<MainModule> = {
  file: 'webp_reader.wasm',
  url: () => new URL('../../wasm/webp_reader.wasm', import.meta.url),
  glue: () => import('../../wasm/webp_reader.js'),
};

export function prepare(): Promise<unknown> {
  return Promise.all([compile(webpModule), webpModule.glue()]);
}

/** The `size` bytes of RGBA that a VP8L chunk holds, exactly as they were stored. */
export async function decode(chunk: Uint8Array, size: number): Promise<Uint8Array> {
  // Not withWasm, which ends a job a turn later: a file's images would then all be in the heap at once.
  const job = await startJob(webpModule);
  let left = chunk;
  const fill = (address: number, room: number): number => {
    const bytes = left.subarray(0, room);
    left = left.subarray(bytes.length);
    job.write(address, bytes);
    return bytes.length;
  };
  try {
    const image = job.own(new job.api.WebpImage());
    check(image.open(fill, size / 4));
    const pixels = allocate(Uint8Array, size);
    for (let at = 0; at < size; at += image.rowsBytes()) {
      check(image.nextRows());
      job.read(image.rowsAddress(), pixels, at, image.rowsBytes());
    }
    return pixels;
  } catch (thrown) {
    throw job.explain(thrown);
  } finally {
    job.end();
  }
}
