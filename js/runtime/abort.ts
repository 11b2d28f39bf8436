/** Those who wait on each signal share one listener: Node warns of a leak past ten, and a load has many files open. */
const waiting = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

function waitersOn(signal: AbortSignal): Set<(reason: unknown) => void> {
  const known = waiting.get(signal);
  if (known) return known;
  const waiters = new Set<(reason: unknown) => void>();
  waiting.set(signal, waiters);
  signal.addEventListener('abort', () => {
    for (const reject of waiters) reject(signal.reason);
  });
  return waiters;
}

/** Settles as `work` does, or with the signal's reason as soon as it aborts. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const waiters = waitersOn(signal).add(reject);
    if (signal.aborted) reject(signal.reason);
    work.then(resolve, reject).finally(() => waiters.delete(reject));
  });
}
