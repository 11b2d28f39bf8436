import { scripts, wasmFiles } from '../web-worker/files.js';
import { ownDownloads } from './compile.js';
import { portOf } from './link.js';
import { inFolder, locations, type WorkerPort } from './platform.js';

const HINT = "Serve the package's dist/web-worker folder, and name it with configure({ workerBase }).";

const stubs: Record<string, string> = {};

/**
 * Chromium keeps fetching the script of a terminated worker, and a new request for the same URL would wait for that.
 */
let abandoned = 0;

/** A worker's script must come from the page's origin, but it may import one that does not. */
function scriptFor(url: string): string {
  if (new URL(url).origin === location.origin) return url;
  stubs[url] ??= URL.createObjectURL(new Blob([`import ${JSON.stringify(url)}`], { type: 'text/javascript' }));
  return stubs[url];
}

/** The absolute URL of each of the worker's scripts. A bundler may have left only a path, as Next.js does. */
function locateScripts(): Record<string, string> {
  const { workerBase } = locations;
  try {
    return Object.fromEntries(
      Object.entries(scripts).map(([name, url]) => {
        const place = workerBase === undefined ? url() : inFolder(workerBase, name);
        return [name, new URL(place, location.href).href];
      }),
    );
  } catch (cause) {
    throw new Error(`its script has no URL. ${HINT}`, { cause });
  }
}

export function spawnWebWorker(): WorkerPort {
  if (!globalThis.Worker) throw new Error('this host has no workers. Pass worker: false.');
  const urls = locateScripts();
  const script = new URL(urls['start.js']);
  if (abandoned) script.search += `&${abandoned}`;
  const worker = new Worker(scriptFor(script.href), { type: 'module' });
  const { port1: port, port2 } = new MessageChannel();
  worker.postMessage(urls, [port2]);
  let giveUp: () => void;
  return {
    locate: (file) => wasmFiles[file]?.(),
    ...portOf(port),
    onFailure(listener) {
      giveUp = () => {
        abandoned++;
        listener('its script did not arrive.');
      };
      ownDownloads.add(giveUp);
      worker.onmessage = ({ data: isFetching }) => ownDownloads[isFetching ? 'add' : 'delete'](giveUp);
      worker.onerror = (event) => {
        event.preventDefault();
        listener(`${event.message ?? `${urls['start.js']} did not load`}. ${HINT}`);
      };
      port.onmessageerror = () => listener('a message could not be read.');
    },
    terminate() {
      ownDownloads.delete(giveUp);
      port.close();
      worker.terminate();
    },
  };
}
