import { AssetError } from '../runtime/errors.js';
import { untilAborted } from '../runtime/waiting.js';

/** A request that receives nothing for this long is failed, or it would hold its place in the queue for ever. */
const STALL_MS = 30_000;
/**
 * The last part of that time is a separate timer, so that data that arrived while the page was frozen is seen first.
 */
const GRACE_MS = 1000;

/** Times out the network, and only that: its clock runs while something waits for a reply or for bytes. */
export class Watchdog {
  readonly #stalled = new AbortController();
  #waits = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** Settles as `arrival` does, unless nothing at all arrives for too long. */
  async watch<T>(arrival: Promise<T>): Promise<T> {
    if (this.#waits++ === 0) this.restart();
    try {
      return await untilAborted(arrival, this.#stalled.signal);
    } finally {
      this.#waits--;
      this.restart();
    }
  }

  /** Something has arrived. */
  restart(): void {
    const stall = (): void =>
      this.#stalled.abort(new AssetError('read-failed', '', `Nothing arrived for ${STALL_MS / 1000} seconds.`));
    clearTimeout(this.#timer);
    if (this.#waits === 0) return;
    this.#timer = setTimeout(() => {
      this.#timer = setTimeout(stall, GRACE_MS);
    }, STALL_MS - GRACE_MS);
  }
}
