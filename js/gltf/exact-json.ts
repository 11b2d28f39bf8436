// JSON that is parsed only to be written again. A double would round a number such as a 64-bit id, so a number with more
// digits than a double holds is carried as a marked string, and is written as it was read.

/** A double holds any decimal of this many significant digits. */
const SAFE_DIGITS = 15;
/** The mark is random, so that no string in a file contains it. */
const MARK = `number-${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(.*?)"`, 'g');
/** An escape, a quotation mark, or a number that is long enough to be at risk. */
const TOKEN = /\\.|"|(?<![\d.e+-])-?(\d[\d.]{15,})(?:e[+-]?\d+)?/gi;

/** `bytes` are known to be valid JSON. */
export function parseExactJson<T>(bytes: Uint8Array): T {
  let isInString = false;
  const markLongNumber = (token: string, digits?: string): string => {
    if (token === '"') isInString = !isInString;
    if (isInString || !digits || String(Number(token)) === token) return token;
    const significant = /[1-9](?:\d*[1-9])?/.exec(digits.replace('.', ''))?.[0] ?? '';
    return significant.length > SAFE_DIGITS ? `"${MARK}${token}"` : token;
  };
  // A decoder refuses shared memory in some browsers.
  const text = new TextDecoder().decode(bytes.buffer instanceof ArrayBuffer ? bytes : bytes.slice());
  return JSON.parse(text.replace(TOKEN, markLongNumber));
}

export const stringifyExactJson = (json: object): string => JSON.stringify(json).replace(MARKED, '$1');
