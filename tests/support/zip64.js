import { crc32, deflateRawSync } from 'node:zlib';
import { join8, shorts, words } from './bytes.js';

const longs = (...values) => words(...values.flatMap((value) => [value, 0]));

/** A ZIP64 archive, by PKWARE's APPNOTE. `wide` names the numbers that each entry leaves to its extra field. */
export function zip64(files, wide = ['size', 'packedSize', 'offset']) {
  const [body, directory] = [[], []];
  let offset = 0;
  for (const [text, bytes] of Object.entries(files)) {
    const [name, packed] = [Buffer.from(text), deflateRawSync(bytes)];
    const numbers = { size: bytes.length, packedSize: packed.length, offset };
    const narrow = (key) => (wide.includes(key) ? 0xffffffff : numbers[key]);
    const start = join8(shorts(45, 0, 8, 0, 33), words(crc32(bytes)));
    // A time stamp comes first.
    const extra = join8(shorts(0x5455, 1), [0], shorts(1, 8 * wide.length), longs(...wide.map((key) => numbers[key])));
    body.push(
      join8(words(0x04034b50), start, words(packed.length, bytes.length), shorts(name.length, 0), name, packed),
    );
    directory.push(words(0x02014b50), shorts(45), start, words(narrow('packedSize'), narrow('size')));
    directory.push(shorts(name.length, extra.length, 0, 0, 0), words(0, narrow('offset')), name, extra);
    offset += body.at(-1).length;
  }
  const size = join8(...directory).length;
  const end64 = join8(words(0x06064b50), longs(44), shorts(45, 45), longs(0, body.length, body.length, size, offset));
  const locator = join8(words(0x07064b50, 0), longs(offset + size), words(1));
  return join8(...body, ...directory, end64, locator, words(0x06054b50, 0, -1, -1, -1), shorts(0));
}
