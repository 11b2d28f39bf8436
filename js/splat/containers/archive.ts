// A ZIP archive as a folder of files.
import type { Channel, CompanionOpener } from '../../runtime/channel.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import type { Stored } from '../reader.js';
import { verifyChecksum } from './crc32.js';
import { innerInput } from './inner-input.js';
import { listEntries, readEntry, type ZipEntry } from './zip.js';

/** Limits what a small archive may inflate to, since parsed JSON can take 20 times its size. A meta.json is 20 KB. */
const SMALL_ENTRY_BYTES = 4 << 20;

/** Removes `.` and `..`, and lowers the case, because most archives come from file systems that ignore letter case. */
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

  /** Finds the matching file that is nearest the root. An archive made from a folder has its files one level down. */
  outermost(name: RegExp): ZipEntry | undefined {
    const matches = (entry: ZipEntry): boolean => name.test(entry.name.slice(folderOf(entry).length));
    return this.#entries.filter(matches).sort((a, b) => depthOf(a) - depthOf(b))[0];
  }

  /** Finds the file that `referrer` calls `name`. `path` locates that reference, for an error. */
  find(referrer: ZipEntry, name: string, path: string): ZipEntry {
    const wanted = folderOf(referrer) + name.replace(/^\.\//, '');
    const alike = this.#byPath.get(normalPath(wanted)) ?? [];
    // An archive that was appended to has the newer file last.
    const entry = alike.findLast((one) => one.name === wanted) ?? alike.at(-1);
    if (entry) return entry;
    throw new AssetError('companion-unavailable', path, `The archive lacks the file ${quote(name)}.`);
  }

  /** Reads an entry without verifying its checksum, which is left to the caller. */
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

  /** Opens an entry as an input, with the other entries as its companions. Each is inflated when it is first read. */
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
