import {
  asBytes,
  bytesChannel,
  type CompanionOpener,
  fetchChannel,
  iterableChannel,
  type Opened,
  publicUrl,
  readFailure,
  responseChannel,
  streamChannel,
} from './channel.js';
import { importFeature } from './compile.js';
import { ArgumentError, quote } from './errors.js';
import type { LoadOptions, Source } from './options.js';
import { platform } from './platform.js';
import { untilAborted } from './waiting.js';

function tagOf(value: unknown): string {
  // Unlike instanceof, this holds across frames and VM contexts.
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** Whether opening `source` again gives the same bytes. */
export function isRereadable(source: Source): boolean {
  const kinds = ['String', 'URL', 'ArrayBuffer', 'SharedArrayBuffer', 'Blob', 'File'];
  return ArrayBuffer.isView(source) || kinds.includes(tagOf(source));
}

/** The path, the `File`'s name or the URL of a source, without a URL's query and credentials; `''` if it has none. */
export function nameOf(source: unknown): string {
  const { url, name = '' } = Object(source) as { url?: unknown; name?: unknown };
  const location = String(typeof source === 'string' || source instanceof URL ? source : (url ?? ''));
  // A path may have a # or a ? in it. One letter before the colon is a Windows drive.
  const isPath = platform.openLocal && !/^\w\w+:/.test(location);
  return (isPath ? location : publicUrl(location)) || String(name);
}

const importCompanions = () => importFeature(import('./remote-companions.js'));

function lazyCompanions(requested: string, answered: string, options: LoadOptions): CompanionOpener {
  let open: CompanionOpener | undefined;
  return async (uri, signal) => {
    const { remoteCompanions } = await importCompanions();
    open ??= remoteCompanions(requested, answered, options);
    return open(uri, signal);
  };
}

async function openItself(source: Source, options: LoadOptions): Promise<Opened> {
  if (ArrayBuffer.isView(source)) return { channel: bytesChannel(asBytes(source)) };
  switch (tagOf(source)) {
    case 'String':
    case 'URL': {
      const local = platform.openLocal?.(String(source), options);
      if (local) return local;
      // Such a file will need companions, so the code for them is fetched in parallel with it.
      if (/\.(json|gltf)$/.test(nameOf(source))) importCompanions().catch(() => {});
      const { channel, url } = await fetchChannel(String(source), options);
      return { channel, openCompanion: lazyCompanions(String(source), url, options) };
    }
    case 'ArrayBuffer':
    case 'SharedArrayBuffer':
      return { channel: bytesChannel(asBytes(source as ArrayBuffer)) };
    case 'Blob':
    case 'File': {
      const file = source as File;
      return {
        channel: { ...streamChannel(file.stream()), name: file.name, length: file.size, givesChunksAway: true },
      };
    }
    case 'Response': {
      const response = source as Response;
      const openCompanion = response.url ? lazyCompanions(response.url, response.url, options) : undefined;
      return { channel: responseChannel(response), openCompanion };
    }
  }
  if (typeof source === 'object' && source !== null) {
    if ('getReader' in source) return { channel: streamChannel(source) };
    if (Symbol.asyncIterator in source) return { channel: iterableChannel(source) };
  }
  throw new ArgumentError(
    'A source is a URL, a path, bytes, a Blob, a Response, a stream or an async iterable of bytes.',
  );
}

/** Opens any source. The caller's `resolve` is asked for each companion first. */
export async function openSource(source: Source, options: LoadOptions): Promise<Opened> {
  const opening = openItself(source, options);
  const { channel, openCompanion } = await untilAborted(opening, options.signal).catch((reason) => {
    opening.then((late) => late.channel.close()).catch(() => {});
    throw reason;
  });
  return {
    channel,
    async openCompanion(uri, signal) {
      const resolving = (async () => options.resolve?.(uri))().catch((cause) => {
        throw readFailure(quote(uri), cause);
      });
      const resolved = await untilAborted(resolving, signal);
      if (resolved) return (await openSource(resolved, { ...options, ...(signal && { signal }) })).channel;
      if (openCompanion) return openCompanion(uri, signal);
      throw (await importCompanions()).missingCompanion(uri, options);
    },
  };
}
