import { Retry } from '../runtime/retry.js';
import { sum } from '../runtime/values.js';
import { untilAborted } from '../runtime/waiting.js';

/** A SOG may be eight requests, so three large files fill a connection, and the most needed still arrives soon. */
const [LARGE_AT_ONCE, SMALL_AT_ONCE] = [3, 12];

export interface Fetchable {
  /** A small file is one request that takes about a round trip. Cancelling it would save nothing. */
  readonly isSmall: boolean;
  load(signal: AbortSignal, retry: Retry): Promise<void>;
  failed(error: unknown): void;
}

/** How much of the connection an item takes, counted in small files. */
const costOf = ({ isSmall }: Fetchable): number => (isSmall ? 1 : SMALL_AT_ONCE / LARGE_AT_ONCE);

interface FailureState {
  readonly retry: Retry;
  readonly broken: boolean;
  /** Set while it waits for its next try. */
  timer: ReturnType<typeof setTimeout> | undefined;
  /** Broken, but waited for until its next try has ended. */
  hasExtraTry: boolean;
}

/**
 * Loads the wanted items in order, a few at a time. It cancels those that are no longer wanted, and retries with
 * back-off.
 */
export class FetchQueue {
  cancelled = 0;
  readonly #ended: () => void;
  readonly #running = new Map<Fetchable, AbortController>();
  readonly #failures = new Map<Fetchable, FailureState>();
  #wanted = new Set<Fetchable>();

  /** `ended` is called after each success or failure, and before anything else is started. */
  constructor(ended: () => void) {
    this.#ended = ended;
  }

  /** Replaces what is wanted. The most needed comes first. */
  want(items: Iterable<Fetchable>): void {
    this.#wanted = new Set(items);
    for (const item of this.#running.keys()) {
      if (!this.#wanted.has(item) && !item.isSmall) this.#cancel(item);
    }
    this.#startMore();
  }

  #cancel(item: Fetchable): void {
    const controller = this.#running.get(item);
    if (!controller) return;
    this.#running.delete(item);
    this.cancelled++;
    controller.abort();
  }

  isLoading(item: Fetchable): boolean {
    return this.#running.has(item);
  }

  health(item: Fetchable): 'absent' | 'failing' | 'broken' {
    const state = this.#failures.get(item);
    return !state ? 'absent' : state.broken ? 'broken' : 'failing';
  }

  /** Whether it is wanted, and worth waiting for. */
  awaits(item: Fetchable): boolean {
    return this.#wanted.has(item) && (this.health(item) !== 'broken' || Boolean(this.#failures.get(item)?.hasExtraTry));
  }

  get busy(): boolean {
    for (const item of this.#wanted) if (this.awaits(item)) return true;
    return false;
  }

  get counts(): { loading: number; queued: number; failing: number } {
    const failing = [...this.#failures.keys()].filter((item) => this.#wanted.has(item)).length;
    const queued = [...this.#wanted].filter((item) => !this.#running.has(item)).length;
    return { loading: this.#running.size, queued, failing };
  }

  /** Gives each broken item one more try as soon as it is wanted, unless its server has named a time to retry. */
  retryBroken(): void {
    for (const state of this.#failures.values()) {
      if (!state.broken || (state.timer && state.retry.retryAfterMs > 0)) continue;
      clearTimeout(state.timer);
      state.timer = undefined;
      state.hasExtraTry = true;
    }
    this.#startMore();
  }

  /** Forgets an item's failures and its timer, and cancels any load of it. */
  forget(item: Fetchable): void {
    this.#cancel(item);
    clearTimeout(this.#failures.get(item)?.timer);
    this.#failures.delete(item);
  }

  #startMore(): void {
    let used = sum(this.#running.keys(), costOf);
    for (const awaited of [true, false]) {
      for (const item of this.#wanted) {
        if (used >= SMALL_AT_ONCE) return;
        if (this.#running.has(item) || this.#failures.get(item)?.timer || this.awaits(item) !== awaited) continue;
        used += costOf(item);
        void this.#run(item);
      }
    }
  }

  async #run(item: Fetchable): Promise<void> {
    const controller = new AbortController();
    this.#running.set(item, controller);
    const retry = this.#failures.get(item)?.retry ?? new Retry();
    const failure = await untilAborted(item.load(controller.signal, retry), controller.signal).then(
      () => null,
      (error: unknown) => ({ error }),
    );
    if (this.#running.get(item) !== controller) return;
    this.#running.delete(item);
    if (failure) {
      // One image has failed, and the others of its file may still be on their way.
      controller.abort();
      retry.failed(failure.error);
      this.#backOff(item, retry);
    } else {
      this.forget(item);
      this.#wanted.delete(item);
    }
    try {
      if (failure) item.failed(failure.error);
    } finally {
      this.#ended();
      this.#startMore();
    }
  }

  #backOff(item: Fetchable, retry: Retry): void {
    const timer = setTimeout(() => {
      state.timer = undefined;
      this.#startMore();
    }, retry.delayMs);
    const state: FailureState = { retry, broken: retry.isExhausted, timer, hasExtraTry: false };
    this.#failures.set(item, state);
  }
}
