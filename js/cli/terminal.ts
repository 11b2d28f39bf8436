// Any text from a file goes through `printable` before the command line prints it.

import type { Counts } from '../convert/request.js';
import type { Progress } from '../node/index.js';

const UNPRINTABLE = /[\p{Cc}\p{Bidi_C}\u2028\u2029]/gu;
const CLEAR_LINE = '\r\x1b[K';
const BAR_CELLS = 24;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Puts text on one line, and escapes each character that a terminal would interpret. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, escaped);

/** JSON with the same guarantee. `JSON.stringify` escapes only the first 32 control characters. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

export function formatBytes(bytes: number): string {
  const unit = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** unit).toPrecision(3))} ${['bytes', 'kB', 'MB', 'GB'][unit]}`;
}

/** Formats the counts at the end of a summary. */
export function formatCounts(counts: Counts | null | undefined): string {
  // toLocaleString would take longer to start than a small file takes to convert.
  const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');
  return counts ? `; ${grouped(counts.read)} splats in, ${grouped(counts.written)} out` : '';
}

/** Prints a line on stderr, in place of the progress bar if there is one. */
export const printLine = (line: string): void => console.error(`${process.stderr.isTTY ? CLEAR_LINE : ''}${line}`);

/** Runs `work` with a bar on stderr, if that is a terminal, and erases it afterwards. */
export async function withProgress<T>(
  isQuiet: boolean,
  activity: string,
  work: (onProgress: (progress: Progress & { fraction?: number }) => void) => Promise<T>,
): Promise<T> {
  if (isQuiet || !process.stderr.isTTY) return work(() => {});
  let shown = '';
  const draw = ({ loaded, total, fraction }: Progress & { fraction?: number }): void => {
    const share = fraction ?? (total ? loaded / total : 0);
    const bar = '#'.repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, '-');
    const state = share < 1 && fraction === undefined ? 'reading' : activity;
    const line = total || fraction ? `[${bar}] ${Math.floor(100 * share)}% ${state}` : `${formatBytes(loaded)} read`;
    if (line !== shown) process.stderr.write(CLEAR_LINE + line);
    shown = line;
  };
  try {
    return await work(draw);
  } finally {
    process.stderr.write(CLEAR_LINE);
  }
}
