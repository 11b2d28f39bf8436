// Imported by each entry that Node resolves to. It only registers functions.
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { type TransferListItem, Worker } from 'node:worker_threads';
import { createGunzip, createInflateRaw } from 'node:zlib';
import { compileBytes, fetchAndCompile } from '../runtime/compile.js';
import { AssetError } from '../runtime/errors.js';
import { locations, platform } from '../runtime/platform.js';
import { installedFile, KEEP_INSTALLED } from './installed.js';
import { localPath, openLocal } from './local-file.js';
import { openScratchFile } from './scratch-file.js';

platform.openLocal = openLocal;
platform.openScratch = openScratchFile;

platform.compile = async (file, url) => {
  const path = localPath(url);
  if (path === undefined) return fetchAndCompile(url);
  const bytes = await readFile(path).catch((cause) => {
    if (locations.wasmBase !== undefined) throw cause;
    const installed = installedFile('wasm', file);
    if (installed) return readFile(installed);
    throw new AssetError('module-unavailable', '', `Could not load ${path}. ${KEEP_INSTALLED}`, { cause });
  });
  return compileBytes(bytes);
};

platform.cores = availableParallelism;

platform.spawnWorker = () => {
  const script = installedFile('node', 'worker.js');
  if (!script) throw new Error(`its script was not found. ${KEEP_INSTALLED}`);
  // Inherited flags such as --input-type or --test would stop a worker from starting.
  const worker = new Worker(script, { execArgv: [] });
  return {
    post: (message, transfer) => worker.postMessage(message, transfer as TransferListItem[]),
    onMessage: (listener) => worker.on('message', listener),
    onFailure: (listener) =>
      worker.on('error', listener).on('exit', (code) => listener(`it exited with code ${code}.`)),
    keepAlive: (needed) => (needed ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};

// The allocator recycles blocks up to this size, and would clear them. Larger ones are new pages, which are zero already.
const RECYCLED_BYTES = 32 << 20;

platform.unzeroed = (bytes) => {
  try {
    return bytes <= RECYCLED_BYTES ? Buffer.allocUnsafeSlow(bytes).buffer : undefined;
  } catch {
    // The ordinary allocation reports the lack of memory.
    return undefined;
  }
};

// Node's DecompressionStream is this same zlib, but in chunks so small that it takes far longer.
platform.inflater = (format) => {
  const chunkBytes = 1 << 20;
  const stream = (format === 'gzip' ? createGunzip : createInflateRaw)({ chunkSize: chunkBytes });
  const chunks: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  // An error reaches the reader through the iterator, which listens only once it has been started.
  stream.on('error', () => {});
  return {
    chunkBytes,
    write: (bytes) =>
      new Promise((resolve, reject) => stream.write(bytes, (error) => (error ? reject(error) : resolve()))),
    end: async () => void stream.end(),
    async read() {
      const { value } = await chunks.next();
      // A Buffer's slice() would not copy.
      return value ? new Uint8Array(value.buffer, value.byteOffset, value.length) : null;
    },
    close: () => void stream.destroy(),
  };
};
