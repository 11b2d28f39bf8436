// A scene as the renderer takes it: a header, parts in any order, and perhaps a palette.
import { expectArgument } from '../runtime/errors.js';
import { LAYOUT_PLANES, layoutOf, shWords } from './layouts.js';
import type { Bounds, SceneTraits, SplatFormat, Splats, Vec3 } from './types.js';

/**
 * What the `sh` plane holds; docs/layouts.md has the bits.
 * - `'layout'`: the layout's own `sh8` or `sh16`, as `Splats` do.
 * - `'sh5'`: five bits a coefficient.
 * - `'labels'`: indices into a palette, whose entries are `sh8` or `sh16`.
 */
export type ShKind = 'layout' | 'sh5' | 'labels';

/** Everything that decides which planes a set of splats has, and which shader reads them. */
export interface Shape {
  format: SplatFormat;
  shDegree: number;
  shKind: ShKind;
}

export interface PartsHeader extends Shape, Omit<SceneTraits, 'metadata'>, Partial<Pick<SceneTraits, 'metadata'>> {
  /** Whether an SPZ names its axes. */
  hasAxesRecord?: boolean | undefined;
  count: number;
  origin: Vec3;
}

export const PART_PLANES = [...LAYOUT_PLANES, 'sh'] as const;
export type PlaneName = (typeof PART_PLANES)[number];

/** `count` splats from splat `first` on. A plane that their shape lacks is `null`. */
export interface Part extends Record<PlaneName, Uint32Array | null> {
  first: number;
  count: number;
  transformA: Uint32Array;
}

export interface Palette {
  entries: number;
  /** The significant bits of a label. A label past the last entry means no SH. */
  labelMask: number;
  words: Uint32Array;
}

export interface PartsReceiver {
  start(header: PartsHeader): void;
  part(part: Part): void;
  palette(palette: Palette): void;
}

/** A whole scene in memory. */
export interface Parts extends PartsHeader {
  parts: Part[];
  palette: Palette | null;
  bounds: Bounds;
}

/** The words that one set of coefficients takes, be it a splat's or a palette entry's. */
export function coefficientWords({ format, shDegree, shKind }: Shape): number {
  if (shKind === 'sh5' && shDegree > 0) return 2 ** shDegree;
  return shWords({ shDegree, shEncoding: layoutOf(format).shEncoding });
}

/** Whether `color` holds base colours of the wider range, because the SH plane has no cut-off colour. */
export const hasWideColor = ({ format, shDegree, shKind }: Shape): boolean =>
  shDegree > 0 && shKind !== 'layout' && layoutOf(format).shEncoding === 'sh8';

export const wordsOf = (shape: Shape): Record<PlaneName, number> => ({
  ...layoutOf(shape.format).words,
  sh: shape.shKind === 'labels' ? 1 : coefficientWords(shape),
});

/** Wraps a caller's `Splats` as parts, after checking the arrays against the count. Nothing is copied. */
export function partsOf(splats: Splats): Parts {
  const { format, shDegree, count, origin, axes, antialiased, colorSpace, bounds } = splats;
  const header = { format, shDegree, shKind: 'layout', count, origin, axes, antialiased, colorSpace } as const;
  const words = { ...layoutOf(format).words, sh: shWords(splats) };
  const { shEncoding } = layoutOf(format);
  expectArgument(!words.sh || splats.shEncoding === shEncoding, `shEncoding must be '${shEncoding}' for ${format}.`);
  const planes = PART_PLANES.map((name) => {
    const length = count * words[name];
    expectArgument(!words[name] || splats[name]?.length === length, `splats.${name} must hold ${length} words.`);
    return [name, words[name] ? splats[name] : null];
  });
  return { ...header, bounds, palette: null, parts: [{ first: 0, count, ...Object.fromEntries(planes) }] };
}

/** Collects the parts that a load delivers. `finish` takes the load's final bounds. */
export function collectParts(): PartsReceiver & { finish(bounds: Bounds): Parts } {
  const parts: Part[] = [];
  let header: PartsHeader;
  let palette: Palette | null = null;
  return {
    start(given) {
      header = given;
    },
    part: (part) => void parts.push(part),
    palette(given) {
      palette = given;
    },
    finish: (bounds) => ({ ...header, parts, palette, bounds }),
  };
}
