// A ZIP archive as a folder of files.
import type { Channel, CompanionOpener } from '../../runtime/channel.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import type { Stored } from '../reader.js';
import { verifyChecksum } from './crc32.js';
import { innerInput } from './inner-input.js';
import { listEntries, readEntry, type ZipEntry } from './zip.js';

/** A small archive must not inflate to much: parsed, JSON can take 20 times its size. A meta.json has 20 KB. */
const SMALL_ENTRY_BYTES = 4 << 20;

/** Without `.` and `..`, and in lower case: the file systems that most archives are made on ignore letter case. */
function normalPath(path: string): string {
  const steps: string[] = [];
  for (const step of path.toLowerCase().split('/')) {
    if (step === '..') steps.pop();
    else if (step !== '.') steps.push(step);
  }
  return steps.join('/');
}

const depthOf = ({ name }: ZipEntry): number => name.split('/').length;
const folderOf = ({ name }: ZipEntry): string => name.slice(0, name.lastIndexOf('/') + 1);

export class Archive {
  readonly bytes: Uint8Array;
  readonly #context: LoadContext;
  readonly #entries: ZipEntry[];
  readonly #byPath = new Map<string, ZipEntry[]>();

  constructor(bytes: Uint8Array, context: LoadContext) {
    this.bytes = bytes;
    this.#context = context;
    this.#entries = listEntries(bytes);
    for (const entry of this.#entries) {
      const path = normalPath(entry.name);
      if (!this.#byPath.get(path)?.push(entry)) this.#byPath.set(path, [entry]);
    }
  }

  /** The outermost file whose own name matches: an archive made from a folder has that folder at its root. */
  outermost(name: RegExp): ZipEntry | undefined {
    const matches = (entry: ZipEntry): boolean => name.test(entry.name.slice(folderOf(entry).length));
    return this.#entries.filter(matches).sort((a, b) => depthOf(a) - depthOf(b))[0];
  }

  /** The file that `referrer` calls `name`, at the place `path`. */
  find(referrer: ZipEntry, name: string, path: string): ZipEntry {
    const wanted = folderOf(referrer) + name.replace(/^\.\//, '');
    const alike = this.#byPath.get(normalPath(wanted)) ?? [];
    // An archive that was appended to has the newer file last.
    const entry = alike.findLast((one) => one.name === wanted) ?? alike.at(-1);
    if (entry) return entry;
    throw new AssetError('companion-unavailable', path, `The archive lacks the file ${quote(name)}.`);
  }

  /** For the caller to verify. */
  read(entry: ZipEntry): Promise<Stored> {
    return readEntry(this.bytes, entry, this.#context);
  }

  /** Refuses a large entry that would inflate to more than `maxRatio` times its packed size. */
  async readVerified(entry: ZipEntry, maxRatio: number): Promise<Uint8Array> {
    if (entry.size > Math.max(maxRatio * entry.packedSize, SMALL_ENTRY_BYTES)) {
      const message = `${quote(entry.name)} would inflate to ${entry.size} bytes, far more than it needs.`;
      throw new AssetError('invalid-data', '', message);
    }
    const stored = await this.read(entry);
    verifyChecksum(stored, quote(entry.name), `byte ${entry.offset}`);
    return stored.bytes;
  }

  /** An entry as an input, whose companions are the entries round it. Each is inflated when it is first read. */
  open(entry: ZipEntry, maxRatio: number): Input {
    const channelOf = (file: ZipEntry): Channel => {
      const unread = [file];
      return {
        name: file.name,
        length: file.size,
        next: async () => (unread.pop() ? this.readVerified(file, maxRatio) : null),
        close() {},
      };
    };
    const openCompanion: CompanionOpener = async (uri) => channelOf(this.find(entry, uri, ''));
    return innerInput({ channel: channelOf(entry), openCompanion }, this.#context);
  }
}
