import { open, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Channel, type Opened, readFailure } from '../runtime/channel.js';
import { ArgumentError, AssetError, describe, quote } from '../runtime/errors.js';
import type { LoadOptions } from '../runtime/options.js';

const CHUNK_BYTES = 1 << 20;

/** One letter before the colon is a Windows drive. */
const SCHEME = /^[a-z][a-z\d+.-]+:/i;

/** The path that a location names; `undefined` for a URL that `fetch` serves. */
export function localPath(location: string): string | undefined {
  try {
    if (/^file:/i.test(location)) return fileURLToPath(location);
  } catch (cause) {
    throw new ArgumentError(`${quote(location)} names no local file: ${describe(cause)}`);
  }
  return /^([a-z][a-z\d+.-]+:\/\/|data:|blob:)/i.test(location) ? undefined : location;
}

async function fileChannel(path: string): Promise<Channel> {
  const fail = (cause: unknown): never => {
    throw readFailure(quote(path), cause, (cause as NodeJS.ErrnoException).message.replace(/, \w+ '.*/s, ''));
  };
  const file = await open(path).catch(fail);
  const stats = await file.stat();
  // A pipe has no length.
  const length = stats.isFile() ? stats.size : undefined;
  const buffers = [0, 1].map(() => new Uint8Array(Math.min(CHUNK_BYTES, length || CHUNK_BYTES)));
  const read = async (): Promise<Uint8Array | null> => {
    const [buffer] = buffers.reverse();
    const { bytesRead } = await file.read(buffer, 0, buffer.length, null).catch(fail);
    return bytesRead > 0 ? buffer.subarray(0, bytesRead) : null;
  };
  let ahead: Promise<Uint8Array | null> | undefined;
  return {
    name: basename(path),
    length,
    async next() {
      const chunk = await (ahead ?? read());
      // The next chunk is read while this one is decoded, except from a pipe, where a read may never end.
      ahead = chunk && length ? read() : undefined;
      ahead?.catch(() => {});
      return chunk;
    },
    close: () => void file.close().catch(() => {}),
  };
}

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Exporters leave a bare "%" unescaped, so only what is valid percent-encoding is decoded. */
function decodeUri(uri: string): string {
  return uri.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

async function companionPath(uri: string, folder: string, root: string): Promise<string> {
  const forbidden = (why: string, option: string, hint: string): AssetError =>
    new AssetError('uri-forbidden', '', `${quote(uri)} ${why}`, { option, hint });
  if (SCHEME.test(uri) || uri.startsWith('//')) {
    throw forbidden(
      'is not a relative path, and a local file makes no requests.',
      'resolve',
      'Pass resolve(uri) to supply it.',
    );
  }
  const outside = (): AssetError => forbidden("lies outside the asset's folder.", 'root', 'Widen that with root.');
  const path = resolve(folder, decodeUri(uri).replaceAll('\\', '/'));
  if (!isInside(root, path)) throw outside();
  // A link inside the folder may lead out of it. A missing file is reported when it is opened.
  const real = await Promise.all([realpath(root), realpath(path)]).catch(() => undefined);
  if (real && !isInside(...real)) throw outside();
  return path;
}

export function openLocal(location: string, options: LoadOptions): Promise<Opened> | undefined {
  const path = localPath(location);
  if (path === undefined) return undefined;
  const folder = dirname(resolve(path));
  const root = resolve(options.root ?? folder);
  return fileChannel(path).then((channel) => ({
    channel,
    openCompanion: async (uri) => fileChannel(await companionPath(uri, folder, root)),
  }));
}
