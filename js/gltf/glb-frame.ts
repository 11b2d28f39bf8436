import { AssetError } from '../runtime/errors.js';
import { padTo4 } from './components.js';
import { BIN_CHUNK, GLB_MAGIC, JSON_CHUNK } from './container.js';
import { stringifyExactJson } from './exact-json.js';

const HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const SPACE = 0x20;

/**
 * Returns the bytes of a GLB that come before its `binBytes` of binary data, and the file's size, which includes zero
 * padding to a multiple of four. If `binBytes` is zero, the file has no binary chunk.
 */
export function frameGlb(json: object, binBytes: number): { head: Uint8Array<ArrayBuffer>; size: number } {
  let text: Uint8Array;
  try {
    text = new TextEncoder().encode(stringifyExactJson(json));
  } catch (cause) {
    throw new AssetError('limit-exceeded', '', 'The JSON is too long or too deep to write.', { cause });
  }
  const textStart = HEADER_BYTES + CHUNK_HEADER_BYTES;
  const textEnd = textStart + padTo4(text.length);
  const head = new Uint8Array(textEnd + (binBytes > 0 ? CHUNK_HEADER_BYTES : 0));
  const size = head.length + padTo4(binBytes);
  if (size >= 2 ** 32)
    throw new AssetError('limit-exceeded', '', `A GLB holds under 4 GiB, and this one needs ${size} bytes.`);
  const words = new Uint32Array(head.buffer);
  words.set([GLB_MAGIC, 2, size, textEnd - textStart, JSON_CHUNK]);
  head.fill(SPACE, textStart + text.length, textEnd).set(text, textStart);
  if (binBytes > 0) words.set([size - head.length, BIN_CHUNK], textEnd / 4);
  return { head, size };
}
