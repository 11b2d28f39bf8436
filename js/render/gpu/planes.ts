// GPU memory, as everything but the back ends sees it.
import { AssetError } from '../../runtime/errors.js';
import { PART_PLANES, type PlaneName } from '../../splat/parts.js';
import type { Run } from './slots.js';

/** An array on the GPU with a fixed number of 32-bit words for each item: a texture or a storage buffer. */
export interface Plane {
  readonly words: number;
  readonly bytes: number;
}

/** Planes that have an item for each of the same splats. The object stays the same when they are resized. */
export type Planes<P extends Plane = Plane> = Partial<Record<PlaneName, P>>;

/** The words that a splat takes in each plane. A plane with none is left out. */
export type PlaneWords = Partial<Record<PlaneName, number>>;

export interface PlaneStore<P extends Plane = Plane> {
  /** All the GPU memory that it holds now. */
  readonly bytes: number;
  /** The maximum number of items in a plane that has `words` words an item. */
  capacity(words: number): number;
  /** Names the limit behind `capacity`, and any way to raise it. */
  readonly limit: string;
  create(count: number, words: number): P;
  /** Like `create`, but without waiting for the GPU to confirm the allocation. Absent if `create` does not wait. */
  createUnchecked?(count: number, words: number): P;
  write(plane: P, first: number, data: Uint32Array): void;
  /** Copies a range of a plane's items to another plane with as many words, from `slot` on. */
  copyItems(from: P, to: P, run: Run): void;
  destroy(plane: P): void;
}

/** A plane for one pick or selection, which must not wait for the GPU. */
export const createTemporary = <P extends Plane>(store: PlaneStore<P>, count: number, words: number): P =>
  store.createUnchecked?.(count, words) ?? store.create(count, words);

/** The words in one texel of a plane: the largest vector size that divides `words`. */
export function texelWords(words: number): 1 | 2 | 4 {
  if (words === 2) return 2;
  return words % 4 === 0 ? 4 : 1;
}

/** Planes that grow do so by whole rows of a texture. */
const ROW = 1024;
export const wholeRows = (count: number): number => Math.ceil(count / ROW) * ROW;

export const capacityFor = (store: PlaneStore, words: PlaneWords): number =>
  Math.min(...Object.values(words).map((each) => (each ? store.capacity(each) : Number.POSITIVE_INFINITY)));

export function expectRoom(store: PlaneStore, count: number, capacity: number): void {
  if (count <= capacity) return;
  throw new AssetError('device-limit', '', `${count} splats are more than the ${capacity} that fit: ${store.limit}`);
}

export const outOfMemory = ({ bytes }: Plane, cause?: unknown): AssetError =>
  new AssetError('out-of-memory', '', `The GPU has no memory for ${bytes} more bytes.`, { cause });

export function createPlanes<P extends Plane>(store: PlaneStore<P>, words: PlaneWords, count: number): Planes<P> {
  const planes: Planes<P> = {};
  for (const name of PART_PLANES) if (words[name]) planes[name] = store.create(count, words[name]);
  return planes;
}

/** Replaces a plane with one of `count` items that starts with the same content, and destroys the old one. */
export function resizePlane(store: PlaneStore, old: Plane, count: number): Plane {
  const plane = store.create(count, old.words);
  store.copyItems(old, plane, { first: 0, slot: 0, count: Math.floor(Math.min(count, old.bytes / 4 / old.words)) });
  store.destroy(old);
  return plane;
}

export function resizePlanes(store: PlaneStore, planes: Planes, count: number): void {
  for (const name of PART_PLANES) if (planes[name]) planes[name] = resizePlane(store, planes[name], count);
}

export function copyPlanes(store: PlaneStore, from: Planes, to: Planes, run: Run): void {
  for (const name of PART_PLANES) if (from[name] && to[name]) store.copyItems(from[name], to[name], run);
}

export function destroyPlanes<P extends Plane>(store: PlaneStore<P>, planes: Planes<P>): void {
  for (const plane of Object.values(planes)) store.destroy(plane);
}

export const bytesOf = (planes: Planes): number => Object.values(planes).reduce((sum, { bytes }) => sum + bytes, 0);
