import { crc32, deflateSync } from 'node:zlib';
import type { Picture } from '../node/index.js';

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
/** Eight bits a channel, RGBA, and the only compression and filter methods, without interlacing. */
const FORMAT = [8, 6, 0, 0, 0];
/** A row is stored as its difference from the one above. */
const UP_FILTER = 2;

function bigEndian(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([bigEndian(body.length - type.length), body, bigEndian(crc32(body))]);
}

export function encodePng({ width, height, data }: Picture): Uint8Array {
  const stride = 4 * width;
  const rows = new Uint8Array((1 + stride) * height);
  for (let y = 0, at = 0; y < height; y++) {
    rows[at++] = UP_FILTER;
    for (let i = y * stride; i < (y + 1) * stride; i++) rows[at++] = y > 0 ? data[i] - data[i - stride] : data[i];
  }
  const header = chunk('IHDR', bigEndian(width), bigEndian(height), Buffer.from(FORMAT));
  return Buffer.concat([Buffer.from(SIGNATURE), header, chunk('IDAT', deflateSync(rows)), chunk('IEND')]);
}
