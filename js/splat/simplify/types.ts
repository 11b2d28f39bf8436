/** How splats are simplified, to one count or to levels of detail. */
export interface MergeOptions {
  /** `'fast'`, the default, merges splats. `'best'` then refits them to pictures of the original. */
  quality?: 'fast' | 'best' | undefined;
  /**
   * The most opacity that a merged splat gets: from 1, the default, to 1.5625. More closes gaps in thin walls and skies,
   * but only PLY and SOG version 3 hold it, and not every viewer draws it.
   */
  maxOpacity?: number | undefined;
}

/** Give either `ratio` or `count`. */
export interface SimplifyOptions extends MergeOptions {
  /** The part of the splats to keep, above 0 and up to 1. At least one is kept. */
  ratio?: number | undefined;
  /** The number of splats to keep. A scene that has no more than this stays as it is. */
  count?: number | undefined;
}

export interface DropFloatersOptions {
  /** At 2, splats count as floating at half the usual distance from the rest; at 0.5, at twice. Default 1. */
  strength?: number | undefined;
}
