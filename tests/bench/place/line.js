// The line between a visitor and a static host. It gzips text and WASM as hosts do, counts what it sends, and can be slow.
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { sendAtOnce } from '../page/host.js';

/** Responses take turns in packets of this size. */
const PACKET_BYTES = 16_384;
/** A timer may fire this late without costing the line any time. */
const SLACK_MS = 4;

const zipped = new WeakMap();

function compressed(answer) {
  const { status, headers, body } = answer;
  if (status !== 200 || !/text|json|wasm/.test(headers['content-type'])) return answer;
  if (!zipped.has(body)) zipped.set(body, gzipSync(body));
  const { length } = zipped.get(body);
  const encoding = { 'content-encoding': 'gzip', 'content-length': length };
  return { status, headers: { ...headers, ...encoding }, body: zipped.get(body) };
}

export class Line {
  /** For each request: its `path`, the `bytes` of its body that were sent, and when it `began`. */
  requests = [];
  /** While this is true, requests get no answer. */
  isCut = false;
  #packets = [];
  #speed;
  #busyUntil = 0;

  /** `speed` is `{ megabits, latencyMs }`. Without it, every answer is sent at once. */
  constructor(speed) {
    this.#speed = speed;
  }

  async send(response, answer, path) {
    if (this.isCut) return;
    const { status, headers, body = Buffer.alloc(0) } = compressed(answer);
    const request = { path, began: Date.now(), bytes: this.#speed ? 0 : body.length };
    this.requests.push(request);
    if (!this.#speed) return sendAtOnce(response, { status, headers, body });

    await sleep(this.#speed.latencyMs);
    response.writeHead(status, headers);
    while (request.bytes < body.length && !response.destroyed) {
      const packet = body.subarray(request.bytes, request.bytes + PACKET_BYTES);
      const now = performance.now();
      this.#busyUntil = Math.max(now - SLACK_MS, this.#busyUntil) + (8 * packet.length) / this.#speed.megabits / 1000;
      if (this.#busyUntil > now) await sleep(this.#busyUntil - now);
      response.write(packet);
      request.bytes += packet.length;
      this.#packets.push({ time: Date.now(), bytes: packet.length });
    }
    response.end();
  }

  /** The bytes that a slow line had sent by a time of `Date.now()`. */
  bytesBy(time) {
    return this.#packets.reduce((sum, packet) => sum + (packet.time <= time ? packet.bytes : 0), 0);
  }
}
