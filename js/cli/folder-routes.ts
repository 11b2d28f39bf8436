// Serves a folder as it is at each request, so that a site can be published again while it is being viewed.
import { lstatSync } from 'node:fs';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Channel } from '../runtime/channel.js';
import { openSource } from '../runtime/source.js';
import type { Route } from './server.js';

const TYPES: Record<string, string | undefined> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.webp': 'image/webp',
  '.wasm': 'application/wasm',
};
/** A file of this type cannot run as a page of this origin. */
export const BYTES = 'application/octet-stream';

/** Matches a hidden file, "..", an empty name, and on Windows a backslash or an alternate data stream. */
const FORBIDDEN_NAME = process.platform === 'win32' ? /^\.|^$|[\\:\0]/ : /^\.|^$|\0/;

export const openFile = async (path: string): Promise<Channel> => (await openSource(path, {})).channel;

/** Finds the file that a `routeKey` names under a folder, unless it is hidden or is reached through a link. */
export function findInFolder(folder: string, key: string): Route | undefined {
  const names = Buffer.from(key.replace(/\/$/, '/index.html'), 'latin1').toString().split('/').slice(1);
  let path = folder;
  for (const [i, name] of names.entries()) {
    if (FORBIDDEN_NAME.test(name)) return undefined;
    path = join(path, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!(i === names.length - 1 ? stats?.isFile() : stats?.isDirectory())) return undefined;
  }
  return { type: TYPES[extname(path)] ?? BYTES, open: () => openFile(path) };
}

/** Finds a file of the viewer, the editor, or the rest of the package, which they import. */
export const findInPackage = (key: string): Route | undefined =>
  findInFolder(fileURLToPath(new URL('..', import.meta.url)), key);
