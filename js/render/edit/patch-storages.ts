import { partsOf } from '../../splat/parts.js';
import { type Memory, Storage } from '../load/storage.js';
import type { Patch } from './patch-list.js';

/** Patches on the GPU. */
export class PatchStorages {
  readonly #memory: Memory;
  readonly #storages = new Map<Patch, Storage>();

  constructor(memory: Memory) {
    // Their centres reach the sorter from the work buffer, with those of their neighbours.
    this.#memory = { ...memory, sorter: null };
  }

  /** Returns a patch's storage, and uploads the patch on first use. */
  of(patch: Patch): Storage {
    const known = this.#storages.get(patch);
    if (known) return known;
    const file = partsOf(patch.splats);
    const storage = new Storage(this.#memory, file);
    storage.write(file.parts[0], false);
    this.#storages.set(patch, storage);
    return storage;
  }

  keepOnly(patches: ReadonlySet<Patch> = new Set()): void {
    for (const [patch, storage] of this.#storages) {
      if (!patches.has(patch) && this.#storages.delete(patch)) storage.destroy();
    }
  }
}
