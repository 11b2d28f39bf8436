import { expectArgument } from '../runtime/errors.js';
import type { SceneTraits, Splats } from '../splat/types.js';
import {
  bytesOf,
  capacityFor,
  createPlanes,
  destroyPlanes,
  PLANE_NAMES,
  type Plane,
  type PlaneSet,
  type PlaneStore,
  planeWords,
  type Shape,
} from './backend.js';
import type { Point } from './matrix.js';
import type { Sorter } from './sorter.js';
import type { UploadedSource } from './stream-seam.js';

/** An entry of an order is a slot, with what the layouts have no bit for above it. */
export const ANTIALIASED = 2 ** 31;
export const LINEAR = 2 ** 30;
/** As many as one WebGPU dispatch can reach. */
export const MAX_SLOTS = 65535 * 4096;

export type SourceHeader = Shape & Pick<SceneTraits, 'antialiased' | 'colorSpace'> & { count: number };

/** The arrays of `splats`, checked against their count. */
export function arraysOf(splats: Splats): (Uint32Array | null)[] {
  return planeWords(splats).map((words, i) => {
    const array = splats[PLANE_NAMES[i]];
    const length = splats.count * words;
    expectArgument(!words || array?.length === length, `splats.${PLANE_NAMES[i]} must hold ${length} words.`);
    return words ? array : null;
  });
}

/** What sources report to, and take their memory from. */
export interface SourceOwner {
  readonly backend: PlaneStore;
  /** `null` where the GPU sorts. */
  readonly sorter: Sorter | null;
  readonly sources: Set<GpuSource>;
  /** Those of the sources, and those that are being filled to replace them. */
  readonly storages: Set<Storage>;
  /** More of the source has arrived or, if `replaced`, all of it is new. */
  sourceChanged(source: GpuSource, replaced: boolean): void;
}

/** The memory of one reading of a source: planes, split into chunks that the device can hold, and the sorter's centres. */
export class Storage {
  readonly header: SourceHeader;
  readonly chunkSize: number;
  readonly chunks: PlaneSet[] = [];
  readonly sorterId: number;
  origin: Point = [0, 0, 0];
  /** The splats that have arrived. */
  ready = 0;
  readonly #owner: SourceOwner;

  constructor(owner: SourceOwner, { format, shDegree, shEncoding, antialiased, colorSpace, count }: SourceHeader) {
    this.#owner = owner;
    this.header = { format, shDegree, shEncoding, antialiased, colorSpace, count };
    this.chunkSize = capacityFor(owner.backend, this.header);
    for (let first = 0; first < count; first += this.chunkSize) {
      this.chunks.push(createPlanes(owner.backend, this.header, Math.min(this.chunkSize, count - first)));
    }
    this.sorterId = owner.sorter?.addSource(count) ?? 0;
    owner.storages.add(this);
  }

  append(part: Splats): void {
    const words = planeWords(this.header);
    const arrays = arraysOf(part);
    for (let done = 0; done < part.count; ) {
      const at = this.ready + done;
      const first = at % this.chunkSize;
      const end = Math.min(part.count, done + this.chunkSize - first);
      for (const [i, plane] of this.chunks[Math.floor(at / this.chunkSize)].planes.entries()) {
        const array = arrays[i];
        if (plane && array) this.#owner.backend.write(plane, first, array.subarray(done * words[i], end * words[i]));
      }
      done = end;
    }
    this.#owner.sorter?.setCentres(this.sorterId, this.ready, part);
    this.origin = [...part.origin];
    this.ready += part.count;
  }

  get planes(): (Plane | null)[] {
    return this.chunks.flatMap((chunk) => chunk.planes);
  }

  destroy(): void {
    if (!this.#owner.storages.delete(this)) return;
    destroyPlanes(this.#owner.backend, this.planes);
    this.#owner.sorter?.removeSource(this.sorterId);
  }
}

/** Loaded splats in their own space. It outlives its storage, and lasts while its uploader or any slot holds it. */
export class GpuSource implements UploadedSource {
  readonly count: number;
  readonly flags: number;
  /** `null` after the context was lost. */
  storage: Storage | null = null;
  readonly #owner: SourceOwner;
  #holds = 1;
  #released = false;

  constructor(owner: SourceOwner, { count, antialiased, colorSpace }: SourceHeader) {
    this.#owner = owner;
    this.count = count;
    this.flags = (antialiased ? ANTIALIASED : 0) + (colorSpace === 'linear' ? LINEAR : 0);
    owner.sources.add(this);
  }

  get bytes(): number {
    return bytesOf(this.storage?.planes ?? []);
  }

  adopt(storage: Storage | null): void {
    this.storage?.destroy();
    this.storage = storage;
    this.#owner.sourceChanged(this, true);
  }

  replace(splats: Splats): void {
    expectArgument(splats.count === this.count, 'A source can be replaced only by as many splats.');
    if (this.#holds === 0) return;
    const storage = new Storage(this.#owner, splats);
    storage.append(splats);
    this.adopt(storage);
  }

  hold(change: 1 | -1): void {
    this.#holds += change;
    if (this.#holds > 0) return;
    this.storage?.destroy();
    this.storage = null;
    this.#owner.sources.delete(this);
  }

  release(): void {
    if (!this.#released) this.hold(-1);
    this.#released = true;
  }
}
