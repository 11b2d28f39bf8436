import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { Channel } from '../runtime/channel.js';

/** A file that may be served. */
export interface Route {
  type: string;
  headers?: Record<string, string>;
  open(): Promise<Channel> | Channel;
}

/** A status, and a body to be sent as JSON. */
export type Reply = [status: number, body: object];

/** Returns what a `routeKey` refers to: a file, a handler for PUT, or nothing. */
export type Router = (key: string) => Route | { put(request: IncomingMessage): Promise<Reply> } | undefined;

async function* chunksOf(channel: Channel): AsyncGenerator<Uint8Array> {
  // The channel reuses its buffer, while a socket may still hold the chunk before.
  for (let chunk = await channel.next(); chunk; chunk = await channel.next()) yield chunk.slice();
}

/** The key of a URL's path among the routes, which is the same however the path was escaped. */
export function routeKey(url: URL): string {
  return url.pathname.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

async function answer(request: IncomingMessage, response: ServerResponse, router: Router, start: string) {
  const refuse = (status: number): void => void response.writeHead(status).end();
  // Checking `Host` prevents DNS rebinding, in which another site points its own name at loopback to reach this port.
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${request.socket.localPort}`).host);
  if (!hosts.includes(request.headers.host?.toLowerCase() ?? '')) return refuse(403);
  const key = routeKey(new URL(request.url ?? '', 'http://localhost'));
  const route = router(key);
  if (route && 'put' in route) {
    if (request.method !== 'PUT') return refuse(405);
    const [status, body] = await route.put(request);
    return void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }
  if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405);
  if (key === '/') return void response.writeHead(302, { location: start }).end();
  if (!route) return refuse(404);

  const channel = await route.open();
  try {
    response.writeHead(200, {
      'content-type': route.type,
      ...(channel.length !== undefined && { 'content-length': channel.length }),
      'cache-control': 'no-store',
      'cross-origin-resource-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
      ...route.headers,
    });
    await pipeline(request.method === 'GET' ? chunksOf(channel) : [], response);
  } finally {
    channel.close();
  }
}

/** Serves only what `router` finds, on loopback. `/` redirects to `start`. Resolves to the origin. */
export async function serve(router: Router, start: string, port: number): Promise<string> {
  const server = createServer((request, response) => {
    answer(request, response, router, start).catch(() =>
      response.headersSent ? response.destroy() : response.writeHead(404).end(),
    );
  });
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
