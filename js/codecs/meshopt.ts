import { MeshoptDecoder } from 'meshoptimizer/decoder';

/** Fills `target` from a meshopt stream. Rejects if the stream is malformed. The decoder's WASM is in its script. */
export async function decodeMeshopt(
  target: Uint8Array,
  count: number,
  stride: number,
  source: Uint8Array,
  mode: string,
  filter: string,
): Promise<void> {
  await MeshoptDecoder.ready;
  MeshoptDecoder.decodeGltfBuffer(target, count, stride, source, mode, filter);
}
