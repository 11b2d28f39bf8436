import { importFeature } from '../runtime/compile.js';
import { AssetError } from '../runtime/errors.js';
import type { Input } from '../runtime/input.js';
import { SNIFF_BYTES, sniff } from '../runtime/sniff.js';

export const GLB_MAGIC = 0x46546c67;
export const JSON_CHUNK = 0x4e4f534a;
export const BIN_CHUNK = 0x004e4942;

export interface Container {
  type: 'glb' | 'gltf';
  text: Uint8Array;
  bin?: Uint8Array;
}

async function readWords(input: Input, count: number, what: string): Promise<number[]> {
  const { buffer, byteOffset } = await input.take(4 * count, what);
  const view = new DataView(buffer, byteOffset);
  return Array.from({ length: count }, (_, i) => view.getUint32(4 * i, true));
}

/** Leaves out a byte order mark, and the NULs that some writers pad a chunk with. */
function trimJson(text: Uint8Array): Uint8Array {
  const start = text[0] === 0xef && text[1] === 0xbb && text[2] === 0xbf ? 3 : 0;
  return text.subarray(start, text.findLastIndex((byte) => byte !== 0 && byte !== 0x20) + 1);
}

async function readGlb(input: Input, checkJsonSize: (size: number) => void): Promise<Container> {
  const { context } = input;
  const [, version, length] = await readWords(input, 3, 'the GLB header');
  if (version !== 2) throw new AssetError('unsupported-version', 'byte 4', `This is GLB ${version}; only 2 is read.`);
  input.expect(length - input.offset, 'the GLB');

  let text: Uint8Array | undefined;
  let bin: Uint8Array | undefined;
  // Chunks after these two belong to extensions, which readers must skip.
  while (!text || (!bin && input.offset + 8 <= length)) {
    const path = `byte ${input.offset}`;
    const [size, type] = await readWords(input, 2, 'a chunk header');
    if (!text && type !== JSON_CHUNK) throw new AssetError('invalid-header', path, 'A GLB must start with its JSON.');
    if (text && type !== BIN_CHUNK) break;
    if (!text) checkJsonSize(size);
    if (size % 4) context.warn({ code: 'misaligned', path, message: `A GLB chunk's length, ${size}, is not padded.` });
    const chunk = await input.take(size, text ? 'the binary chunk' : 'the JSON chunk');
    if (text) bin = chunk;
    else text = trimJson(chunk);
  }
  await input.drain();
  if (input.offset !== length) {
    const message = `The GLB header gives a length of ${length} bytes, but the file has ${input.offset}.`;
    if (input.offset < length) throw new AssetError('truncated', `byte ${input.offset}`, message);
    context.warn({ code: 'trailing-data', path: `byte ${length}`, message });
  }
  return { type: 'glb', text, ...(bin && { bin }) };
}

/** Identifies a file that has turned out not to be glTF, and throws if its type is recognised. */
export async function refuseForeignType(bytes: Uint8Array): Promise<void> {
  (await importFeature(import('../runtime/foreign-types.js'))).refuseForeign(bytes);
}

/** Reads the whole file. If it is already in memory, the result holds views of it. */
export async function readContainer(input: Input): Promise<Container> {
  const checkJsonSize = (size: number): void => input.context.limit('jsonBytes', size, 'The size of the JSON in bytes');
  const head = await input.peek(SNIFF_BYTES);
  const signature = sniff(head);
  if (signature === 'glb') return readGlb(input, checkJsonSize);
  if (signature && signature !== 'json') {
    const hint = signature === 'zip' || signature === 'gzip' ? 'Unpack it, or for splats use' : 'Use';
    throw new AssetError('wrong-type', '', `This is a ${signature} file, not glTF. ${hint} loadSplats.`);
  }
  if (!/^\s*(\{|$)/.test(new TextDecoder().decode(head.slice()))) {
    await refuseForeignType(head);
    throw new AssetError('unknown-type', '', 'This is not glTF: it is neither a GLB nor a JSON object in UTF-8.');
  }
  return { type: 'gltf', text: trimJson(await input.rest(checkJsonSize)) };
}
