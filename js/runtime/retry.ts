// The one policy for loads that fail: which failures are worth another try, and how long to wait before it.
import type { ProblemCode } from './codes.js';
import { AssetError } from './errors.js';
import type { LoadOptions } from './options.js';
import { pause } from './waiting.js';

type Fetch = NonNullable<LoadOptions['fetch']>;

const [FIRST_DELAY_MS, MAX_BACKOFF_MS] = [250, 30_000];
/** A longer `Retry-After` is cut to this, which also keeps it within the range of a timer. */
const MAX_RETRY_AFTER_MS = 600_000;
/** After this many failures in a row, which take about eight seconds, a file is no longer waited for. */
const MAX_TRIES = 6;
/** The same limit for a file that the server denies access to. */
const MAX_DENIED_TRIES = 2;

/** Failures that a retry is unlikely to fix. */
const PERMANENT: readonly ProblemCode[] = ['limit-exceeded', 'uri-forbidden', 'companion-unavailable', 'device-limit'];
/** Failures to fetch our own code. */
export const OWN_FILES: readonly ProblemCode[] = ['module-unavailable', 'worker-failed'];

/**
 * Whether a status means that the request itself is wrong. A timeout (408), a rate limit (429) and a 5xx are temporary.
 */
export const isDenial = (status: number): boolean => status >= 400 && status < 500 && status !== 408 && status !== 429;

/** `Retry-After` is a number of seconds or a date (RFC 9110, section 10.2.3). Anything else asks for no wait. */
function retryAfterMs({ headers }: Response): number {
  const value = headers.get('retry-after') ?? '';
  const wait = /^\d+$/.test(value) ? 1000 * Number(value) : Date.parse(value) - Date.now();
  return wait > 0 ? Math.min(wait, MAX_RETRY_AFTER_MS) : 0;
}

/** Tracks the attempts to load one file and its companions, up to the first success. */
export class Retry {
  /** The wait that the server asked for in the last try. */
  retryAfterMs = 0;
  #failures = 0;
  #isRemote = false;
  #isDenied = false;
  /** Whether bytes have arrived that could not be decoded. A cache would only return them again. */
  #wasDamaged = false;

  /** Begins an attempt, and returns the `fetch` for its requests. */
  begin(send: Fetch = fetch): Fetch {
    const caching: Pick<RequestInit, 'cache'> = this.#wasDamaged ? { cache: 'reload' } : {};
    this.#isDenied = false;
    this.retryAfterMs = 0;
    return async (url, init) => {
      this.#isRemote = true;
      const response = await send(url, { ...init, ...caching });
      if (!response.ok) {
        this.#isDenied = isDenial(response.status);
        this.retryAfterMs = Math.max(this.retryAfterMs, retryAfterMs(response));
      }
      return response;
    };
  }

  /**
   * Counts a failure, and returns whether it may be temporary. Damaged data gets one retry that bypasses the cache, and
   * a denial gets none.
   */
  failed(error: unknown): boolean {
    this.#failures++;
    if (!(error instanceof AssetError)) return false;
    if (PERMANENT.includes(error.code)) this.#failures = Math.max(this.#failures, MAX_TRIES);
    else if (OWN_FILES.includes(error.code)) return !this.isExhausted;
    else if (error.code !== 'read-failed') {
      if (this.#wasDamaged) return false;
      this.#wasDamaged = true;
    }
    return this.#isRemote && !this.#isDenied && !this.isExhausted;
  }

  /** Whether it has failed too often to be waited for. A file that stays wanted may still be tried now and then. */
  get isExhausted(): boolean {
    return this.#failures >= (this.#isDenied ? MAX_DENIED_TRIES : MAX_TRIES);
  }

  /** The wait before the next try. It doubles with each failure, and is never less than the server asked for. */
  get delayMs(): number {
    return Math.max(this.retryAfterMs, Math.min(MAX_BACKOFF_MS, FIRST_DELAY_MS * 2 ** (this.#failures - 1)));
  }
}

/** Runs `attempt` until it succeeds or fails permanently. `attempt` must call `retry.begin` to get its `fetch`. */
export async function withRetries<T>(
  attempt: (retry: Retry) => Promise<T>,
  signal?: AbortSignal,
  retry = new Retry(),
): Promise<T> {
  for (; ; await pause(retry.delayMs, signal)) {
    try {
      return await attempt(retry);
    } catch (error) {
      if (!retry.failed(error)) throw error;
    }
  }
}
