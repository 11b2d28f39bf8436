import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join, posix } from 'node:path';
import { pipeline } from 'node:stream';

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.wasm': 'application/wasm',
  '.webp': 'image/webp',
  '.svg': 'image/svg+xml',
};

/**
 * Serves folders on loopback. `mounts` maps URL prefixes, such as '/data/', to folders; the first match wins.
 * `intercept(request, response)` may answer first, by returning true. `requests` lists every path asked for.
 */
export async function serve(mounts, { intercept, headers = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = posix.normalize(decodeURIComponent(new URL(request.url, 'http://localhost').pathname));
    requests.push(path);
    if (await intercept?.(request, response)) return;
    const prefix = Object.keys(mounts).find((candidate) => path.startsWith(candidate));
    const file = prefix && join(mounts[prefix], path.slice(prefix.length), path.endsWith('/') ? 'index.html' : '');
    const stats = file && statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return response.writeHead(404, headers).end('Not found');
    const type = TYPES[extname(file)] ?? 'application/octet-stream';
    response.writeHead(200, { 'content-type': type, 'content-length': stats.size, ...headers });
    // A client that goes away, or a file that is removed meanwhile, fails this one request.
    pipeline(createReadStream(file), response, () => {});
  });
  // A busy client could send a request on an idle connection just as the server closes it.
  server.keepAliveTimeout = 0;
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
