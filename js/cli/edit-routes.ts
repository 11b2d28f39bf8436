// The routes that `view --edit` adds to a site: the editor's page, its code, and the only URL that accepts a write.
import { randomUUID, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { EDITOR_FOLDER, EDITOR_HTML, EDITOR_POLICY, SETTINGS_PATH } from '../editor/page.js';
import { bytesChannel } from '../runtime/channel.js';
import { ArgumentError, describe } from '../runtime/errors.js';
import { findInPackage } from './folder-routes.js';
import type { Reply, Route, Router } from './server.js';
import { readSettings, replaceSettings } from './settings-file.js';

const MAX_BODY_BYTES = 4 << 20;

const PAGE: Route = {
  type: 'text/html; charset=utf-8',
  headers: { 'content-security-policy': EDITOR_POLICY },
  open: () => bytesChannel(new TextEncoder().encode(EDITOR_HTML)),
};

/** The server has checked `Host`. A browser sets `Origin`, and no page can change it. */
function isFromEditor({ headers }: IncomingMessage, token: string): boolean {
  const [given, expected] = [headers.authorization ?? '', `Bearer ${token}`].map((text) => Buffer.from(text));
  const hasToken = given.length === expected.length && timingSafeEqual(given, expected);
  return hasToken && headers.origin === `http://${headers.host}`;
}

async function save(request: IncomingMessage, path: string, token: string): Promise<Reply> {
  if (!isFromEditor(request, token))
    return [403, { message: 'Only the page at the address that "splatpack view --edit" last printed may save.' }];
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    return [413, { message: 'The settings are too large.' }];
  try {
    const { expected, settings } = Object(await json(request));
    const { isSaved, ...present } = replaceSettings(path, expected, settings);
    return [isSaved ? 200 : 409, present];
  } catch (error) {
    return [error instanceof ArgumentError || error instanceof SyntaxError ? 400 : 500, { message: describe(error) }];
  }
}

/**
 * Adds the editor for the scene.json at `path` to a site's routes, and returns the URL of its page. The token is in the
 * URL's fragment, so the server never sends it. Only someone who sees the terminal has it.
 */
export function withEditor(site: Router, path: string): [router: Router, address: string] {
  // A file that cannot be edited is rejected now, rather than at the first save.
  readSettings(path);
  const token = randomUUID();
  const router: Router = (key) => {
    if (key === EDITOR_FOLDER) return PAGE;
    if (key === SETTINGS_PATH) return { put: (request) => save(request, path, token) };
    return key.startsWith(EDITOR_FOLDER) ? findInPackage(key.slice(EDITOR_FOLDER.length - 1)) : site(key);
  };
  return [router, `${EDITOR_FOLDER}#${token}`];
}
