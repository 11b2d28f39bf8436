import { MeshoptDecoder } from 'meshoptimizer/decoder';
import { AssetError, describe } from '../runtime/errors.js';

/**
 * The limit for a stream and its result together. The decoder keeps one heap for ever, and an address past 2³¹ breaks
 * it permanently.
 */
export const MAX_MESHOPT_BYTES = 2 ** 31 - 2 ** 20;

/** Fills `target` from a meshopt stream. Rejects if the stream is malformed. The decoder's WASM is in its script. */
export async function decodeMeshopt(
  target: Uint8Array,
  count: number,
  stride: number,
  source: Uint8Array,
  mode: string,
  filter: string,
): Promise<void> {
  await MeshoptDecoder.ready.catch((cause) => {
    const hint = 'Where WASM cannot be compiled, as in an edge worker, use a file without meshopt compression.';
    throw new AssetError('module-unavailable', '', `Could not start meshopt: ${describe(cause)} ${hint}`, { cause });
  });
  MeshoptDecoder.decodeGltfBuffer(target, count, stride, source, mode, filter);
}
