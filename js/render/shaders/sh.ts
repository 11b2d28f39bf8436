// SH in either shading language. The code is unrolled, because an array that is indexed at run time leaves the registers.
import { layoutOf, SH8_HEADER_BYTES, shCoefficients } from '../../splat/layouts.js';
import type { Shape } from '../../splat/parts.js';
import type { ShEncoding } from '../../splat/types.js';
import { texelWords } from '../gpu/planes.js';

/** How a language spells what differs between the two. */
export interface Dialect {
  vec3: string;
  /** Declares a float. */
  local(name: string, value: string): string;
  /** The float whose value is the signed field of `bits` bits that starts at bit `shift` of a word. */
  signedField(word: string, shift: number, bits: number): string;
  /** The float that has these bits. */
  fromBits(word: string): string;
  halves(word: string): string;
}

export interface ShCode {
  encoding: ShEncoding | 'sh5';
  shDegree: number;
}

/** How a shape's coefficients are encoded, be they a splat's own or a palette's. */
export const shCodeOf = ({ format, shDegree, shForm }: Shape): ShCode => ({
  encoding: shForm === 'sh5' ? 'sh5' : layoutOf(format).shEncoding,
  shDegree,
});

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

/** Reads the words `w` of one encoding. docs/layouts.md gives the bits. */
interface Decoding {
  /** Declarations that the rest needs. */
  steps: string[];
  value(channel: number, coefficient: number): string;
  /** What the values of a band are in units of. */
  unit(band: number): string;
  /** What is added whatever the direction. */
  offset: string;
}

function sh16({ halves, vec3 }: Dialect, shDegree: number): Decoding {
  const value = (channel: number, k: number): string => {
    const index = channel * shCoefficients(shDegree) + k;
    return `${halves(`w[${index >> 1}]`)}[${index & 1}]`;
  };
  return { steps: [], value, unit: () => '1.0', offset: `${vec3}(0)` };
}

function sh8({ local, signedField, fromBits, vec3 }: Dialect, shDegree: number): Decoding {
  const value = (channel: number, k: number): string => {
    const byte = SH8_HEADER_BYTES + channel * shCoefficients(shDegree) + k;
    return signedField(`w[${byte >> 2}]`, 8 * (byte & 3), 8);
  };
  const cutOff = [signedField('w[0]', 0, 16), signedField('w[0]', 16, 16), signedField('w[1]', 0, 16)];
  const steps = [local('unit', fromBits('(((w[1] >> 16) & 255u) + 824u) << 20'))];
  return { steps, value, unit: () => 'unit', offset: `${vec3}(${cutOff}) / 1024.0` };
}

function sh5({ local, signedField, fromBits, vec3 }: Dialect, shDegree: number): Decoding {
  const rangeOf = (group: number): string =>
    shDegree === 1 ? 'w[1] >> 16' : [0, 1, 2, 3].map((i) => `((w[${4 * group + i}] >> 30) << ${2 * i})`).join(' | ');
  const groups = shDegree === 3 ? [0, 1] : [0];
  const steps = groups.map((group) => local(`unit${group}`, fromBits(`((${rangeOf(group)}) + 1808u) << 19`)));
  const value = (channel: number, k: number): string =>
    shDegree === 1
      ? signedField(`w[${k >> 1}]`, 16 * (k & 1) + 5 * channel, 5)
      : signedField(`w[${4 * (k >> 3) + (k & 3)}]`, 5 * (2 * channel + ((k >> 2) & 1)), 5);
  return { steps, value, unit: (band) => `unit${+(band === 3)}`, offset: `${vec3}(0)` };
}

/** Statements that add to `sum` what the words `w` give for `direction`, up to the band `degree`. */
export function sumOfBands(dialect: Dialect, { encoding, shDegree }: ShCode): string {
  const { steps, value, unit, offset } = { sh5, sh8, sh16 }[encoding](dialect, shDegree);
  const lines = [...[...'xyz'].map((axis) => dialect.local(axis, `direction.${axis}`)), ...steps, `sum += ${offset};`];
  for (let band = 1; band <= shDegree; band++) {
    const terms: string[] = [];
    for (let k = shCoefficients(band - 1); k < shCoefficients(band); k++) {
      terms.push(`${BASIS[k]} * ${dialect.vec3}(${[0, 1, 2].map((channel) => value(channel, k))})`);
    }
    lines.push(`if (degree >= ${band}) { sum += ${unit(band)} * (${terms.join('\n + ')}); }`);
  }
  return lines.join('\n');
}

/** The expressions for the `words` words of an item, whose texels have been fetched as `t0`, `t1` and so on. */
export function wordsOfTexels(words: number, scalarLane: string): string[] {
  const width = texelWords(words);
  const lane = (i: number): string => (width > 1 ? `.${'xyzw'[i % width]}` : scalarLane);
  return Array.from({ length: words }, (_, i) => `t${Math.floor(i / width)}${lane(i)}`);
}
