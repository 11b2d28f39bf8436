// The JSON files that splats come in: telling them apart, parsing them, and checking their values.
import { AssetError, describe, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';

export type JsonObject = Record<string, unknown>;
export type JsonKind = 'sog' | 'lod' | 'gltf';

const KINDS: readonly (readonly [JsonKind, RegExp])[] = [
  ['sog', /^(means|quats|scales|sh0|shN)$/],
  ['lod', /^(lodLevels|filenames|tree)$/],
  ['gltf', /^(accessors|buffers|bufferViews|extensionsUsed|images|materials|meshes|nodes|scenes?)$/],
];

/** How far `jsonKind` looks. A telling key is nearly always in the first hundred bytes. */
const PEEK_BYTES = [4096, 4 << 20];

/** Says how deep a document, or its start, is nested. `onKey` sees the outermost keys, and ends the scan with true. */
function scan(bytes: Uint8Array, onKey?: (key: string) => boolean): number {
  let [depth, deepest, start, end] = [0, 0, 0, 0];
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (byte === 0x22) {
      for (start = ++i; i < bytes.length && bytes[i] !== 0x22; ) i += bytes[i] === 0x5c ? 2 : 1;
      end = Math.min(i, start + 32);
    } else if (byte === 0x7b || byte === 0x5b) deepest = Math.max(deepest, ++depth);
    else if (byte === 0x7d || byte === 0x5d) depth--;
    else if (byte === 0x3a && depth === 1 && onKey?.(String.fromCharCode(...bytes.subarray(start, end)))) break;
  }
  return deepest;
}

/** What a JSON file is, by its outermost keys. Consumes nothing. */
export async function jsonKind(input: Input): Promise<JsonKind | undefined> {
  let kind: JsonKind | undefined;
  let hasAsset = false;
  for (const bytes of PEEK_BYTES) {
    scan(await input.peek(bytes), (key) => {
      hasAsset ||= key === 'asset';
      kind = KINDS.find(([, keys]) => keys.test(key))?.[0];
      return kind !== undefined;
    });
    if (kind) return kind;
  }
  return hasAsset ? 'gltf' : undefined;
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isCount = (value: unknown, most = 2 ** 32 - 1): value is number =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;

/** The error for the value at a JSON pointer, which is missing or is not `expected` ("a list of 3 numbers"). */
export function badProperty(value: unknown, path: string, expected: string): AssetError {
  if (value === undefined) return new AssetError('missing-property', path, `${path} is missing. It is ${expected}.`);
  const found = typeof value === 'string' ? `, not ${quote(value)}` : typeof value === 'object' ? '' : `, not ${value}`;
  return new AssetError('invalid-property', path, `${path} must be ${expected}${found}.`);
}

/** All that is left of a JSON file, unparsed. */
export function takeJson(input: Input): Promise<Uint8Array> {
  return input.rest((size) => input.context.limit('jsonBytes', size, 'The size of the JSON in bytes'));
}

/** The nesting that `limits.jsonDepth` bounds. */
export const jsonDepth = (bytes: Uint8Array): number => scan(bytes);

export function parseObject(bytes: Uint8Array, what: string): JsonObject {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new AssetError('invalid-json', '', `${what} is not valid JSON: ${quote(describe(cause))}`, { cause });
  }
  if (isObject(json)) return json;
  throw new AssetError('invalid-json', '', `${what} is not a JSON object.`);
}
