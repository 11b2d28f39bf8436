import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../support/random.js';

/**
 * An `intercept` for the test server. `fileOf(url)` gives the file behind a URL, or nothing to leave it alone. While
 * `faults.on`, those replies are delayed, and a `share` of them is spoilt, which `faults.count` counts.
 */
export function faultyReplies(fileOf, { seed, share, maxDelayMs }) {
  const random = seededRandom(seed);
  const spoilers = {
    refused: (response) => response.writeHead(503).end(),
    dropped: (response) => response.destroy(),
    cut: (response, bytes) =>
      response
        .writeHead(200, { 'content-length': bytes.length })
        .write(bytes.subarray(0, bytes.length >> 1), () => response.destroy()),
    garbled: (response, bytes) => response.end(bytes.map((byte) => byte ^ 0x55)),
    halved: (response, bytes) => response.end(bytes.subarray(0, bytes.length >> 1)),
    page: (response) => response.end('<!doctype html><p>Please sign in'),
  };
  const kinds = Object.keys(spoilers);
  const faults = async (request, response) => {
    const file = fileOf(request.url);
    if (!file) return false;
    const bytes = readFileSync(file);
    // Each kind has its turn, so that a short flight meets them all.
    const kind = faults.on && random() < share ? kinds[faults.count++ % kinds.length] : undefined;
    if (faults.on) await sleep(random() * maxDelayMs);
    if (kind) spoilers[kind](response, bytes);
    else response.end(bytes);
    return true;
  };
  return Object.assign(faults, { on: true, count: 0, kinds });
}
