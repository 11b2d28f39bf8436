import { locations, type WorkerPort } from './platform.js';

function start(): Worker {
  if (locations.workerUrl) return new Worker(locations.workerUrl, { type: 'module' });
  // Bundlers recognise this exact expression.
  return new Worker(new URL('../worker/web.js', import.meta.url), { type: 'module' });
}

export function spawnWebWorker(): WorkerPort {
  const worker = start();
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    onMessage: (listener) => worker.addEventListener('message', (event) => listener(event.data)),
    onFailure(listener) {
      const cure =
        "its script did not load. Serve the package's dist folder, and name worker/web.js with configure({ workerUrl }).";
      worker.addEventListener('error', (event) => listener(event.message ?? cure));
      worker.addEventListener('messageerror', () => listener('a message could not be read.'));
    },
    terminate: () => worker.terminate(),
  };
}
