// What a load will probably need, told from its name before any byte has arrived. A wrong guess costs only time.
import type { WasmFile } from '../../runtime/compile.js';
import type { Source } from '../../runtime/options.js';
import { nameOf } from '../../runtime/source.js';
import { readersModule, splatModule, webpModule } from '../modules.js';
import type { ReadOptions } from '../types.js';
import type { SlicedType } from './hand.js';

export interface Guess {
  type: SlicedType;
  modules: WasmFile[];
  /** So much of such a file makes another worker worth starting. */
  bytesForWorker: number;
}

const MEBIBYTE = 1 << 20;

const GUESSES: [RegExp, Guess][] = [
  [/compressed.ply$/, { type: 'compressed-ply', modules: [splatModule], bytesForWorker: 8 * MEBIBYTE }],
  [/\bply$/, { type: 'ply', modules: [splatModule], bytesForWorker: 32 * MEBIBYTE }],
  [/\b(s?sog|meta\.json)$/, { type: 'sog', modules: [readersModule, webpModule], bytesForWorker: MEBIBYTE }],
  [/\bspz$/, { type: 'spz', modules: [readersModule], bytesForWorker: 4 * MEBIBYTE }],
  [/\bsplat$/, { type: 'splat', modules: [readersModule], bytesForWorker: 8 * MEBIBYTE }],
  [/\bksplat$/, { type: 'ksplat', modules: [readersModule], bytesForWorker: 8 * MEBIBYTE }],
  [/\bgl(b|tf)$/, { type: 'glb', modules: [readersModule], bytesForWorker: 32 * MEBIBYTE }],
];

export function guessType(source: Source, { type }: ReadOptions): Guess | undefined {
  const name = String(type ?? nameOf(source)).toLowerCase();
  return GUESSES.find(([ending]) => ending.test(name))?.[1];
}
