import { AssetError, describe } from './errors.js';
import { inFolder, locations, platform } from './platform.js';
import { describeNonAsset } from './sniff.js';

/**
 * One of our `.wasm` files. `url` is a function so that importing does no work, and has a literal for bundlers to find.
 */
export interface WasmFile {
  file: string;
  url(): URL;
}

const compiled = new Map<string, Promise<WebAssembly.Module>>();

/**
 * A cancel function for each of our own files that is downloading. A slow connection looks the same as a hung request,
 * so only a caller that will retry, such as the viewer, may call them.
 */
export const ownDownloads = new Set<() => void>();

export async function compileBytes(bytes: Uint8Array<ArrayBuffer>): Promise<WebAssembly.Module> {
  const nonAsset = describeNonAsset(bytes);
  if (nonAsset) throw new Error(`it is ${nonAsset}`);
  return WebAssembly.compile(bytes);
}

/** Keeps a download among `ownDownloads` until it has ended. */
export function asOwnDownload<T>(download: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const giveUp = (): void => controller.abort();
  ownDownloads.add(giveUp);
  return download(controller.signal).finally(() => ownDownloads.delete(giveUp));
}

// This avoids compileStreaming, which fails on hosts that send the wrong MIME type. Our modules are small anyway.
export async function fetchAndCompile(url: string): Promise<WebAssembly.Module> {
  const bytes = await asOwnDownload(async (signal) => {
    const response = await fetch(url, { signal });
    const { ok, status } = response;
    if (!ok) throw Object.assign(new Error(`the server answered with status ${status}.`), { status });
    return response.arrayBuffer();
  });
  return compileBytes(new Uint8Array(bytes));
}

type Locatable = { file: string; url(): URL | string };

async function obtain({ file, url }: Locatable): Promise<WebAssembly.Module> {
  const { wasmBase, wasmModules } = locations;
  if (wasmModules?.[file]) return wasmModules[file];
  let href = file;
  try {
    // `url` throws where a module has no URL of its own, as in an edge worker.
    href = wasmBase === undefined ? String(url()) : inFolder(wasmBase, file);
    return await (platform.compile?.(file, href) ?? fetchAndCompile(href));
  } catch (cause) {
    if (cause instanceof AssetError) throw cause;
    const hint =
      "Serve the package's dist/wasm folder, and name it with configure({ wasmBase }). In an edge worker, import wasmModules from splatpack/wasm/modules.js for configure({ wasmModules }).";
    throw new AssetError('module-unavailable', '', `Could not load ${href}: ${describe(cause)} ${hint}`, { cause });
  }
}

/** Compiles a file once. A failure is not remembered, so the next load tries again. */
export function compile(wasm: Locatable): Promise<WebAssembly.Module> {
  let module = compiled.get(wasm.file);
  if (!module) {
    module = obtain(wasm);
    module.catch(() => compiled.delete(wasm.file));
    compiled.set(wasm.file, module);
  }
  return module;
}

type InstantiateWasm = (imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) => void;

/** Runs an Emscripten factory on a module that is compiled already. */
export function startEmscripten<Api>(
  factory: (options: { instantiateWasm: InstantiateWasm }) => Promise<Api>,
  module: WebAssembly.Module,
): Promise<Api> {
  return new Promise((resolve, reject) => {
    // The hook cannot report a failure, so it rejects our promise instead of Emscripten's.
    const instantiateWasm: InstantiateWasm = (imports, receive) => {
      WebAssembly.instantiate(module, imports).then(receive).catch(reject);
    };
    factory({ instantiateWasm }).then(resolve, reject);
  });
}

/** Awaits a dynamic import of one of our own chunks, which a network can fail to deliver. */
export function importFeature<T>(importing: Promise<T>): Promise<T> {
  return importing.catch((cause) => {
    throw new AssetError('module-unavailable', '', `Could not load part of splatpack: ${describe(cause)}`, { cause });
  });
}
