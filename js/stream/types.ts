/** Options of a streamed placement: `renderer.add(url, { lod })`, and `placement.lod = { … }` later. */
export interface LodOptions {
  /** Draws this level everywhere; 0 is the finest. `null`, the default, chooses by distance and budget. */
  level?: number | null;
  /** Tints each part by its level. */
  colorByLevel?: boolean;
  /** The bytes of files to keep for later, besides those on display. */
  cacheBytes?: number;
}

/** Counters over all the streamed placements of a renderer. */
export interface StreamStats {
  /** Splats on display. */
  splats: number;
}
