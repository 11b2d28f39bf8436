// The code behind each product. This runs where the work is done: on the caller's thread, or in a worker.
import { importFeature } from '../../runtime/compile.js';
import type { Caller, Product, Products, Request } from './request.js';

type Producer<Piece> = (request: Request, caller: Caller) => AsyncIterable<Piece>;

const PRODUCERS: { [Wanted in Product]: () => Promise<Producer<Products[Wanted]>> } = {
  gaussians: async () => (await import('./collect.js')).writeGaussians,
  scene: async () => (await import('./collect.js')).writeGaussians,
  file: async () => (await import('../write/file.js')).writeFile,
  'whole-file': async () => (await import('../write/file.js')).writeWholeFile,
  'sog-folder': async () => (await import('../write/sog/single.js')).writeFolder,
  'streamed-sog': async () => (await import('../write/sog/streamed.js')).writeLevels,
  'sog-runs': async () => (await import('../write/sog/parts.js')).readRuns,
  'sog-part': async () => (await import('../write/sog/parts.js')).writePart,
};

export async function* produce<Wanted extends Product>(
  request: Request<Wanted>,
  caller: Caller,
): AsyncGenerator<Products[Wanted]> {
  const producer: Producer<Products[Wanted]> = await importFeature(PRODUCERS[request.product]());
  yield* producer(request, caller);
}
