// What a site's page needs of its scene's files: which of them to preload, and a level to draw the poster from.

import type { WrittenFile } from '../convert/write-types.js';
import type { ReadOptions } from '../splat/types.js';
import { PATHS } from './page.js';

/** The poster is drawn from the finest level that fits in this size, which is one or two million splats. */
const MAX_KEPT_BYTES = 16 << 20;

/** The writer names a piece "LEVEL-HASH.bin". The other files have no level. */
const levelOf = (path: string): number => Number.parseInt(path.slice(PATHS.scene.length), 10);

export class SceneFiles {
  /** The files that may still be needed for the poster. */
  readonly #kept = new Map<string, Uint8Array>();
  #level = 0;
  #levelBytes = 0;
  #finestKept = 0;

  #keptAt(level: number): string[] {
    return [...this.#kept.keys()].filter((path) => levelOf(path) === level);
  }

  /** Records each file that is written. Levels arrive finest first. */
  add({ path, bytes }: WrittenFile): void {
    const level = levelOf(path);
    if (level < this.#finestKept) return;
    // The caller may transfer the bytes that it receives, so they are copied.
    this.#kept.set(path, bytes.slice());
    if (Number.isNaN(level)) return;
    this.#levelBytes = bytes.length + (level === this.#level ? this.#levelBytes : 0);
    this.#level = level;
    if (this.#levelBytes <= MAX_KEPT_BYTES) return;
    for (const kept of this.#keptAt(level)) this.#kept.delete(kept);
    this.#finestKept = level + 1;
  }

  /** The scene.json as the writer gave it, with no settings. */
  get index(): Uint8Array {
    return this.#kept.get(PATHS.index) as Uint8Array;
  }

  /** The pieces that the first frame needs: the coarsest level, and any environment. */
  get first(): string[] {
    const environment = [...this.#kept.keys()].filter((path) => path.startsWith(`${PATHS.scene}env-`));
    return [...this.#keptAt(this.#level), ...environment];
  }

  /** The scene as it was written, at the finest level that was kept, and the options to read it with. */
  get source(): [Uint8Array, ReadOptions] {
    return [this.index, { lod: this.#finestKept, resolve: (uri) => this.#kept.get(uri) }];
  }
}
