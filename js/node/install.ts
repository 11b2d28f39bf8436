// Imported by each entry that Node resolves to. It only registers functions.
import { readFile } from 'node:fs/promises';
import { type TransferListItem, Worker } from 'node:worker_threads';
import { compileBytes, fetchAndCompile } from '../runtime/compile.js';
import { locations, platform } from '../runtime/platform.js';
import { localPath, openLocal } from './local-file.js';

platform.openLocal = openLocal;

platform.compile = async (_file, url) => {
  const path = localPath(url);
  return path === undefined ? fetchAndCompile(url) : compileBytes(await readFile(path));
};

platform.spawnWorker = () => {
  // Inherited flags such as --input-type or --test would stop a worker from starting.
  const worker = new Worker(locations.workerUrl ?? new URL('./worker.js', import.meta.url), { execArgv: [] });
  return {
    post: (message, transfer) => worker.postMessage(message, transfer as TransferListItem[]),
    onMessage: (listener) => worker.on('message', listener),
    onFailure: (listener) =>
      worker.on('error', listener).on('exit', (code) => listener(`it exited with code ${code}.`)),
    keepAlive: (needed) => (needed ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};
