import { AssetError } from '../runtime/errors.js';
import type { Input } from '../runtime/input.js';
import { SNIFF_BYTES, sniff } from '../runtime/sniff.js';
import { plyReader } from './formats/ply.js';
import type { SplatReader } from './reader.js';
import type { ReadOptions } from './types.js';

/** The reader for a file, by its content. */
export async function chooseReader(input: Input, _options: ReadOptions): Promise<SplatReader> {
  if (sniff(await input.peek(SNIFF_BYTES)) === 'ply') return plyReader;
  throw new AssetError('unknown-type', '', 'The file is not a splat file of a known type.');
}
