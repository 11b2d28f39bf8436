import { AssetError, quote } from '../../runtime/errors.js';
import { describeNonAsset } from '../../runtime/sniff.js';
import { viewOf } from './data-view.js';

export interface WebpImage {
  width: number;
  height: number;
  /** The payload of its VP8L chunk. */
  bytes: Uint8Array;
}

const tagAt = (bytes: Uint8Array, at: number): string => String.fromCharCode(...bytes.subarray(at, at + 4));

export const isWebp = (bytes: Uint8Array): boolean => tagAt(bytes, 0) === 'RIFF' && tagAt(bytes, 8) === 'WEBP';

/** Finds the image in a lossless WebP, so that its size can be checked before anything is decoded. */
export function findWebpImage(bytes: Uint8Array, name: string, path: string): WebpImage {
  const view = viewOf(bytes);
  const nonAsset = describeNonAsset(bytes);
  if (nonAsset) throw new AssetError('not-an-asset', path, `${quote(name)} is ${nonAsset}`);
  if (!isWebp(bytes)) throw new AssetError('wrong-type', path, `${quote(name)} is not a WebP.`);
  for (let at = 12; at + 13 <= bytes.length; ) {
    const length = view.getUint32(at + 4, true);
    const tag = tagAt(bytes, at);
    if (tag === 'VP8 ' || tag === 'ANMF') {
      const message = `${quote(name)} is a lossy or animated WebP, which cannot hold splats. A CDN may have re-encoded it.`;
      throw new AssetError('unsupported-feature', path, message);
    }
    if (tag === 'VP8L' && at + 8 + length <= bytes.length) {
      const sides = view.getUint32(at + 9, true);
      const [width, height] = [(sides & 0x3fff) + 1, ((sides >>> 14) & 0x3fff) + 1];
      return { width, height, bytes: bytes.subarray(at + 8, at + 8 + length) };
    }
    at += 8 + length + (length % 2);
  }
  throw new AssetError('truncated', path, `${quote(name)} ends before its image does. It may be cut short.`);
}
