import type { Manner } from './tasks.js';
import type { MergeOptions } from './types.js';

export const mannerOf = ({ quality, maxOpacity = 1 }: MergeOptions): Manner => ({
  refits: quality === 'best',
  maxOpacity,
});
