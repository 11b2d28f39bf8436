import type { Asset } from './asset.js';
import type { GltfImage } from './types.js';

const IMAGE_SIGNATURES: readonly (readonly [string, RegExp])[] = [
  ['png', /^\x89PNG/],
  ['jpeg', /^\xff\xd8\xff/],
  ['webp', /^RIFF.{4}WEBP/s],
  ['ktx2', /^\xabKTX 20/],
  ['avif', /^.{4}ftypavi/s],
];

/** An image's bytes, wherever the file keeps them, and their type. */
export function imageOf(asset: Asset, index: number): Omit<GltfImage, 'name'> {
  const { bytes: embedded, view } = asset.tables.images[index];
  const bytes = embedded ?? asset.images[index] ?? asset.views[view] ?? null;
  const head = String.fromCharCode(...(bytes?.subarray(0, 12) ?? []));
  const found = IMAGE_SIGNATURES.find(([, signature]) => signature.test(head));
  const json = asset.json.images?.[index];
  const declared = json?.mimeType ?? json?.uri?.match(/^data:(image\/[^;,]+)/i)?.[1] ?? null;
  return { bytes, mimeType: found ? `image/${found[0]}` : declared };
}
