import { allocate } from '../runtime/errors.js';
import { frameGlb } from './glb-frame.js';
import type { BufferViewJson, GltfJson } from './json-types.js';

/** Tables of 64-bit numbers, such as EXT_structural_metadata's, must start on 8 bytes. */
const VIEW_ALIGNMENT = 8;

/** A buffer view of the new file, which grows as data is added. */
export class PackedView {
  readonly json: Partial<BufferViewJson>;
  readonly parts: { offset: number; bytes: Uint8Array }[] = [];
  /** The objects whose `bufferView` is to be this view's number. */
  readonly users: { bufferView?: number }[] = [];
  length = 0;

  constructor(json: Partial<BufferViewJson> = {}) {
    this.json = json;
  }

  /** Appends `bytes`, and returns their offset in the view, which is a multiple of `alignment`. */
  add(bytes: Uint8Array, alignment = 4): number {
    const offset = Math.ceil(this.length / alignment) * alignment;
    this.parts.push({ offset, bytes });
    this.length = offset + bytes.length;
    return offset;
  }
}

/**
 * Numbers the views. Each of `pinned` keeps its number, and `free` fill the gaps. A remaining gap gets four zero bytes.
 */
export function numberViews(pinned: ReadonlyMap<number, PackedView>, free: readonly PackedView[]): PackedView[] {
  const views: PackedView[] = [];
  for (let next = 0, left = pinned.size; left > 0 || next < free.length; ) {
    const own = pinned.get(views.length);
    if (own) left--;
    const view = own ?? free[next++] ?? new PackedView();
    view.length ||= 4;
    for (const user of view.users) user.bufferView = views.length;
    views.push(view);
  }
  return views;
}

/** Writes `json` as a GLB, with `views` as its buffer views in its one buffer. */
export function packGlb(json: GltfJson, views: readonly PackedView[]): Uint8Array<ArrayBuffer> {
  let byteLength = 0;
  const bufferViews = views.map((view) => {
    const byteOffset = Math.ceil(byteLength / VIEW_ALIGNMENT) * VIEW_ALIGNMENT;
    byteLength = byteOffset + view.length;
    return { ...view.json, buffer: 0, byteOffset, byteLength: view.length };
  });
  const buffers = [{ ...json.buffers?.[0], uri: undefined, byteLength }];
  const tables = views.length > 0 ? { buffers, bufferViews } : { buffers: undefined, bufferViews: undefined };
  const { head, size } = frameGlb({ ...json, ...tables }, byteLength);
  const glb = allocate<Uint8Array<ArrayBuffer>>(Uint8Array, size);
  glb.set(head);
  views.forEach(({ parts }, index) => {
    for (const { offset, bytes } of parts) glb.set(bytes, head.length + bufferViews[index].byteOffset + offset);
  });
  return glb;
}
