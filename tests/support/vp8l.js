// Lossless WebP, written bit by bit from its specification: for streams that no encoder would choose.
import { join8, words } from './bytes.js';

export class Vp8lWriter {
  #bytes = [];
  #bits = 0;

  constructor(width, height) {
    this.put(0x2f, 8)
      .put(width - 1, 14)
      .put(height - 1, 14)
      .put(1, 4);
  }

  put(value, count) {
    for (let i = 0; i < count; i++, this.#bits++)
      this.#bytes[this.#bits >> 3] |= ((value >> i) & 1) << (this.#bits & 7);
    return this;
  }

  /** Five prefix codes of one symbol each, under which a pixel takes no bits. */
  onlyColor(green, red) {
    for (const symbol of [green, red, 0, 0, 0]) this.put(5 | (symbol << 3), 11);
    return this;
  }

  file() {
    const payload = join8(this.#bytes, this.#bytes.length % 2 ? [0] : []);
    return join8(
      Buffer.from('RIFF'),
      words(payload.length + 12),
      Buffer.from('WEBPVP8L'),
      words(payload.length),
      payload,
    );
  }
}

/**
 * An image of any size in a few dozen bytes. With `tileBits`, it has all three maps of tiles of that size, and `groups`
 * groups of codes.
 */
export function flatWebp(width, height, { tileBits, groups = 1 } = {}) {
  const writer = new Vp8lWriter(width, height);
  const tiles = (value) =>
    writer
      .put(tileBits - 2, 3)
      .put(0, 1)
      .onlyColor(value & 255, value >> 8);
  for (const transform of tileBits ? [0, 1] : []) {
    writer.put(1 | (transform << 1), 3);
    tiles(2);
  }
  // No more transforms, and no cache.
  writer.put(0, 2).put(tileBits ? 1 : 0, 1);
  if (tileBits) tiles(groups - 1);
  for (let group = 0; group < groups; group++) writer.onlyColor(group & 255, 7);
  return writer.file();
}
