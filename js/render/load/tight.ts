// Tight stores 18 bits of a position's distance from an origin, but a good origin is unknown until some splats have
// been read. So splats are read as compact, which differs only in its positions, and the positions are packed here. The
// C++ encoder packs only whole splats, in splat.wasm, so using it would cost a SOG that download, and every splat a
// second decoding. A test checks that both encoders produce the same words.
import { type Point, vec3, ZERO } from '../../math/matrix.js';
import { discard } from '../../runtime/buffers.js';
import type { Source } from '../../runtime/options.js';
import { centresOf } from '../../splat/layouts.js';
import type { Palette, Part, PartsHeader, PartsReceiver } from '../../splat/parts.js';
import type { Bounds, LoadSplatsOptions } from '../../splat/types.js';
import { loadInto } from '../../splat/workers/load.js';

const SAMPLES = 255;
/**
 * An origin of zero suits splats within this many times their size of it. They then move by at most 1/128 of their
 * size.
 */
const NEAR_IN_SIZES = 2048;

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/** The largest standard deviation in a scale word. docs/layouts.md gives the bits, here and below. */
const sizeOf = (word: number): number =>
  Math.exp((Math.max(word & 255, (word >> 8) & 255, (word >> 16) & 255) * 21) / 255 - 12);

/**
 * Chooses zero if that suffices, since a scene's finest splats tend to be there. Otherwise chooses the part's middle.
 */
function originFor({ count, transformA, transformB }: Part): Point {
  const indices = Array.from({ length: SAMPLES }, (_, i) => Math.floor((i * count) / SAMPLES));
  const centres = indices.map(centresOf('compact', transformA));
  const middle = vec3((axis) => median(centres.map((centre) => centre[axis])));
  const size = median(indices.map((i) => sizeOf((transformB as Uint32Array)[i])));
  return Math.hypot(...middle) > NEAR_IN_SIZES * size ? middle : ZERO;
}

const [MIN_EXPONENT, MAX_EXPONENT] = [-10, 21];
const [WIDE_LIMIT, NARROW_LIMIT] = [2 ** 19, 2 ** 18];
const INVERSE_POWERS = Float64Array.from({ length: 32 }, (_, code) => 2 ** -(code + MIN_EXPONENT));

/** Adding and then subtracting this rounds to the nearest even, as the C++ does. */
const ROUNDER = 1.5 * 2 ** 52;

/** A number from -1 to 1 in two's complement. */
const fieldOf = (value: number, limit: number): number =>
  (Math.max(-limit, Math.min(limit - 1, value * limit)) + ROUNDER - ROUNDER) & (2 * limit - 1);

/** Turns a compact part into a tight one, in its own memory. */
function tighten(part: Part, [originX, originY, originZ]: Point): Part {
  const words = part.transformA;
  const scales = part.transformB as Uint32Array;
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  for (let i = 0, at = 0; i < part.count; i++, at += 4) {
    const x = floats[at] - originX;
    const y = floats[at + 1] - originY;
    const z = floats[at + 2] - originZ;
    // The value is stored so that its exponent can be read.
    floats[at] = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
    const code = Math.max(MIN_EXPONENT, Math.min(MAX_EXPONENT, (words[at] >>> 23) - 126)) - MIN_EXPONENT;
    const toUnit = INVERSE_POWERS[code];
    const fieldY = fieldOf(y * toUnit, NARROW_LIMIT);
    words[at] = fieldOf(x * toUnit, WIDE_LIMIT) | (fieldY << 20);
    words[at + 1] = fieldOf(z * toUnit, WIDE_LIMIT) | ((fieldY >> 12) << 20) | (code << 27);
    words[at + 2] = words[at + 3];
    words[at + 3] = scales[i];
  }
  discard(scales);
  return { ...part, transformB: null };
}

/** `loadInto` for tight, with an origin that suits the first splats to arrive. */
export async function loadTight(source: Source, options: LoadSplatsOptions, receiver: PartsReceiver): Promise<Bounds> {
  let header: PartsHeader;
  let origin: Point | undefined;
  let earlyPalette: Palette | undefined;
  const begin = (at: Point): Point => {
    receiver.start({ ...header, format: 'tight', origin: [...at] });
    if (earlyPalette) receiver.palette(earlyPalette);
    return at;
  };
  const asCompact: PartsReceiver = {
    start(given) {
      header = given;
      if (given.count === 0) origin = begin(ZERO);
    },
    part(part) {
      origin ??= begin(originFor(part));
      receiver.part(tighten(part, origin));
    },
    palette(palette) {
      if (origin) receiver.palette(palette);
      else earlyPalette = palette;
    },
  };
  return loadInto(source, { ...options, format: 'compact' }, asCompact);
}
