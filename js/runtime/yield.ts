// Work on bytes that are in memory never waits, so it has to give the thread up by itself.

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

/** For loops to await: lets other tasks run, unless they last did less than a turn ago. */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() - lastYield < YIELD_INTERVAL_MS) return;
  await nextTask();
  lastYield = performance.now();
}
