/** The URL of each chunk of the worker, and of each `.wasm` that it may ask for. scripts/lib/bundle-worker.js writes it. */
export function workerFiles(): Record<string, URL>;
