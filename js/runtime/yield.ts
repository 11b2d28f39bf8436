// Work on bytes that are already in memory never waits for I/O, so it must yield the thread explicitly.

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

/** Await this in long loops. It lets other tasks run, unless they ran very recently. */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() - lastYield < YIELD_INTERVAL_MS) return;
  await nextTask();
  lastYield = performance.now();
}
