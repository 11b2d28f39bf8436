// The public functions, which are all that a program that never writes has to download.
import { forwardAbort } from '../../runtime/abort.js';
import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import type { EditedSource, SceneSource } from '../edit/types.js';
import type { GaussiansInput } from '../types.js';
import type { ConvertSplatsOptions, StreamedSogOptions, WriteSplatsOptions, WrittenFile } from './types.js';

const importRun = () => importFeature(import('../edit/run.js'));

/** Ends the work behind a stream or an iterator that was dropped half read, and so frees what it holds in a heap. */
const abandoned = /* @__PURE__ */ new FinalizationRegistry<() => void>((end) => end());

/**
 * Writes Gaussians as a file, in the axes that its type is known by unless `axes` is given.
 *
 * @example
 * const bytes = await writeSplats(await readGaussians('scene.ply'), { type: 'spz' });
 */
export async function writeSplats(
  gaussians: GaussiansInput,
  options: WriteSplatsOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  return (await importRun()).runOnArrays('whole-file', [gaussians], options);
}

/**
 * Reads one scene, or merges several, edits the result and writes it as a file. Work is done as the stream is read.
 *
 * @example
 * const blob = await new Response(convertSplats('scene.ply', { type: 'sog', maxShDegree: 1 })).blob();
 */
export function convertSplats(
  sources: SceneSource | EditedSource | readonly (SceneSource | EditedSource)[],
  options: ConvertSplatsOptions,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  expectArgument(typeof options?.type === 'string', "Options must name the type to write, as in { type: 'spz' }.");
  const cancel = new AbortController();
  // Node never frees a signal from `AbortSignal.any` that has a listener, nor the sources that this one holds.
  const { signal } = cancel;
  const chunks = (async function* () {
    const stopFollowing = forwardAbort(options.signal, cancel);
    try {
      yield* (await importRun()).run('file', [sources].flat(), { ...options, signal });
    } finally {
      stopFollowing();
      abandoned.unregister(cancel);
    }
  })();
  // A reader that has gone away makes no further call that could notice the abort.
  signal.addEventListener('abort', () => void chunks.return().catch(() => {}));
  // The stream keeps this alive, and no closure here may. Chromium collects a stream's own object while it still reads it.
  const source: UnderlyingDefaultSource<Uint8Array<ArrayBuffer>> = {
    async pull(controller) {
      const { done, value } = await chunks.next();
      signal.throwIfAborted();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => cancel.abort(reason),
  };
  abandoned.register(source, () => cancel.abort(), cancel);
  return new ReadableStream(source, { highWaterMark: 0 });
}

/**
 * Writes levels of detail, finest first, as a streamed SOG. Yields each file as it is ready, and `lod-meta.json` last.
 * One source that is a streamed SOG itself keeps its levels and its environment.
 *
 * @example
 * for await (const { path, bytes } of writeStreamedSog(['full.ply', 'half.ply', 'quarter.ply'])) await save(path, bytes);
 */
export function writeStreamedSog(
  levels: readonly (SceneSource | EditedSource)[],
  options: StreamedSogOptions = {},
): AsyncGenerator<WrittenFile> {
  const work = (async function* () {
    yield* (await importRun()).run('streamed-sog', levels, options);
  })();
  // The caller gets another iterator, which can be collected while `work` is still there to be ended.
  const files = (async function* () {
    yield* work;
  })();
  abandoned.register(files, () => void work.return(undefined).catch(() => {}));
  return files;
}
