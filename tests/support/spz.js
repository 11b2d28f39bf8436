// Builds SPZ files for tests, with none of the library's code.
import { compress, init } from '@bokuweb/zstd-wasm';
import { hex, join8, words } from './bytes.js';

await init();

/** One splat as the reference library writes it: at (1.5, -2.25, 0.125), turned by (0.2, -0.4, 0.4, 0.8). */
export const ARRAYS = ['00 18 00 00 DC FF 00 02 00', 'BA', 'A6 80 59', '70 60 50', '21 85 1C C9'].map(hex);

export const header = ({ version = 3, count = 1, degree = 0, flags = 0, streams = 0 } = {}) =>
  join8(Buffer.from('NGSP'), words(version, count), [degree, 12, flags, streams]);

/** Before version 4, and without its gzip. */
export const oldSpz = (fields, ...rest) => join8(header(fields), ...ARRAYS, ...rest);

/** Where `streams` are given, `arrays` need only a `length`. */
export function spz4(fields, arrays = ARRAYS, { extensions = [], streams = arrays.map((a) => compress(a, 1)) } = {}) {
  const table = streams.map((stream, i) => words(stream.length, 0, arrays[i].length, arrays[i].length / 2 ** 32));
  const start = header({ version: 4, streams: streams.length, ...fields });
  return join8(start, words(32 + extensions.length, 0, 0, 0), extensions, ...table, ...streams);
}

/** A zstd frame of blocks that each repeat one byte: 4 bytes for each 128 KiB. It does not declare its size. */
export function zstdOfZeros(size, windowLog = 17) {
  const block = (length, isLast) => words((length << 3) | 2 | isLast);
  const whole = Math.ceil(size / 2 ** 17) - 1;
  const blocks = Buffer.alloc(4 * whole, block(2 ** 17, 0));
  return join8(hex('28 B5 2F FD 00'), [(windowLog - 10) << 3], blocks, block(size - whole * 2 ** 17, 1));
}
