// The script of a worker in a browser. It imports nothing by name, as a bundler may have renamed every file: its first
// message says where they are. scripts/lib/bundle-worker.js gives the chunks their form.

type Load = (name: string) => Promise<unknown>;

/** The exports of js/worker/serve.ts. Importing their types would make a cycle, since the runtime locates this folder. */
interface ServeModule {
  serve(port: {
    post(message: unknown, transfer: Transferable[]): void;
    onMessage(listener: (message: unknown) => void): void;
  }): void;
}
type Chunk = (load: Load) => Promise<unknown>;

/**
 * A global of the worker, with the chunks by name. The build puts the chunks that every worker needs at the top of this
 * file, and each other chunk adds itself. An export would not work, because Parcel drops it.
 */
declare const splatpackChunks: Record<string, Chunk>;

addEventListener('message', async ({ data, ports: [port] }: MessageEvent<Record<string, string>>) => {
  // The page is told whether any script is downloading, so that it can end a worker whose request hangs.
  let fetching = 0;
  const countFetches = (change: number): void => {
    fetching += change;
    postMessage(fetching > 0);
  };
  countFetches(0);
  const find = async (name: string): Promise<Chunk> => {
    if (!(name in splatpackChunks)) {
      countFetches(1);
      await import(/* @vite-ignore */ /* webpackIgnore: true */ data[name]).finally(() => countFetches(-1));
    }
    return splatpackChunks[name];
  };
  const chunks = new Map<string, Promise<unknown>>();
  const load: Load = (name) => {
    const loading = chunks.get(name) ?? find(name).then((chunk) => chunk(load));
    chunks.set(name, loading);
    return loading;
  };
  try {
    const { serve } = (await load('start.js')) as ServeModule;
    serve({
      post: (message, transfer) => port.postMessage(message, transfer),
      onMessage(listener) {
        port.onmessage = (event) => listener(event.data);
      },
    });
  } catch (error) {
    reportError(error);
  }
});
