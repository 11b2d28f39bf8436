import type { Input } from '../../runtime/input.js';

const isBlank = (byte: number): boolean => byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;

/**
 * Reads a file to its end, and warns if more than white space lies there: the declared count may be too small.
 * `leftover` was consumed from the input but not used.
 */
export async function checkEnd(input: Input, leftover: Uint8Array = new Uint8Array()): Promise<void> {
  const end = input.offset - leftover.length;
  let blank = leftover.every(isBlank);
  for (let bytes = await input.some(); bytes.length > 0; bytes = await input.some()) blank &&= bytes.every(isBlank);
  if (blank) return;
  const message = `${input.offset - end} bytes follow the last splat that the header declares, and were ignored.`;
  input.context.warn({ code: 'trailing-data', path: `byte ${end}`, message });
}
