// The only TypeScript description of each GPU layout. docs/layouts.md gives the bits.
import { expectArgument } from '../runtime/errors.js';
import type { ShEncoding, SplatFormat, Vec3 } from './types.js';

/** The 32-bit words that a splat takes in each plane; 0 for a plane that the layout lacks. */
export interface SplatLayout {
  readonly color: number;
  readonly transformA: number;
  readonly transformB: number;
}

/** A layout's planes, in the order of their bindings and of a fragment shader's targets. */
export const LAYOUT_PLANES = ['color', 'transformA', 'transformB'] as const;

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

interface LayoutDescriptor {
  readonly words: SplatLayout;
  /** The encoding of the layout's SH plane. */
  readonly shEncoding: ShEncoding;
  /** Ranks the layouts. A higher number loses less. */
  readonly precision: number;
  /** Whether positions are fields that share an exponent, relative to an origin. Otherwise they are floats. */
  readonly sharesExponent: boolean;
}

const DESCRIPTORS: Record<SplatFormat, LayoutDescriptor> = {
  compact: { words: splatLayouts.compact, shEncoding: 'sh8', precision: 1, sharesExponent: false },
  tight: { words: splatLayouts.tight, shEncoding: 'sh8', precision: 0, sharesExponent: true },
  large: { words: splatLayouts.large, shEncoding: 'sh16', precision: 2, sharesExponent: false },
};

export function layoutOf(format: SplatFormat): LayoutDescriptor {
  expectArgument(Object.hasOwn(DESCRIPTORS, format), "format must be 'compact', 'tight' or 'large'.", 'format');
  return DESCRIPTORS[format];
}

/** Returns a function that reads a splat's centre from a `transformA` plane, relative to the plane's origin. */
export function centresOf(format: SplatFormat, transformA: Uint32Array): (index: number) => Vec3 {
  if (!layoutOf(format).sharesExponent) {
    const floats = new Float32Array(transformA.buffer, transformA.byteOffset, transformA.length);
    return (index) => [floats[4 * index], floats[4 * index + 1], floats[4 * index + 2]];
  }
  const signed = (field: number, bits: number): number => (field << (32 - bits)) >> (32 - bits);
  return (index) => {
    const [low, high] = [transformA[4 * index], transformA[4 * index + 1]];
    const exponent = (high >>> 27) - 10;
    const scaled = (field: number, bits: number): number => signed(field, bits) * 2 ** (exponent - (bits - 1));
    return [scaled(low, 20), scaled((low >>> 20) | ((high >>> 20) << 12), 19), scaled(high, 20)];
  };
}

/** What a shader must know about a scene's SH plane. `Splats` has this shape. */
export interface ShShape {
  shEncoding: ShEncoding | null;
  shDegree: number;
}

/** The number of SH coefficients in one channel, without degree 0. */
export const shCoefficients = (degree: number): number => degree * (degree + 2);

/** In an `sh8` plane, the cut-off colour and the range come before the codes. */
export const SH8_HEADER_BYTES = 7;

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
  const values = 3 * shCoefficients(shDegree);
  return Math.ceil((shEncoding === 'sh8' ? SH8_HEADER_BYTES + values : 2 * values) / 4);
}
