import { platform } from './platform.js';

/** Fills `target` with the bytes that were kept, from `offset` on. */
export type ReadBack = (target: Uint8Array, offset: number) => void;

/** Disk space for data that does not fit in memory. Its owner closes it. */
export interface Scratch {
  /** Stores `bytes`, and takes ownership of their buffer. */
  keep(bytes: Uint8Array): ReadBack;
  close(): void;
}

/** `undefined` where there is no disk to use. */
export const openScratch = (): Scratch | undefined => platform.openScratch?.();
