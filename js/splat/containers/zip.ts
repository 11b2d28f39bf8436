// Reads a ZIP archive that is in memory. Clause numbers are those of PKWARE's APPNOTE.
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, quote } from '../../runtime/errors.js';
import type { Stored } from '../reader.js';
import { viewOf } from './data-view.js';
import { inflateExactly } from './inflate.js';

const LOCAL_HEADER = { signature: 0x04034b50, bytes: 30 };
const DIRECTORY_ENTRY = { signature: 0x02014b50, bytes: 46 };
const END = { signature: 0x06054b50, bytes: 22 };
const ZIP64_END = { signature: 0x06064b50, bytes: 56 };
const ZIP64_LOCATOR = { signature: 0x07064b50, bytes: 20 };
const ZIP64_EXTRA = 1;
/** Marks a number whose real value is in the ZIP64 extra field. Some tools write it even in a small archive. */
const IN_ZIP64 = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];

export interface ZipEntry {
  /** The entry's path, with forward slashes. */
  name: string;
  encrypted: boolean;
  method: number;
  checksum: number;
  size: number;
  packedSize: number;
  offset: number;
}

const damaged = (at: number, what: string): AssetError =>
  new AssetError('invalid-header', `byte ${at}`, `The ZIP archive is damaged: ${what}.`);

const isAt = (view: DataView, at: number, record: typeof END): boolean =>
  at >= 0 && at + record.bytes <= view.byteLength && view.getUint32(at, true) === record.signature;

const uint64 = (view: DataView, at: number): number => Number(view.getBigUint64(at, true));

/** 4.3.14 to 4.3.16. A comment of up to 65,535 bytes may follow the last record. */
function findDirectory(view: DataView): { start: number; count: number } {
  const latest = view.byteLength - END.bytes;
  let end = latest;
  while (!isAt(view, end, END) || end + view.getUint16(end + 20, true) > latest) {
    if (--end >= latest - 0xffff) continue;
    const message = 'The ZIP archive has no directory at its end. It may be cut short.';
    throw new AssetError('truncated', `byte ${view.byteLength}`, message);
  }
  const locator = end - ZIP64_LOCATOR.bytes;
  if (!isAt(view, locator, ZIP64_LOCATOR)) {
    return { start: view.getUint32(end + 16, true), count: view.getUint16(end + 10, true) };
  }
  const end64 = uint64(view, locator + 8);
  if (!isAt(view, end64, ZIP64_END)) throw damaged(locator, 'its ZIP64 record is missing');
  return { start: uint64(view, end64 + 48), count: uint64(view, end64 + 32) };
}

/** 4.5.3: replaces, in their order, those of `numbers` that are `IN_ZIP64`. */
function widen(numbers: number[], extra: DataView): number[] {
  let at = 0;
  while (at + 4 <= extra.byteLength && extra.getUint16(at, true) !== ZIP64_EXTRA) {
    at += 4 + extra.getUint16(at + 2, true);
  }
  return numbers.map((number) => {
    if (number !== IN_ZIP64 || at + 12 > extra.byteLength) return number;
    at += 8;
    return uint64(extra, at - 4);
  });
}

/** Writers that stream leave sizes out of the local headers, so only the directory at the end has them. */
export function listEntries(archive: Uint8Array): ZipEntry[] {
  const view = viewOf(archive);
  const { start, count } = findDirectory(view);
  const entries: ZipEntry[] = [];
  const decoder = new TextDecoder();
  for (let at = start; entries.length < count; ) {
    if (!isAt(view, at, DIRECTORY_ENTRY)) throw damaged(at, 'an entry is missing');
    const [flags, method, ...lengths] = [8, 10, 28, 30, 32].map((field) => view.getUint16(at + field, true));
    const [checksum, ...numbers] = [16, 24, 20, 42].map((field) => view.getUint32(at + field, true));
    at += DIRECTORY_ENTRY.bytes;
    const [path, extra] = lengths.map((length) => {
      at += length;
      return archive.subarray(at - length, at);
    });
    const [size, packedSize, offset] = widen(numbers, viewOf(extra));
    const name = decoder.decode(path).replaceAll('\\', '/');
    entries.push({ name, encrypted: (flags & 1) !== 0, method, checksum, size, packedSize, offset });
  }
  return entries;
}

/** Returns exactly `entry.size` bytes, whose checksum the caller must verify. A stored entry is not copied. */
export async function readEntry(archive: Uint8Array, entry: ZipEntry, context: LoadContext): Promise<Stored> {
  const { encrypted, method, checksum, size, packedSize, offset } = entry;
  const [view, name, path] = [viewOf(archive), quote(entry.name), `byte ${offset}`];
  if (encrypted || (method !== STORED && method !== DEFLATED)) {
    const how = encrypted ? 'encrypted' : `compressed by ZIP method ${method}`;
    throw new AssetError('unsupported-feature', path, `${name} is ${how}; it must be stored or deflated.`);
  }
  if (!isAt(view, offset, LOCAL_HEADER)) throw damaged(offset, `${name} is not where the directory says`);
  const start = offset + LOCAL_HEADER.bytes + view.getUint16(offset + 26, true) + view.getUint16(offset + 28, true);
  if (start + packedSize > archive.length) throw damaged(offset, `${name} reaches past its end`);
  if (method === STORED && size !== packedSize) throw damaged(offset, `${name} has two sizes`);
  const packed = archive.subarray(start, start + packedSize);
  const bytes = method === STORED ? packed : await inflateExactly(packed, size, name, context);
  return { bytes, checksum };
}
