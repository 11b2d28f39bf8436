// Waits that an abort can end, and yielding the thread to other tasks.

/** Callbacks for one signal share a listener, because Node warns of a leak past ten, and a load has many files open. */
const waiting = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

function waitersOn(signal: AbortSignal): Set<(reason: unknown) => void> {
  const known = waiting.get(signal);
  if (known) return known;
  const waiters = new Set<(reason: unknown) => void>();
  waiting.set(signal, waiters);
  signal.addEventListener('abort', () => {
    for (const listener of waiters) listener(signal.reason);
  });
  return waiters;
}

/**
 * Calls `listener` with the signal's reason when it aborts, or at once if it has. Returns a function that unsubscribes.
 */
export function onAbort(signal: AbortSignal, listener: (reason: unknown) => void): () => void {
  const waiters = waitersOn(signal).add(listener);
  if (signal.aborted) listener(signal.reason);
  return () => waiters.delete(listener);
}

/** Aborts `controller` when `signal` aborts, with the same reason. Returns a function that unsubscribes. */
export const forwardAbort = (signal: AbortSignal | undefined, controller: AbortController): (() => void) =>
  signal ? onAbort(signal, (reason) => controller.abort(reason)) : () => {};

/** Settles as `work` does, or with the signal's reason as soon as it aborts. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    work.then(resolve, reject).finally(onAbort(signal, reject));
  });
}

/** Waits, or rejects as soon as the signal aborts. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const waiting = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  return untilAborted(waiting, signal).finally(() => clearTimeout(timer));
}

const YIELD_INTERVAL_MS = 40;

let lastYield = 0;

/** Lets other tasks run, such as input, painting and aborts. A timer would be throttled in a hidden tab. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** Await this in a long loop that never waits for I/O. It lets other tasks run, unless they ran very recently. */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() - lastYield < YIELD_INTERVAL_MS) return;
  await nextTask();
  lastYield = performance.now();
}
