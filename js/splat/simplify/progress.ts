import type { WriteProgress } from '../edit/types.js';

/** The caller's listener, for a reading and then for work that goes from 0 to 1 with the reading's last figures. */
export function followReading(onProgress: ((progress: WriteProgress) => void) | undefined) {
  let last: WriteProgress = { loaded: 0, total: 0 };
  return {
    read(progress: WriteProgress): void {
      last = progress;
      onProgress?.(progress);
    },
    done: (encoded: number): void => onProgress?.({ ...last, encoded }),
  };
}
