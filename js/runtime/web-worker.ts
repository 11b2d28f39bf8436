import { workerFiles } from '../web-worker/files.js';
import { portOf } from './link.js';
import { locations, type WorkerPort } from './platform.js';

const CURE = "Serve the package's dist/web-worker folder, and name it with configure({ workerBase }).";

const stubs: Record<string, string> = {};

/** A worker's script must come from the page's origin, but it may import one that does not. */
function scriptFor(url: string): string {
  if (new URL(url).origin === location.origin) return url;
  stubs[url] ??= URL.createObjectURL(new Blob([`import ${JSON.stringify(url)}`], { type: 'text/javascript' }));
  return stubs[url];
}

export function spawnWebWorker(): WorkerPort {
  const { workerBase } = locations;
  const urls: Record<string, string> = {};
  for (const [name, url] of Object.entries(workerFiles())) {
    const moved = workerBase !== undefined && name.endsWith('.js');
    urls[name] = moved ? new URL(String(workerBase).replace(/\/?$/, '/') + name, location.href).href : url.href;
  }
  const worker = new Worker(scriptFor(urls['start.js']), { type: 'module' });
  const { port1: port, port2 } = new MessageChannel();
  worker.postMessage(urls, [port2]);
  return {
    locate: (file) => urls[file],
    ...portOf(port),
    onFailure(listener) {
      worker.onerror = (event) => {
        event.preventDefault();
        listener(`${event.message ?? `${urls['start.js']} did not load`}. ${CURE}`);
      };
      port.onmessageerror = () => listener('a message could not be read.');
    },
    terminate() {
      port.close();
      worker.terminate();
    },
  };
}
