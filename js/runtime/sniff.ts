import { AssetError } from './errors.js';

/** What a file's first bytes say that it is. */
export type Signature = 'ply' | 'gzip' | 'spz' | 'zip' | 'glb' | 'json';

/** How many bytes `sniff` wants to see. */
export const SNIFF_BYTES = 256;

const SIGNATURES: readonly (readonly [Signature, RegExp])[] = [
  ['ply', /^ply[ \t]*[\r\n]/i],
  ['spz', /^NGSP/],
  ['glb', /^glTF/],
  // This matches UTF-16 too, so that the JSON reader can report that encoding.
  ['json', /^\ufffd*[\s\0]*\{[\s\0]*("|\}|$)|^\s+$/],
];

/** Describes what hosts commonly serve instead of a file, with a hint. Returns `undefined` for anything else. */
export function describeNonAsset(head: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(head.subarray(0, SNIFF_BYTES));
  if (/^\s*<(!doctype|html|head|body|\?xml|!--)/i.test(text)) {
    return 'an HTML or XML page, as servers send for a missing or private file. Check the URL.';
  }
  if (text.startsWith('version https://git-lfs')) return 'a Git LFS pointer. Run "git lfs pull" to get the real file.';
  return head.length === 0 ? 'empty.' : undefined;
}

function refuseNonAsset(head: Uint8Array): void {
  const nonAsset = describeNonAsset(head);
  if (nonAsset) throw new AssetError('not-an-asset', '', `The file is ${nonAsset}`);
}

/** Recognises a file by its first bytes. Refuses error pages, Git LFS pointers and empty files. */
export function sniff(head: Uint8Array): Signature | undefined {
  refuseNonAsset(head);
  if (head[0] === 0x1f && head[1] === 0x8b && head[2] === 8) return 'gzip';
  if (head[0] === 0x50 && head[1] === 0x4b && head[2] === 3 && head[3] === 4) return 'zip';
  const text = new TextDecoder().decode(head.subarray(0, SNIFF_BYTES));
  return SIGNATURES.find(([, pattern]) => pattern.test(text))?.[0];
}
