// Parsing the JSON files that splats come in, and checking their values.

import type { LoadContext } from '../../runtime/context.js';
import { AssetError, describe, quote } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { isObject } from '../../runtime/values.js';
import { jsonDepth, refuseUtf16 } from './json-kind.js';

export type JsonObject = Record<string, unknown>;

export const isCount = (value: unknown, max = 2 ** 32 - 1): value is number =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= max;

/** Returns the strings in a list, or none if the value is not a list. */
export const stringsOf = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];

/** The error for the value at a JSON pointer, which is missing or is not `expected` ("a list of 3 numbers"). */
export function badProperty(value: unknown, path: string, expected: string): AssetError {
  if (value === undefined) return new AssetError('missing-property', path, `${path} is missing. It is ${expected}.`);
  const found = typeof value === 'string' ? `, not ${quote(value)}` : typeof value === 'object' ? '' : `, not ${value}`;
  return new AssetError('invalid-property', path, `${path} must be ${expected}${found}.`);
}

export function checkJsonSize(size: number, context: LoadContext): void {
  context.limit('jsonBytes', size, 'The size of the JSON in bytes');
}

/** Reads the rest of a JSON file without parsing it. */
export function takeJson(input: Input): Promise<Uint8Array> {
  return input.rest((size) => checkJsonSize(size, input.context));
}

export function parseObject(bytes: Uint8Array, what: string, context: LoadContext): JsonObject {
  refuseUtf16(bytes, what);
  context.limit('jsonDepth', jsonDepth(bytes), 'The nesting of the JSON');
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new AssetError('invalid-json', '', `${what} is not valid JSON: ${quote(describe(cause))}`, { cause });
  }
  if (isObject(json)) return json;
  throw new AssetError('invalid-json', '', `${what} is not a JSON object.`);
}
