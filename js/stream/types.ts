/**
 * Options of a streamed placement.
 *
 * @example
 * const placement = renderer.add('city/lod-meta.json', { lod: { cacheBytes: 100e6 } });
 * placement.lod = { colorByLevel: true };
 */
export interface LodOptions {
  /** Draws this level wherever the budget allows; 0 is the finest. `null`, the default, chooses by what the camera sees. */
  level?: number | null;
  /** Treats the placement as this many times as large on screen, so that it gets finer levels. Default 1. */
  detail?: number;
  /** Tints each part by its level: red for 0, then orange, yellow, green, cyan, blue and violet. Default false. */
  colorByLevel?: boolean;
  /** The GPU memory for files that are kept for later, besides those that are pinned. Default: 32 bytes for each splat of `splatBudget`, up to 256 MiB. */
  cacheBytes?: number;
}

/**
 * Counters over all the streamed placements of a renderer.
 *
 * @example
 * const { splats, loading, queued } = renderer.stats.streaming;
 */
export interface StreamStats {
  /** Splats on display, environments included. */
  splats: number;
  /** Those of each level, finest first. */
  levelSplats: readonly number[];
  /** GPU memory of the files that are on display or about to be, and of the coarsest level beneath them. */
  pinnedBytes: number;
  /** GPU memory of the other files. */
  cachedBytes: number;
  /** Files that are being fetched or decoded, files that wait for their turn, and wanted files whose last try failed. */
  loading: number;
  queued: number;
  failing: number;
  /** Running totals: bytes received, requests made (a SOG takes up to eight), and files cancelled as stale. */
  fetchedBytes: number;
  requests: number;
  cancelled: number;
  /** How long the last choice of levels took. */
  chooseMs: number;
}
