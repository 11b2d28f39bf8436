import type { Opened } from './channel.js';
import { expectArgument } from './errors.js';
import type { Port } from './link.js';
import type { LoadOptions } from './options.js';
import type { Scratch } from './scratch.js';

/** A running worker. */
export interface WorkerPort extends Port {
  onFailure(listener: (cause: unknown) => void): void;
  /** Whether the worker should keep the process alive. */
  keepAlive?(needed: boolean): void;
  /** Where a `.wasm` file is, if the worker cannot know. */
  locate?(file: string): URL | undefined;
  terminate(): void;
}

/** A decompressor that takes input only as fast as its output is read. */
export interface Inflater {
  /** The maximum number of bytes for one `write`. */
  chunkBytes: number;
  /** Settles once `bytes` may be overwritten. */
  write(bytes: Uint8Array): Promise<void>;
  end(): Promise<void>;
  /** The next chunk, or `null` at the end. */
  read(): Promise<Uint8Array | null>;
  close(): void;
}

/** Hooks for what differs outside a page. The entries for Node and for workers fill in the ones that they need. */
export interface Platform {
  /** Opens a path or a `file:` URL; `undefined` for any other location. */
  openLocal?(location: string, options: LoadOptions): Promise<Opened> | undefined;
  /** Compiles one of our `.wasm` files, in place of fetching it here. */
  compile?(file: string, url: string): Promise<WebAssembly.Module>;
  /** A temporary file. */
  openScratch?(): Scratch;
  spawnWorker?(): WorkerPort;
  /** Replaces `navigator.hardwareConcurrency`. */
  cores?(): number;
  /** Allocates uninitialised memory, where that is possible and faster. The caller must write every byte. */
  unzeroed?(bytes: number): ArrayBuffer | undefined;
  /** Replaces `DecompressionStream`. */
  inflater?(format: 'gzip' | 'deflate-raw'): Inflater;
}

export const platform: Platform = {};

/** Where our own files are, for hosts that move them. */
export interface Locations {
  /** The folder that holds our `.wasm` files. */
  wasmBase?: string | URL | undefined;
  /** The folder that holds the files of dist/web-worker. Browsers only. */
  workerBase?: string | URL | undefined;
  /** Compiled modules by their file names, such as `'splat.wasm'`, for hosts that compile no WASM at run time. */
  wasmModules?: Record<string, WebAssembly.Module> | undefined;
}

export const locations: Locations = {};

export const inFolder = (base: string | URL, file: string): string => String(base).replace(/\/?$/, '/') + file;

/**
 * Says where splatpack's own files are. Needed only where a build moves them without rewriting their URLs, and in an
 * edge worker.
 *
 * @example
 * configure({ wasmBase: '/static/splatpack/wasm/' });
 */
export function configure(overrides: Locations): void {
  for (const [file, module] of Object.entries(overrides?.wasmModules ?? {})) {
    const holds = file.endsWith('.wasm') && module instanceof WebAssembly.Module;
    expectArgument(
      holds,
      `wasmModules maps names such as 'splat.wasm' to a WebAssembly.Module, and '${file}' does not.`,
    );
  }
  Object.assign(locations, overrides);
}
