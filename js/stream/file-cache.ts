export interface Cacheable {
  /** The memory that it takes now. */
  readonly bytes: number;
  /** A pinned file stays, and does not count against the limit. */
  readonly pinned: boolean;
  evict(): void;
}

/** The files that are in memory. Past a limit, those that have been out of use the longest are evicted. */
export class FileCache<File extends Cacheable> {
  pinnedBytes = 0;
  cachedBytes = 0;
  readonly #pinned = new Set<File>();
  /** In the order that they went out of use. */
  readonly #spare = new Set<File>();

  add(file: File): void {
    this.#spare.delete(file);
    this.#pinned.add(file);
  }

  /** Evicts files until the unpinned ones fit `limit`, and any unpinned one that is `useless`. */
  trim(limit: number, useless?: (file: File) => boolean): void {
    for (const file of this.#spare) if (file.pinned) this.add(file);
    this.pinnedBytes = this.cachedBytes = 0;
    for (const file of this.#pinned) {
      if (file.pinned) this.pinnedBytes += file.bytes;
      else if (this.#pinned.delete(file)) this.#spare.add(file);
    }
    let full = false;
    for (const file of [...this.#spare].reverse()) {
      const wanted = !useless?.(file);
      // A file that could never fit must not push the others out.
      if (wanted && file.bytes <= limit) full ||= this.cachedBytes + file.bytes > limit;
      if (wanted && !full && file.bytes <= limit) this.cachedBytes += file.bytes;
      else if (this.#spare.delete(file)) file.evict();
    }
  }

  clear(): void {
    for (const files of [this.#pinned, this.#spare]) {
      for (const file of files) file.evict();
      files.clear();
    }
    this.pinnedBytes = this.cachedBytes = 0;
  }
}
