import { expectArgument } from '../../runtime/errors.js';
import type { Parts, PartsHeader } from '../../splat/parts.js';
import type { UploadedSet } from '../../stream/host.js';
import type { Run } from '../gpu/slots.js';
import { type Memory, Storage } from './storage.js';

/** Flags of a set, for which the layouts have no bit. */
export const [ANTIALIASED, LINEAR, FLAG_BITS] = [1, 2, 2];

/** The object that sets notify of changes. */
export interface SetOwner {
  readonly memory: Memory;
  readonly sets: Set<SplatSet>;
  /** Called when more of a set may be drawn or, if `replaced`, when all of it is new. */
  setChanged(set: SplatSet, replaced: boolean): void;
}

/**
 * The splats of one file, which any number of placements may show. Reading the file again replaces the storage, and the
 * runs keep their slots. The set lasts while its uploader or any run holds it.
 */
export class SplatSet<R extends Run = Run> implements UploadedSet {
  readonly count: number;
  readonly flags: number;
  /** A file of a streamed scene comes and goes in ranges, so it is never resident. */
  readonly isStreamed: boolean;
  /** `null` after the context was lost. */
  storage: Storage | null = null;
  /** Every run of it that has slots in the work buffer. */
  readonly runs = new Set<R>();
  /** Whether its uploader still wants it. */
  held = true;
  readonly #owner: SetOwner;

  constructor(owner: SetOwner, { count, antialiased, colorSpace }: PartsHeader, isStreamed: boolean) {
    this.#owner = owner;
    this.count = count;
    this.flags = (antialiased ? ANTIALIASED : 0) | (colorSpace === 'linear' ? LINEAR : 0);
    this.isStreamed = isStreamed;
    owner.sets.add(this);
  }

  get bytes(): number {
    return this.storage?.bytes ?? 0;
  }

  adopt(storage: Storage | null): void {
    this.storage?.destroy();
    this.storage = storage;
    this.#owner.setChanged(this, true);
  }

  /** For a streamed scene, whose files arrive whole. Their arrays are freed. */
  replace(file: Parts): void {
    expectArgument(file.count === this.count, 'A set can be replaced only by as many splats.');
    if (!this.#owner.sets.has(this)) return;
    const storage = new Storage(this.#owner.memory, file);
    try {
      if (file.palette) storage.writePalette(file.palette);
    } catch (error) {
      storage.destroy();
      throw error;
    }
    for (const part of file.parts) storage.write(part, true);
    storage.publish();
    this.adopt(storage);
  }

  release(): void {
    this.held = false;
    this.freeIfUnused();
  }

  freeIfUnused(): void {
    if (this.held || this.runs.size > 0) return;
    this.storage?.destroy();
    this.storage = null;
    this.#owner.sets.delete(this);
  }
}
