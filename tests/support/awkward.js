// Small files that real tools write and that are easy to misread, and a way to see all that a load says of them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './data.js';

export const awkward = (name) => join(root, 'tests/fixtures/awkward', name);
export const awkwardBytes = (name) => new Uint8Array(readFileSync(awkward(name)));
export const expectedOf = (name) => JSON.parse(readFileSync(awkward('expected.json'), 'utf8'))[name];

/** The result of `load(source, options)`, and each of its warnings as "code: message". */
export async function watching(load, source, options) {
  const warnings = [];
  const onWarning = ({ code, message }) => warnings.push(`${code}: ${message}`);
  return { result: await load(source, { ...options, onWarning }), warnings };
}
