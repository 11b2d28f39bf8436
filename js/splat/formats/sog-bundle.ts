// A .sog file: a ZIP archive of a meta.json and its images.
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { verifyChecksum } from '../containers/crc32.js';
import { checkJsonSize } from '../containers/json.js';
import type { SogFiles } from './sog-file.js';
import { listEntries, readEntry, type ZipEntry } from '../containers/zip.js';

const META = 'meta.json';
/** Real ones have 20 KB. Parsed, JSON can take 20 times its size, so a small archive must not inflate to much of it. */
const MOST_INFLATED_META_BYTES = 4 << 20;

/** The file systems that most archives are made on ignore letter case. */
const isSameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** The outermost meta.json: an archive made from a folder has that folder at its root. */
function findMeta(entries: ZipEntry[]): ZipEntry {
  const named = (file: string): ZipEntry[] =>
    entries.filter(({ name }) => isSameName(name.slice(name.lastIndexOf('/') + 1), file));
  if (named('lod-meta.json').length > 0) {
    const message = 'The ZIP archive holds a streamed SOG. Unpack it, and load its lod-meta.json.';
    throw new AssetError('unsupported-feature', '', message);
  }
  const [meta] = named(META).sort((a, b) => a.name.split('/').length - b.name.split('/').length);
  if (meta) return meta;
  throw new AssetError('unknown-type', '', 'The file is a ZIP archive without a meta.json, so not a SOG. Unpack it.');
}

export async function openBundle(input: Input): Promise<SogFiles> {
  const { context } = input;
  const archive = await input.rest();
  const entries = listEntries(archive);
  const meta = findMeta(entries);
  checkJsonSize(meta.size, context);
  if (meta.size > Math.max(meta.packedSize, MOST_INFLATED_META_BYTES)) {
    const message = `${quote(meta.name)} would inflate to ${meta.size} bytes, far more than it needs.`;
    throw new AssetError('invalid-data', '', message);
  }
  const stored = await readEntry(archive, meta, context);
  verifyChecksum(stored, quote(meta.name), `byte ${meta.offset}`);
  return {
    meta: stored.bytes,
    archive,
    async read({ name, path }, checkSize) {
      const wanted = meta.name.slice(0, -META.length) + name.replace(/^\.\//, '');
      const alike = entries.filter((entry) => isSameName(entry.name, wanted));
      // An archive that was appended to has the newer file last.
      const entry = alike.findLast((entry) => entry.name === wanted) ?? alike.at(-1);
      if (!entry) throw new AssetError('companion-unavailable', path, `The archive lacks the file ${quote(name)}.`);
      checkSize(entry.size);
      const stored = await readEntry(archive, entry, context);
      return { bytes: stored.bytes, stored };
    },
  };
}
