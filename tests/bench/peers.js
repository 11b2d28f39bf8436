// Drives other libraries' own decoding code on this thread: file bytes in, their GPU-ready arrays out.
import { readFileSync } from 'node:fs';
import { peerPath } from '../peers/index.js';

/** Spark's worker script and its WASM as base64, which are both inlined in its bundle. */
export function sparkParts() {
  const bundle = readFileSync(peerPath('@sparkjsdev/spark/dist/spark.module.js'), 'utf8');
  const script = new Function(`return ${/^\w+ jsContent = (.*);$/m.exec(bundle)[1]}`)();
  return { script, wasm: /AGFzbQ[\w+/=]+/.exec(bundle)[0] };
}

/** Gives `(task, args) => result` for Spark's worker. Given its parts, it needs nothing of Node, and runs in a page. */
export async function startSpark(script = sparkParts().script, wasm = Buffer.from(sparkParts().wasm, 'base64')) {
  const module = await WebAssembly.compile(wasm);
  const scope = new EventTarget();
  const send = (data) => scope.dispatchEvent(new MessageEvent('message', { data }));
  new Function('self', script)(scope);
  send({ name: 'init-wasm', module });
  return (name, args) =>
    new Promise((resolve, reject) => {
      scope.postMessage = (reply) => {
        if (reply.error) reject(reply.error);
        else if ('result' in reply) resolve(reply.result);
      };
      send({ id: 1, name, args });
    });
}

/** Gives `(bytes, fileName) => resource` for PlayCanvas's loader, on a device that draws nothing. */
export async function startPlayCanvas() {
  const { Application, Asset, NullGraphicsDevice } = await import('playcanvas');
  const size = { width: 1, height: 1 };
  const canvas = { id: 'bench', ...size, getBoundingClientRect: () => size };
  const handler = new Application(canvas, { graphicsDevice: new NullGraphicsDevice(canvas) }).loader.getHandler(
    'gsplat',
  );
  return (bytes, url) =>
    new Promise((resolve, reject) => {
      const asset = new Asset(url, 'gsplat', { url, contents: new Response(bytes) }, { reorder: false });
      handler.load(
        { load: url, original: url },
        (error, resource) => (error ? reject(error) : resolve(resource)),
        asset,
      );
    });
}
