// The script of a worker in Node.
import { parentPort, type TransferListItem } from 'node:worker_threads';
import { serve } from '../worker/serve.js';
import './install.js';

serve({
  post: (message, transfer) => parentPort?.postMessage(message, transfer as TransferListItem[]),
  onMessage: (listener) => parentPort?.on('message', listener),
});
