// From a scene's batches, and from a header's fields, to the chunks of a file.
import { AssetError, allocate } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import type { Writing } from './writer.js';

export type Chunk = Uint8Array<ArrayBuffer>;

/** Of the heap's 4 GiB. The rest is for what does not grow with the scene, of which SOG's palette is the most. */
const HELD_BYTES = 3.5 * 2 ** 30;

/** A copy of the first `size` bytes of the encoder's window. */
export function takeBytes({ scene, encoder }: Writing, size: number): Chunk {
  return new Uint8Array(scene.job.copy(encoder.bytesAddress(), size));
}

/** Each batch as the bytes that `encode` makes of it. */
export async function* streamRows(writing: Writing, encode: () => number): AsyncGenerator<Chunk> {
  for await (const _ of writing.scene.batches()) yield takeBytes(writing, encode());
}

/** Moves the whole scene into the encoder's store. */
export async function holdScene({ scene, encoder }: Writing, name: string): Promise<void> {
  const most = Math.floor(HELD_BYTES / encoder.heldBytes());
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
    check(encoder.hold());
  }
}

/** Works on `size` rows from `first`, a batch at most. */
type OnBatch<Result = void> = (first: number, size: number) => Result;

/** A scene that is held, batch by batch, as the bytes that `encode` makes of it. That is `share` of the encoding. */
export async function* heldRows(writing: Writing, share: number, encode: OnBatch<number>): AsyncGenerator<Chunk> {
  const { count = 0, job, progress } = writing.scene;
  for (let first = 0; first < count; first += job.api.batchSplats) {
    const size = Math.min(job.api.batchSplats, count - first);
    yield takeBytes(writing, encode(first, size));
    progress.advance((share * size) / count);
    await writing.scene.breathe();
  }
}

/** Goes through `count` rows, and lets other tasks run between batches. */
export async function inBatches({ scene }: Writing, count: number, work: OnBatch): Promise<void> {
  const { batchSplats } = scene.job.api;
  for (let first = 0; first < count; first += batchSplats) {
    await scene.breathe();
    work(first, Math.min(batchSplats, count - first));
  }
}

/** Joins the rows that `fill` leaves in the encoder's window, batch by batch. */
export async function gatherRows(writing: Writing, count: number, rowBytes: number, fill: OnBatch): Promise<Chunk> {
  const rows = allocate<Chunk>(Uint8Array, count * rowBytes);
  await inBatches(writing, count, (first, size) => {
    fill(first, size);
    writing.scene.job.read(writing.encoder.bytesAddress(), rows, first * rowBytes, size * rowBytes);
  });
  return rows;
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
