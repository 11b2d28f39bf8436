// The script of a worker in a browser. It imports nothing by name, as a bundler may have renamed every file: its first
// message says where they are. scripts/lib/bundle-worker.js gives the chunks their form.

type Load = (name: string) => Promise<unknown>;

addEventListener('message', async ({ data, ports: [port] }: MessageEvent<Record<string, string>>) => {
  const chunks = new Map<string, Promise<unknown>>();
  const load: Load = (name) => {
    const chunk =
      chunks.get(name) ??
      import(/* @vite-ignore */ /* webpackIgnore: true */ data[name]).then((module: { default(load: Load): unknown }) =>
        module.default(load),
      );
    chunks.set(name, chunk);
    return chunk;
  };
  try {
    const { serve } = (await load('serve.js')) as typeof import('../worker/serve.js');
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
