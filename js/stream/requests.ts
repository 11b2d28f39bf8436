// What every file of a streamed scene, its index included, does about a network that fails.
import { untilAborted } from '../runtime/abort.js';
import type { ProblemCode } from '../runtime/codes.js';
import { AssetError } from '../runtime/errors.js';
import type { LoadOptions } from '../runtime/options.js';

/** A request that brings nothing for this long would otherwise keep its turn for ever. */
const STALL_MS = 30_000;
/** The end of that time is a timer of its own, so that what arrived while the page was frozen is seen first. */
const GRACE_MS = 1000;
/** Failures that asking again is unlikely to cure. */
const LASTING: readonly ProblemCode[] = ['limit-exceeded', 'uri-forbidden', 'companion-unavailable', 'device-limit'];

export const isLasting = (error: unknown): boolean => error instanceof AssetError && LASTING.includes(error.code);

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

/** The requests for one file, from try to try. */
export class Requests {
  /** Whether it has ever been asked of a server. */
  isRemote = false;
  /** The status with which a server refused the last try, or 0. */
  refusal = 0;
  /** Whether bytes have arrived that could not be decoded. A cache would only give them again. */
  wasDamaged = false;

  /** Runs one try, which is to make its requests with the `fetch` that it is given. */
  async attempt<T>({ fetch: send = fetch }: LoadOptions, work: (options: LoadOptions) => Promise<T>): Promise<T> {
    const caching: RequestInit = this.wasDamaged ? { cache: 'reload' } : {};
    const noting: LoadOptions['fetch'] = (url, init) => {
      this.isRemote = true;
      return send(url, { ...caching, ...init });
    };
    this.refusal = 0;
    try {
      const result = await work({ fetch: noting });
      this.wasDamaged = false;
      return result;
    } catch (error) {
      this.refusal = (error instanceof AssetError && error.status) || 0;
      this.wasDamaged ||= error instanceof AssetError && error.code !== 'read-failed' && !isLasting(error);
      throw error;
    }
  }

  /** Whether the server has said that the request itself is wrong, as for a file that is not there. */
  get isDenied(): boolean {
    const [timeout, tooManyRequests] = [408, 429];
    return this.refusal >= 400 && this.refusal < 500 && this.refusal !== timeout && this.refusal !== tooManyRequests;
  }
}
