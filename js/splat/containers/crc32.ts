import { AssetError } from '../../runtime/errors.js';
import type { Stored } from '../reader.js';
import { viewOf } from './data-view.js';

/** Entry `256·k + b` is the remainder of the byte `b` followed by `k` zero bytes. */
function makeTable(): Int32Array {
  const table = new Int32Array(8 * 256);
  for (let byte = 0; byte < 256; byte++) {
    let rest = byte;
    for (let bit = 1; bit <= 64; bit++) {
      rest = (rest >>> 1) ^ (rest & 1 ? 0xedb88320 : 0);
      if (bit % 8 === 0) table[256 * (bit / 8 - 1) + byte] = rest;
    }
  }
  return table;
}

const TABLE = /* @__PURE__ */ makeTable();

/** ZIP's checksum, eight bytes at a step. */
export function crc32(bytes: Uint8Array): number {
  const [table, view, length] = [TABLE, viewOf(bytes), bytes.length];
  let crc = -1;
  let at = 0;
  for (; at + 8 <= length; at += 8) {
    const a = crc ^ view.getInt32(at, true);
    const b = view.getInt32(at + 4, true);
    crc = table[768 + (b & 255)] ^ table[512 + ((b >>> 8) & 255)] ^ table[256 + ((b >>> 16) & 255)] ^ table[b >>> 24];
    crc ^= table[1792 + (a & 255)] ^ table[1536 + ((a >>> 8) & 255)];
    crc ^= table[1280 + ((a >>> 16) & 255)] ^ table[1024 + (a >>> 24)];
  }
  for (; at < length; at++) crc = table[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

export function verifyChecksum({ bytes, checksum }: Stored, name: string, path: string): void {
  if (crc32(bytes) === checksum) return;
  throw new AssetError('decode-failed', path, `${name} does not match its checksum. The ZIP archive is damaged.`);
}
