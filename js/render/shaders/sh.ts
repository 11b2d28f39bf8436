// Generates SH code in either shading language. It is unrolled, because an array indexed at run time leaves the
// registers.
import { layoutOf, SH8_HEADER_BYTES, shCoefficients } from '../../splat/layouts.js';
import type { Shape } from '../../splat/parts.js';
import type { ShEncoding } from '../../splat/types.js';
import { texelWords } from '../gpu/planes.js';

/** How a language spells what differs between the two. */
export interface Dialect {
  vec3: string;
  /** Declare a float, and an unsigned integer. */
  float(name: string, value: string): string;
  word(name: string, value: string): string;
  toFloat(word: string): string;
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
export const shCodeOf = ({ format, shDegree, shKind }: Shape): ShCode => ({
  encoding: shKind === 'sh5' ? 'sh5' : layoutOf(format).shEncoding,
  shDegree,
});

/** The real SH basis in the order and signs of 3DGS. These expressions, with a semicolon between them, are valid in both shading languages. */
const BASIS = /* glsl */ `
  -0.48860251 * y;
  0.48860251 * z;
  -0.48860251 * x;
  1.09254843 * x * y;
  -1.09254843 * y * z;
  0.31539157 * (2.0 * z * z - x * x - y * y);
  -1.09254843 * x * z;
  0.54627422 * (x * x - y * y);
  -0.59004359 * y * (3.0 * x * x - y * y);
  2.89061144 * x * y * z;
  -0.4570458 * y * (4.0 * z * z - x * x - y * y);
  0.37317633 * z * (2.0 * z * z - 3.0 * x * x - 3.0 * y * y);
  -0.4570458 * x * (4.0 * z * z - x * x - y * y);
  1.44530572 * z * (x * x - y * y);
  -0.59004359 * x * (x * x - 3.0 * y * y)`;

/** Reads the words `w` of one encoding. docs/layouts.md gives the bits. */
interface Decoding {
  /** One of the three numbers of a coefficient, as it is stored. */
  value(channel: number, coefficient: number): string;
  /** Statements that turn `sum`, the weighted sum of those, into a colour and return it. */
  finish: string[];
}

function sh16({ halves }: Dialect, shDegree: number): Decoding {
  const value = (channel: number, k: number): string => {
    const index = channel * shCoefficients(shDegree) + k;
    return `${halves(`w[${index >> 1}]`)}[${index & 1}]`;
  };
  return { value, finish: ['return sum;'] };
}

function sh8({ signedField, fromBits, vec3 }: Dialect, shDegree: number): Decoding {
  const value = (channel: number, k: number): string => {
    const byte = SH8_HEADER_BYTES + channel * shCoefficients(shDegree) + k;
    return signedField(`w[${byte >> 2}]`, 8 * (byte & 3), 8);
  };
  const step = fromBits('(((w[1] >> 16) & 255u) + 824u) << 20');
  const cutOff = [signedField('w[0]', 0, 16), signedField('w[0]', 16, 16), signedField('w[1]', 0, 16)];
  return { value, finish: [`return sum * ${step} + ${vec3}(${cutOff}) / 1024.0;`] };
}

/** The directions of luma, orange and green in red, green and blue. */
const SH5_AXES = ['0.57735027', '0.70710678, 0, -0.70710678', '-0.40824829, 0.81649658, -0.40824829'];

function sh5({ word, toFloat, signedField, fromBits, vec3 }: Dialect, shDegree: number): Decoding {
  const isFull = shDegree === 2;
  const [shifts, widths] = [
    [0, 6, 11],
    [6, 5, isFull ? 4 : 5],
  ];
  const value = (channel: number, k: number): string =>
    signedField(`w[${k >> 1}]`, 16 * (k & 1) + shifts[channel], widths[channel]);
  const topBits = [0, 1, 2, 3, 4, 5, 6, 7].map((k) => `(((w[${k >> 1}] >> ${k & 1 ? 31 : 15}) & 1u) << ${k})`);
  const steps = isFull ? topBits.join(' | ') : `w[${shCoefficients(shDegree) >> 1}] >> 16`;
  const multiples = [4, 8, 12].map((shift) => toFloat(`((steps >> ${isFull ? 4 : shift}) & 15u) + 1u`));
  const finish = [
    word('steps', steps),
    `sum *= ${vec3}(${multiples}) * ${fromBits('((steps & 15u) + 127u - 18u) << 23')};`,
    `return ${SH5_AXES.map((axis, i) => `sum[${i}] * ${vec3}(${axis})`).join(' + ')};`,
  ];
  return { value, finish };
}

/** The body of a function of the words `w`, a `direction` and the highest band, `degree`. It starts with `sum` at zero. */
export function sumOfBands(dialect: Dialect, { encoding, shDegree }: ShCode): string {
  const { value, finish } = { sh5, sh8, sh16 }[encoding](dialect, shDegree);
  const basis = BASIS.split(';');
  const lines = [...'xyz'].map((axis) => dialect.float(axis, `direction.${axis}`));
  for (let band = 1; band <= shDegree; band++) {
    lines.push(`if (degree >= ${band}) {`);
    for (let k = shCoefficients(band - 1); k < shCoefficients(band); k++) {
      lines.push(`sum += ${basis[k]} * ${dialect.vec3}(${[0, 1, 2].map((channel) => value(channel, k))});`);
    }
    lines.push('}');
  }
  return [...lines, ...finish].join('\n');
}

/** The expressions for the `words` words of an item, whose texels have been fetched as `t0`, `t1` and so on. */
export function wordsOfTexels(words: number, scalarLane: string): string[] {
  const width = texelWords(words);
  const lane = (i: number): string => (width > 1 ? `.${'xyzw'[i % width]}` : scalarLane);
  return Array.from({ length: words }, (_, i) => `t${Math.floor(i / width)}${lane(i)}`);
}
