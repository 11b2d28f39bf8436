// Loading off the main thread. worker-tasks.ts is the worker's side.
import { LoadContext } from '../runtime/context.js';
import type { Source } from '../runtime/options.js';
import { shareInput } from '../runtime/remote-input.js';
import { openSource } from '../runtime/source.js';
import type { TaskWorker } from '../runtime/task-worker.js';
import { Moved } from '../runtime/tasks.js';
import { WorkerPool } from '../runtime/worker-pool.js';
import type { Piece } from './reader.js';
import { packedTarget, type Target } from './target.js';
import type { Gaussians, LoadSplatsOptions, ReadOptions, Splats } from './types.js';
import type * as Tasks from './worker-tasks.js';

export type { SplatsHeader, SplatsReceiver } from './worker-tasks.js';

export const splatWorkers = /* @__PURE__ */ new WorkerPool<typeof Tasks>('splat');

async function dealOut(piece: Piece, signal: AbortSignal | undefined): Promise<Moved<Uint8Array>> {
  const transfer = [piece.bytes.buffer as ArrayBuffer];
  const decoded = await splatWorkers.use((worker) => worker.run('decodePiece', piece, { signal, transfer }));
  return new Moved(decoded, [decoded.buffer as ArrayBuffer]);
}

async function withSharedSource<T>(
  source: Source,
  target: Target,
  options: ReadOptions,
  run: (worker: TaskWorker<typeof Tasks>, args: Tasks.DecodeArgs, host: Tasks.DecodeHost) => Promise<T>,
): Promise<T> {
  const context = new LoadContext(options);
  return splatWorkers.use(async (worker) => {
    const { input, host, close } = shareInput(await openSource(source, options), context, options);
    const plain = Object.entries(options).filter(([, value]) => ['string', 'number', 'boolean'].includes(typeof value));
    const delegate = (piece: Piece) => dealOut(piece, options.signal);
    try {
      return await run(worker, { input, target, options: Object.fromEntries(plain) }, { ...host, delegate });
    } finally {
      close();
    }
  });
}

export function decodeInWorker(source: Source, target: Target, options: ReadOptions): Promise<Splats | Gaussians> {
  const { signal } = options;
  return withSharedSource(source, target, options, (worker, args, host) =>
    worker.run('decode', args, { signal, host }),
  );
}

/** Loads packed splats in a worker: whole, or part by part to a receiver, in which case nothing is kept here. */
export function loadSplatsInWorker(source: Source, options: LoadSplatsOptions): Promise<Splats>;
export function loadSplatsInWorker(
  source: Source,
  options: LoadSplatsOptions,
  receiver: Tasks.SplatsReceiver,
): Promise<undefined>;
export async function loadSplatsInWorker(
  source: Source,
  options: LoadSplatsOptions,
  receiver?: Tasks.SplatsReceiver,
): Promise<unknown> {
  const target = packedTarget(options);
  if (!receiver) return decodeInWorker(source, target, options);
  const parts: Tasks.SplatsReceiver = {
    start: (header) => receiver.start(header),
    part: (first, splats) => receiver.part(first, splats),
  };
  return withSharedSource(source, target, options, (worker, args, host) =>
    worker.run('decodeInParts', args, { signal: options.signal, host: { ...host, ...parts } }),
  );
}
