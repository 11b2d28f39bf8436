// Ends api-fuzz.js when one input has kept it for a minute.
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

const { current, names } = workerData;
let last;
setInterval(() => {
  const [seed, index] = current;
  if (seed === last) {
    writeSync(2, `${names[index]}: Seed ${seed} hangs\n`);
    process.kill(process.pid, 'SIGKILL');
  }
  last = seed;
}, 60_000);
