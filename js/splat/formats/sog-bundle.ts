// A .sog file: a ZIP archive of a meta.json and its images. Stored entries, as writers leave them, are not copied.
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { inflateExactly } from './inflate.js';
import type { SogFiles } from './sog.js';

const END_OF_DIRECTORY = 0x06054b50;
const DIRECTORY_ENTRY = 0x02014b50;
const LOCAL_HEADER = 0x04034b50;
const [STORED, DEFLATED] = [0, 8];

interface Entry {
  encrypted: boolean;
  method: number;
  packedSize: number;
  size: number;
  offset: number;
}

const damaged = (at: number, what: string): AssetError =>
  new AssetError('invalid-header', `byte ${at}`, `The ZIP archive is damaged: ${what}.`);

/** Writers that stream leave sizes out of the local headers, so only the directory at the end has them. */
function readDirectory(bytes: Uint8Array, view: DataView): Map<string, Entry> {
  let end = bytes.length - 22;
  // A comment of up to 65,535 bytes may follow the last record.
  const earliest = Math.max(0, end - 0xffff);
  while (end >= earliest && view.getUint32(end, true) !== END_OF_DIRECTORY) end--;
  if (end < earliest) {
    const message = 'The ZIP archive has no directory at its end. It may be cut short.';
    throw new AssetError('truncated', `byte ${bytes.length}`, message);
  }
  const zip64 = new AssetError('unsupported-feature', `byte ${end}`, 'ZIP64 archives are not supported. Unpack it.');
  const entries = new Map<string, Entry>();
  let at = view.getUint32(end + 16, true);
  if (at === 0xffffffff) throw zip64;
  for (let left = view.getUint16(end + 10, true); left > 0; left--) {
    if (at + 46 > end || view.getUint32(at, true) !== DIRECTORY_ENTRY) throw damaged(at, 'an entry is missing');
    const [flags, method, name, extra, comment] = [8, 10, 28, 30, 32].map((field) => view.getUint16(at + field, true));
    const [packedSize, size, offset] = [20, 24, 42].map((field) => view.getUint32(at + field, true));
    if ([packedSize, size, offset].includes(0xffffffff)) throw zip64;
    const path = new TextDecoder().decode(bytes.subarray(at + 46, at + 46 + name)).replaceAll('\\', '/');
    // The file systems that most archives are made on ignore letter case.
    entries.set(path.toLowerCase(), { encrypted: (flags & 1) !== 0, method, packedSize, size, offset });
    at += 46 + name + extra + comment;
  }
  return entries;
}

/** The folder of the outermost meta.json, with a final slash: an archive made from a folder has one. */
function findFolder(names: string[]): string {
  const named = (file: string): string[] => names.filter((name) => name.slice(name.lastIndexOf('/') + 1) === file);
  if (named('lod-meta.json').length > 0) {
    const message = 'The ZIP archive holds a streamed SOG. Unpack it, and load its lod-meta.json.';
    throw new AssetError('unsupported-feature', '', message);
  }
  const [meta] = named('meta.json').sort((a, b) => a.split('/').length - b.split('/').length);
  if (meta !== undefined) return meta.slice(0, -'meta.json'.length);
  throw new AssetError('unknown-type', '', 'The file is a ZIP archive without a meta.json, so not a SOG. Unpack it.');
}

export async function openBundle(input: Input): Promise<{ meta: Uint8Array; files: SogFiles }> {
  const { context } = input;
  const bytes = await input.rest();
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const entries = readDirectory(bytes, view);
  const folder = findFolder([...entries.keys()]);

  const files: SogFiles = async ({ name, path }, most) => {
    const entry = entries.get(folder + name.replace(/^\.\//, '').toLowerCase());
    if (!entry) throw new AssetError('companion-unavailable', path, `The archive lacks the file ${quote(name)}.`);
    const { encrypted, method, packedSize, size, offset } = entry;
    if (encrypted || (method !== STORED && method !== DEFLATED)) {
      const how = encrypted ? 'encrypted' : `compressed by ZIP method ${method}`;
      throw new AssetError('unsupported-feature', path, `${quote(name)} is ${how}; it must be stored or deflated.`);
    }
    if (offset + 30 > bytes.length || view.getUint32(offset, true) !== LOCAL_HEADER) {
      throw damaged(offset, `${quote(name)} is not where the directory says`);
    }
    const start = offset + 30 + view.getUint16(offset + 26, true) + view.getUint16(offset + 28, true);
    if (start + packedSize > bytes.length) throw damaged(start, `${quote(name)} reaches past its end`);
    const packed = bytes.subarray(start, start + packedSize);
    if (method === STORED) return packed;
    if (size <= most) return inflateExactly(packed, size, quote(name), context);
    throw new AssetError(
      'invalid-data',
      path,
      `${quote(name)} would inflate to ${size} bytes, far more than it needs.`,
    );
  };
  context.limit('jsonBytes', entries.get(`${folder}meta.json`)?.size ?? 0, 'The size of the JSON in bytes');
  return { meta: await files({ name: 'meta.json', path: '' }, context.limits.jsonBytes), files };
}
