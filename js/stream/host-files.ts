// Reading an index and the files that it names, through the caller's `fetch`, `resolve` and `limits`.
import { bytesChannel, type CompanionOpener } from '../runtime/channel.js';
import { LoadContext } from '../runtime/context.js';
import { Input } from '../runtime/input.js';
import type { Source } from '../runtime/options.js';
import { type Retry, withRetries } from '../runtime/retry.js';
import { isRereadable, nameOf, openSource } from '../runtime/source.js';
import { forwardAbort } from '../runtime/waiting.js';
import type { Branch, LodIndex } from '../splat/formats/lod-index.js';
import { readLodIndex } from '../splat/formats/site-index.js';
import type { Parts } from '../splat/parts.js';
import type { LoadSplatsOptions } from '../splat/types.js';
import { loadParts } from '../splat/workers/load.js';
import { Watchdog } from './watchdog.js';

/** Is notified of network use. */
export interface Meter {
  requested(): void;
  received(bytes: number): void;
}

export interface HostedScene {
  index: LodIndex;
  /** Fetches a file that the index names at `path`, and decodes it in a worker. Limits apply to each file alone. */
  load(name: string, path: string, options: LoadSplatsOptions, meter: Meter): Promise<Parts>;
  /** Fetches a branch of the index, and fills that in. */
  loadBranch(branch: Branch, options: LoadSplatsOptions, meter: Meter): Promise<void>;
}

export type SceneOpener = (source: Source, options: LoadSplatsOptions, meter: Meter) => Promise<HostedScene>;

function meteredContext(options: LoadSplatsOptions, meter: Meter): LoadContext {
  let counted = 0;
  return new LoadContext({
    ...options,
    onProgress({ loaded }) {
      meter.received(loaded - counted);
      counted = loaded;
    },
  });
}

async function* chunksOf(input: Input, watchdog: Watchdog): AsyncGenerator<Uint8Array> {
  const next = (): Promise<Uint8Array> => watchdog.watch(input.some());
  for (let bytes = await next(); bytes.length > 0; bytes = await next()) yield bytes;
}

/**
 * Companions are opened with the `fetch` of their index, which finds each file's own `fetch` by the request's signal.
 */
const fetchBySignal = new WeakMap<AbortSignal, LoadSplatsOptions['fetch']>();

type Opener = (uri: string, from?: Input) => Promise<Input>;

function hostedScene(index: LodIndex, openCompanion: CompanionOpener | undefined): HostedScene {
  const { traits } = index;
  async function withFiles<T>(
    path: string,
    options: LoadSplatsOptions,
    meter: Meter,
    use: (open: Opener, watchdog: Watchdog) => Promise<T>,
  ) {
    if (options.signal) fetchBySignal.set(options.signal, options.fetch);
    const watchdog = new Watchdog();
    // File names are relative to the index, which is closed by now, so this empty input takes its place.
    const root = new Input({ channel: bytesChannel(new Uint8Array()), openCompanion }, meteredContext(options, meter));
    const open: Opener = (uri, from = root) => {
      meter.requested();
      return watchdog.watch(from.companion(uri, path));
    };
    return use(open, watchdog).finally(() => root.close());
  }
  return {
    index,
    load: (name, path, options, meter) =>
      withFiles(path, options, meter, async (open, watchdog) => {
        const file = await open(name);
        const resolve = async (uri: string): Promise<Source> => chunksOf(await open(uri, file), watchdog);
        const { sourceAxes = traits.axes } = options;
        const parts = await loadParts(chunksOf(file, watchdog), { ...options, sourceAxes, type: 'sog', resolve });
        return { ...parts, ...traits, axes: parts.axes };
      }),
    loadBranch: ({ file, read }, options, meter) =>
      withFiles('', options, meter, async (open, watchdog) => watchdog.watch(read(await open(index.filenames[file])))),
  };
}

async function readIndex(source: Source, options: LoadSplatsOptions, meter: Meter): Promise<HostedScene> {
  const watchdog = new Watchdog();
  const received = (bytes: number): void => {
    watchdog.restart();
    meter.received(bytes);
  };
  const context = meteredContext(options, { ...meter, received });
  // A site's other files have hashed names, so only its scene.json can be out of date in a cache.
  const caching: Pick<RequestInit, 'cache'> = /scene\.json$/i.test(nameOf(source)) ? { cache: 'no-cache' } : {};
  const routed: LoadSplatsOptions['fetch'] = (url, init) =>
    (fetchBySignal.get(init.signal) ?? options.fetch ?? fetch)(
      url,
      init.signal === options.signal ? { ...caching, ...init } : init,
    );
  meter.requested();
  const opened = await watchdog.watch(openSource(source, { ...options, fetch: routed }));
  const input = new Input(opened, context);
  const index = await watchdog.watch(readLodIndex(input)).finally(() => input.close());
  return hostedScene(index, opened.openCompanion);
}

export const openHostedScene: SceneOpener = (source, options, meter) => {
  const attempt = async (retry?: Retry): Promise<HostedScene> => {
    const own = new AbortController();
    const stopFollowing = forwardAbort(options.signal, own);
    const fetching = retry && { fetch: retry.begin(options.fetch) };
    try {
      return await readIndex(source, { ...options, ...fetching, signal: own.signal }, meter);
    } catch (error) {
      own.abort();
      throw error;
    } finally {
      stopFollowing();
    }
  };
  return isRereadable(source) ? withRetries(attempt, options.signal) : attempt();
};
