// scripts/lib/bundle-worker.js writes this module. Each URL is a literal there, for bundlers' sake.

/** Each chunk of the worker, by its name. */
export const scripts: Record<string, () => URL>;

/** Each `.wasm` file that the worker may ask for. */
export const wasmFiles: Record<string, (() => URL) | undefined>;
