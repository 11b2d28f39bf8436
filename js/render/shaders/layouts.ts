import { expectArgument } from '../../runtime/errors.js';
import type { ShEncoding, SplatFormat } from '../../splat/types.js';

/** The 32-bit words that a splat takes in each plane; 0 for a plane that the layout lacks. */
export interface SplatLayout {
  readonly color: number;
  readonly transformA: number;
  readonly transformB: number;
}

/**
 * The planes of each layout.
 *
 * @example
 * const { color, transformA, transformB } = splatLayouts.tight; // 1, 4, 0
 */
export const splatLayouts: Readonly<Record<SplatFormat, SplatLayout>> = {
  compact: { color: 1, transformA: 4, transformB: 1 },
  tight: { color: 1, transformA: 4, transformB: 0 },
  large: { color: 2, transformA: 4, transformB: 2 },
};

export function layoutOf(format: SplatFormat): SplatLayout {
  expectArgument(Object.hasOwn(splatLayouts, format), "A format is 'compact', 'tight' or 'large'.");
  return splatLayouts[format];
}

/** What a shader must know about a scene's SH plane. `Splats` has this shape. */
export interface ShShape {
  shEncoding: ShEncoding | null;
  shDegree: number;
}

const coefficientsOf = (degree: number): number => degree * (degree + 2);

/**
 * The 32-bit words that a splat takes in an SH plane.
 *
 * @example
 * shWords({ shEncoding: 'sh8', shDegree: 3 }); // 13
 */
export function shWords({ shEncoding, shDegree }: ShShape): number {
  expectArgument([0, 1, 2, 3].includes(shDegree), 'shDegree must be 0, 1, 2 or 3.');
  if (shDegree === 0) return 0;
  expectArgument(shEncoding === 'sh8' || shEncoding === 'sh16', "shEncoding must be 'sh8' or 'sh16'.");
  const values = 3 * coefficientsOf(shDegree);
  return Math.ceil((shEncoding === 'sh8' ? 7 + values : 2 * values) / 4);
}

/** The words in one texel of a plane: a whole vector where they divide so. */
export function texelWords(words: number): 1 | 2 | 4 {
  if (words === 2) return 2;
  return words % 4 === 0 ? 4 : 1;
}

/** The real SH basis in the order and signs of 3DGS. These expressions are valid in both shading languages. */
const BASIS = [
  '-0.48860251 * y',
  '0.48860251 * z',
  '-0.48860251 * x',
  '1.09254843 * x * y',
  '-1.09254843 * y * z',
  '0.31539157 * (2.0 * z * z - x * x - y * y)',
  '-1.09254843 * x * z',
  '0.54627422 * (x * x - y * y)',
  '-0.59004359 * y * (3.0 * x * x - y * y)',
  '2.89061144 * x * y * z',
  '-0.4570458 * y * (4.0 * z * z - x * x - y * y)',
  '0.37317633 * z * (2.0 * z * z - 3.0 * x * x - 3.0 * y * y)',
  '-0.4570458 * x * (4.0 * z * z - x * x - y * y)',
  '1.44530572 * z * (x * x - y * y)',
  '-0.59004359 * x * (x * x - 3.0 * y * y)',
];

/**
 * Statements that add each band up to the shader's `degree` to its `sum`. They are unrolled, because an array that is
 * indexed at run time leaves the registers. `value(i)` gives the expression for the plane's value `i`.
 */
export function shBands(shDegree: number, vector: string, value: (index: number) => string): string {
  const perChannel = coefficientsOf(shDegree);
  let code = '';
  for (let band = 1; band <= shDegree; band++) {
    code += `  if (degree >= ${band}) {\n`;
    for (let k = coefficientsOf(band - 1); k < coefficientsOf(band); k++) {
      code += `    sum += ${BASIS[k]} * ${vector}(${[0, 1, 2].map((channel) => value(channel * perChannel + k)).join(', ')});\n`;
    }
    code += '  }\n';
  }
  return code;
}

/** The expressions for `words` words that are fetched a texel at a time. */
export function wordList(words: number, texel: (index: number) => string): string[] {
  const width = texelWords(words);
  return Array.from(
    { length: words },
    (_, i) => texel(Math.floor(i / width)) + (width > 1 ? `.${'xyzw'[i % width]}` : ''),
  );
}
