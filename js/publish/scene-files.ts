// What a site's page needs of its scene's files: which of them to preload, and a level to draw the poster from.

import type { WrittenFile } from '../convert/write-types.js';
import type { ReadOptions } from '../splat/types.js';

/** The poster is drawn from the finest level of no more than this, which is about a million splats. */
const MOST_KEPT_BYTES = 16 << 20;

const INDEX = 'lod-meta.json';
const ENVIRONMENT = 'env.sog';

/** The writer names a file "LEVEL_NUMBER". The environment has no level. */
const levelOf = (path: string): number => Number.parseInt(path, 10);

export class SceneFiles {
  /** What may still be needed for the poster. */
  readonly #kept = new Map<string, Uint8Array>();
  #finestKept = 0;

  #keptAt(level: number): string[] {
    return [...this.#kept.keys()].filter((path) => levelOf(path) === level);
  }

  /** Takes each file that is written. Levels come finest first. */
  add(file: WrittenFile): void {
    const level = levelOf(file.path);
    if (level < this.#finestKept) return;
    // The caller may give away the bytes that it gets.
    this.#kept.set(file.path, file.bytes.slice());
    const paths = this.#keptAt(level);
    if (paths.reduce((sum, path) => sum + (this.#kept.get(path)?.length ?? 0), 0) <= MOST_KEPT_BYTES) return;
    for (const path of paths) this.#kept.delete(path);
    this.#finestKept = level + 1;
  }

  /** The files of the first picture: the index, the coarsest level, and any environment. */
  get first(): string[] {
    const paths = [...this.#kept.keys()];
    const coarsest = Math.max(...paths.map((path) => levelOf(path) || 0));
    return [INDEX, ...this.#keptAt(coarsest), ...paths.filter((path) => path === ENVIRONMENT)];
  }

  /** The scene as it was written, at the finest level that was kept, and the options to read it with. */
  get source(): [Uint8Array, ReadOptions] {
    return [this.#kept.get(INDEX) as Uint8Array, { lod: this.#finestKept, resolve: (uri) => this.#kept.get(uri) }];
  }
}
