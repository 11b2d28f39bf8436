// From a scene's batches, and from a header's fields, to the chunks of a file.
import { AssetError } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import type { Scene } from '../edit/scene.js';

export type Chunk = Uint8Array<ArrayBuffer>;

/** Of the heap's 4 GiB. The rest is for what does not grow with the scene, of which SOG's palette is the most. */
const HELD_BYTES = 3.5 * 2 ** 30;

/** A copy of the first `size` bytes of the workbench's window. */
export function takeBytes({ job, bench }: Scene, size: number): Chunk {
  return new Uint8Array(job.copy(bench.bytesAddress(), size));
}

/** Each batch as the bytes that `encode` makes of it. */
export async function* streamRows(scene: Scene, encode: (count: number) => number): AsyncGenerator<Chunk> {
  for await (const count of scene.batches()) yield takeBytes(scene, encode(count));
}

/** Moves the whole scene into the workbench's store. */
export async function holdScene(scene: Scene, name: string): Promise<void> {
  const most = Math.floor(HELD_BYTES / scene.bench.heldBytes());
  const expectRoom = (count: number): void => {
    if (count <= most) return;
    const message = `${name} is put in order in memory, which holds ${most} splats at SH degree ${scene.shDegree}, and the scene has ${scene.count ?? 'more'}. Lower maxShDegree, crop the scene, or write PLY or SPZ.`;
    throw new AssetError('limit-exceeded', '', message);
  };
  expectRoom(scene.count ?? 0);
  let held = 0;
  for await (const count of scene.batches()) {
    held += count;
    expectRoom(held);
    check(scene.bench.hold(count));
  }
}

/** A scene that is held, batch by batch, as the bytes that `encode` makes of it. */
export async function* heldRows(scene: Scene, encode: (first: number, count: number) => number): AsyncGenerator<Chunk> {
  const { count = 0, job } = scene;
  for (let first = 0; first < count; first += job.api.batchSplats) {
    yield takeBytes(scene, encode(first, Math.min(job.api.batchSplats, count - first)));
    await scene.breathe();
  }
}

/** Little-endian fields at their offsets, in zeros. Each is a `u32` unless it names another type. */
export function packFields(
  size: number,
  fields: [offset: number, value: number, type?: 'Uint8' | 'Uint16' | 'Float32'][],
): Chunk {
  const view = new DataView(new ArrayBuffer(size));
  for (const [offset, value, type = 'Uint32'] of fields) view[`set${type}` as 'setUint32'](offset, value, true);
  return new Uint8Array(view.buffer);
}

export const encodeText = (text: string): Chunk => new TextEncoder().encode(text) as Chunk;
