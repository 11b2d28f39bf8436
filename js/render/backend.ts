// All that the planner asks of a GPU. It knows neither WebGL2 nor WebGPU, so it runs in Node against a stand-in.
import { AssetError } from '../runtime/errors.js';
import type { SplatFormat } from '../splat/types.js';
import type { CameraDefaults } from './camera.js';
import { layoutOf, type ShShape, shWords } from './shaders/layouts.js';

/** An array on the GPU with a fixed number of 32-bit words for each splat: a texture or a storage buffer. */
export interface Plane {
  readonly words: number;
  readonly bytes: number;
}

export const PLANE_NAMES = ['color', 'transformA', 'transformB', 'sh'] as const;

export interface Shape extends ShShape {
  format: SplatFormat;
}

/** The planes of some splats, in the order of `PLANE_NAMES`; `null` for one that their shape lacks. */
export interface PlaneSet<P extends Plane = Plane> extends Shape {
  planes: (P | null)[];
}

/** Runs of one source that go into the work buffer together. */
export interface CopyJob<P extends Plane = Plane> {
  source: PlaneSet<P>;
  /** `Copy` in the back end's programs. */
  uniforms: Float32Array;
  /** Four words a run: offset in the source, slot, count, tint. */
  runs: Uint32Array;
  /** Whether the geometry planes stay as they are. */
  colorOnly: boolean;
}

/** The memory of a GPU. */
export interface PlaneStore<P extends Plane = Plane> {
  /** The most splats that a plane of `words` words a splat can hold. */
  capacity(words: number): number;
  /** Names the limit behind `capacity`, and any cure. */
  readonly limit: string;
  create(count: number, words: number): P;
  write(plane: P, first: number, data: Uint32Array): void;
  destroy(plane: P): void;
}

export interface Backend<P extends Plane = Plane> extends PlaneStore<P>, CameraDefaults {
  /** Whether its memory can be lost and then be usable again. */
  readonly recovers: boolean;
  /** Memory of its own that `stats` should count under `order`. */
  readonly scratchBytes?: number;
  /** The work buffer is gone, so whatever is sized by it can go too. */
  idle?(): void;
  copy(target: PlaneSet<P>, jobs: CopyJob<P>[]): void;
}

export function planeWords(shape: Shape): number[] {
  const { color, transformA, transformB } = layoutOf(shape.format);
  return [color, transformA, transformB, shWords(shape)];
}

export const capacityFor = (store: PlaneStore, shape: Shape): number =>
  Math.min(...planeWords(shape).map((words) => (words ? store.capacity(words) : Number.POSITIVE_INFINITY)));

export function expectRoom(store: PlaneStore, count: number, capacity: number): void {
  if (count <= capacity) return;
  throw new AssetError('device-limit', '', `${count} splats are more than the ${capacity} that fit: ${store.limit}`);
}

export const outOfMemory = ({ bytes }: Plane, cause?: unknown): AssetError =>
  new AssetError('out-of-memory', '', `The GPU has no memory for ${bytes} more bytes.`, { cause });

export function createPlanes<P extends Plane>(store: PlaneStore<P>, shape: Shape, count: number): PlaneSet<P> {
  const { format, shDegree, shEncoding } = shape;
  const planes = planeWords(shape).map((words) => (words ? store.create(count, words) : null));
  return { format, shDegree, shEncoding, planes };
}

export function destroyPlanes<P extends Plane>(store: PlaneStore<P>, planes: readonly (P | null)[]): void {
  for (const plane of planes) if (plane) store.destroy(plane);
}

export const bytesOf = (planes: readonly (Plane | null)[]): number =>
  planes.reduce((sum, plane) => sum + (plane?.bytes ?? 0), 0);
