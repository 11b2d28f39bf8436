// A file's chunks on their way from the thread that reads them to a worker.
import type { Channel } from './channel.js';

/** How far a download may run ahead of its worker, which may still be starting. */
const AHEAD_BYTES = 32 << 20;
/** Bytes that we do not own must be copied. One message carries this many, in pieces that the worker can pass on. */
const [COPIED_BYTES, PIECE_BYTES] = [4 << 20, 1 << 20];

export interface Outbox {
  /** The next chunks, each in a buffer that may be transferred. None at the end of the file. */
  take(): Promise<Uint8Array[]>;
}

function copyingOutbox(channel: Channel): Outbox {
  let rest: Uint8Array | null = new Uint8Array();
  return {
    async take() {
      while (rest?.length === 0) rest = await channel.next();
      const pieces: Uint8Array[] = [];
      while (rest?.length && pieces.length < COPIED_BYTES / PIECE_BYTES) {
        pieces.push(rest.slice(0, PIECE_BYTES));
        rest = rest.subarray(PIECE_BYTES);
      }
      return pieces;
    },
  };
}

function readingOutbox(channel: Channel): Outbox {
  const chunks: Uint8Array[] = [];
  let waitingBytes = 0;
  /** The read in flight, if there is one. A failed read stays here. */
  let reading: Promise<void> | null = null;
  const readOn = (): void => {
    reading = channel.next().then((chunk) => {
      reading = null;
      if (!chunk) return;
      chunks.push(chunk);
      waitingBytes += chunk.length;
      if (waitingBytes < AHEAD_BYTES) readOn();
    });
    reading.catch(() => {});
  };
  readOn();
  return {
    async take() {
      if (chunks.length === 0) await reading;
      if (waitingBytes >= AHEAD_BYTES) readOn();
      waitingBytes = 0;
      return chunks.splice(0);
    },
  };
}

export const openOutbox = (channel: Channel): Outbox =>
  channel.givesChunksAway ? readingOutbox(channel) : copyingOutbox(channel);
