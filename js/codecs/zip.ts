import { zipSync } from 'fflate';

/** An archive of files that are compressed already. Its bytes do not depend on the time or the time zone. */
export function zip(files: Record<string, Uint8Array>): Uint8Array<ArrayBuffer> {
  return zipSync(files, { level: 0, mtime: new Date(1980, 0, 1, 12) }) as Uint8Array<ArrayBuffer>;
}
