// What can be learnt of a JSON file without parsing it.
import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';

export type JsonKind = 'sog' | 'lod' | 'gltf';

const KINDS: readonly (readonly [JsonKind, RegExp])[] = [
  ['sog', /^(means|quats|scales|sh0|shN)$/],
  ['lod', /^(lodLevels|filenames|tree|splatpack)$/],
  ['gltf', /^(accessors|buffers|bufferViews|extensionsUsed|images|materials|meshes|nodes|scenes?)$/],
];

/** How far `jsonKind` looks. An identifying key is nearly always in the first hundred bytes. */
const PEEK_BYTES = [4096, 4 << 20];

/** Returns the nesting depth of a document or its start. `onKey` gets the top-level keys, and returns true to stop. */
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

/** Identifies a JSON file by its top-level keys, without consuming any input. */
export async function jsonKind(input: Input): Promise<JsonKind | undefined> {
  refuseUtf16(await input.peek(4), 'The file');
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

/** The nesting that `limits.jsonDepth` bounds. */
export const jsonDepth = (bytes: Uint8Array): number => scan(bytes);

/**
 * Rejects UTF-16, which Windows PowerShell saves. JSON starts with ASCII, so one of the first four bytes is then zero.
 */
export function refuseUtf16(head: Uint8Array, what: string): void {
  if (!head.subarray(0, 4).includes(0)) return;
  throw new AssetError('invalid-json', '', `${what} is in UTF-16. Save it as UTF-8, as JSON must be.`);
}
