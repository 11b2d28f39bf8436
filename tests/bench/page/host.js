// A static host on loopback. It answers from memory, so that the browser sets the pace and the disk does not.
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.json': 'application/json',
  '.wasm': 'application/wasm',
};

function readFile(path) {
  const { mtime, size } = statSync(path);
  const headers = {
    'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    'accept-ranges': 'bytes',
    'cache-control': 'max-age=600',
    'last-modified': mtime.toUTCString(),
    etag: `"${mtime.getTime().toString(16)}-${size.toString(16)}"`,
  };
  return { headers, bytes: readFileSync(path) };
}

/** The start and end of the one range that a request asks for, if it does. */
function rangeOf(request, size) {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
  if (first) return [Number(first), last ? Math.min(size, Number(last) + 1) : size];
  return last ? [Math.max(0, size - Number(last)), size] : undefined;
}

function answerTo(request, { headers, bytes }) {
  if (request.headers['if-none-match'] === headers.etag) return { status: 304, headers };
  const range = rangeOf(request, bytes.length);
  if (!range) return { status: 200, headers: { ...headers, 'content-length': bytes.length }, body: bytes };
  const [start, end] = range;
  if (start >= end) return { status: 416, headers: { 'content-range': `bytes */${bytes.length}` } };
  const part = { 'content-length': end - start, 'content-range': `bytes ${start}-${end - 1}/${bytes.length}` };
  return { status: 206, headers: { ...headers, ...part }, body: bytes.subarray(start, end) };
}

export const sendAtOnce = (response, { status, headers, body }) => response.writeHead(status, headers).end(body);

const files = new Map();

/** Reads a file for all hosts, if that has not been done. */
export const preload = (path) => files.get(path) ?? files.set(path, readFile(path)).get(path);

/** `mounts` maps URL prefixes to folders; the first match wins. `send(response, answer, pathname)` sends each file. */
export async function host(mounts, { send = sendAtOnce, ignoresRange = false } = {}) {
  const server = createServer((request, response) => {
    if (ignoresRange) delete request.headers.range;
    const { pathname } = new URL(request.url, 'http://localhost');
    const prefix = Object.keys(mounts).find((candidate) => pathname.startsWith(candidate));
    const path = prefix && join(mounts[prefix], pathname.slice(prefix.length).replace(/(^|\/)$/, '/index.html'));
    if (!path || !statSync(path, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    send(response, answerTo(request, preload(path)), pathname);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
