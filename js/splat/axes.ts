import type { Axes } from './types.js';

/** A letter's index modulo 3 is the axis of RUB that it lies along. The first three are the positive directions. */
const LETTERS = 'RUBLDF';

export function isAxes(value: unknown): value is Axes {
  if (typeof value !== 'string' || !/^[RUBLDF]{3}$/.test(value)) return false;
  return new Set([...value].map((letter) => LETTERS.indexOf(letter) % 3)).size === 3;
}

/** The 3×3 matrix, row by row, that takes coordinates in `from` to coordinates in `to`. */
export function axesMatrix(from: Axes, to: Axes): number[] {
  return [...to].flatMap((row) =>
    [...from].map((column) => {
      if (row === column) return 1;
      return LETTERS.indexOf(row) % 3 === LETTERS.indexOf(column) % 3 ? -1 : 0;
    }),
  );
}

/** The column-major 4×4 that stands a scene upright in a right-handed world with Y up. */
export function uprightMatrix(axes: Axes): number[] {
  const m = axesMatrix(axes === 'LUF' || axes === 'FUR' || axes === 'BUL' ? 'RUB' : axes, 'RUB');
  return [0, 1, 2].flatMap((column) => [m[column], m[3 + column], m[6 + column], 0]).concat(0, 0, 0, 1);
}
