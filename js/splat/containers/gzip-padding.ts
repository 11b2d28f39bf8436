import type { Inflater } from '../../runtime/platform.js';

/** The last field of a gzip stream is its inflated size, in little-endian order. */
const SIZE_BYTES = 4;

/**
 * Makes a browser's inflater accept gzip that is padded with zeros, as zlib does. A browser fails on any byte past the
 * end, and drops the output that has not been read yet. So zeros are held back until other bytes follow them. The final
 * zeros, among which the stream may end, are written only after all output has been read.
 */
export function allowingPadding(inflater: Inflater): Inflater {
  let heldZeros = 0;
  /** The last four bytes that were written. */
  let lastWord = 0;
  let inflatedBytes = 0;
  /** The value of the size field for each position among the final zeros at which the stream may end. */
  let declaredSizes: number[] = [];

  const write = (bytes: Uint8Array): Promise<void> => {
    for (const byte of bytes.subarray(-SIZE_BYTES)) lastWord = ((lastWord >>> 8) | (byte << 24)) >>> 0;
    return inflater.write(bytes);
  };
  const writeSomeZeros = (): Promise<void> => {
    const zeros = new Uint8Array(Math.min(heldZeros, inflater.chunkBytes));
    heldZeros -= zeros.length;
    return write(zeros);
  };
  return {
    ...inflater,
    async write(bytes) {
      const end = bytes.findLastIndex((byte) => byte !== 0) + 1;
      if (end > 0) {
        while (heldZeros > 0) await writeSomeZeros();
        await write(bytes.subarray(0, end));
      }
      heldZeros += bytes.length - end;
    },
    async end() {
      if (heldZeros > 0) {
        declaredSizes = Array.from({ length: SIZE_BYTES }, (_, zeros) => lastWord >>> (8 * zeros));
        await writeSomeZeros();
      }
      await inflater.end();
    },
    async read() {
      try {
        const bytes = await inflater.read();
        inflatedBytes += bytes?.length ?? 0;
        return bytes;
      } catch (error) {
        // The checksum lies before the size, so a stream that got this far has passed it.
        if (declaredSizes.includes(inflatedBytes % 2 ** 32)) return null;
        throw error;
      }
    },
  };
}
