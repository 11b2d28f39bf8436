import { platform } from './platform.js';

/** Fills `target` with the bytes that were kept, from `offset` on. */
export type ReadBack = (target: Uint8Array, offset: number) => void;

/** Room for more bytes than memory has. Its owner closes it. */
export interface Scratch {
  /** Takes `bytes`, and the buffer behind them, for itself. */
  keep(bytes: Uint8Array): ReadBack;
  close(): void;
}

/** `undefined` where there is no disk to use. */
export const openScratch = (): Scratch | undefined => platform.openScratch?.();
