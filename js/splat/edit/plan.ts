// From the caller's edits to what C++ does to each input.
import { expectArgument } from '../../runtime/errors.js';
import type { Edits } from '../../wasm/write.js';
import { axesMatrix } from '../axes.js';
import { floatTarget } from '../target.js';
import type { Axes, Vec3 } from '../types.js';
import type { EditOptions } from './types.js';

const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1];
const AXES = [0, 1, 2];

function isNumbers(value: unknown, length: number, holds: (n: number) => boolean = Number.isFinite): boolean {
  const numbers = value as ArrayLike<unknown> | null;
  return numbers?.length === length && Array.from(numbers).every((n) => typeof n === 'number' && holds(n));
}

export function expectEdits(options: EditOptions): void {
  floatTarget(options);
  const { crop, dropInvisible = false, scale = 1, rotate = [0, 0, 0, 1], translate = [0, 0, 0] } = options;
  const isCorner = (corner: unknown): boolean => isNumbers(corner, 3, (n) => !Number.isNaN(n));
  expectArgument(
    crop === undefined || (isCorner(crop?.min) && isCorner(crop.max) && AXES.every((i) => crop.min[i] <= crop.max[i])),
    'crop must be { min: [x, y, z], max: [x, y, z] }, with min no greater than max.',
  );
  expectArgument(
    typeof dropInvisible === 'boolean' || (Number.isFinite(dropInvisible) && dropInvisible >= 0),
    'dropInvisible must be a boolean, or the least opacity to keep.',
  );
  // The kernels work in f32.
  const fits = (n: number): boolean => Number.isFinite(Math.fround(n));
  expectArgument(isNumbers([scale], 1, fits) && Math.fround(scale) > 0, 'scale must be a positive number.');
  expectArgument(
    isNumbers(rotate, 4) && Math.hypot(...rotate) > 0,
    'rotate must be a quaternion [x, y, z, w] that is not zero.',
  );
  expectArgument(isNumbers(translate, 3, fits), 'translate must be three finite numbers.');
}

/** Whether the edits can leave splats out. */
export function selects({ crop, dropInvisible = false }: EditOptions): boolean {
  return crop !== undefined || dropInvisible !== false;
}

/** Row by row, as are all matrices here. */
function rotationMatrix(quaternion: readonly number[]): number[] {
  const [x, y, z, w] = Array.from(quaternion, (part) => part / Math.hypot(...quaternion));
  const offsets = [
    [-(y * y + z * z), x * y - w * z, x * z + w * y],
    [x * y + w * z, -(x * x + z * z), y * z - w * x],
    [x * z - w * y, y * z + w * x, -(x * x + y * y)],
  ].flat();
  // Rounding would leave a quarter turn with crumbs where it has zeros.
  return offsets.map((offset, i) => Math.round((IDENTITY[i] + 2 * offset) * 1e12) / 1e12);
}

/** Skipping the zeros lets a side of a box be infinite. */
function apply(matrix: number[], vector: Readonly<Vec3>): Vec3 {
  const term = (row: number, i: number): number => matrix[3 * row + i] && matrix[3 * row + i] * vector[i];
  return AXES.map((row) => term(row, 0) + term(row, 1) + term(row, 2)) as Vec3;
}

function multiply(a: number[], b: number[]): number[] {
  return IDENTITY.map((_, i) => AXES.reduce((sum, k) => sum + a[i - (i % 3) + k] * b[3 * k + (i % 3)], 0));
}

/** Fills `plan` with the edits for an input in axes `from`. They are stated in `stated`, and the result is to be in `to`. */
export function planEdits(plan: Edits, edits: EditOptions, from: Axes, stated: Axes, to: Axes): void {
  const { crop, dropInvisible = false, scale = 1, rotate = [0, 0, 0, 1], translate = [0, 0, 0] } = edits;
  if (crop) {
    const [a, b] = [crop.min, crop.max].map((corner) => apply(axesMatrix(stated, from), corner));
    const corner = (pick: typeof Math.min): Vec3 => AXES.map((i) => pick(a[i], b[i])) as Vec3;
    plan.crop(...corner(Math.min), ...corner(Math.max));
  }
  // A reader has made a file's invalid splats transparent by now, so zero must not keep those.
  if (dropInvisible !== false) plan.dropBelow(dropInvisible === true ? 1 / 255 : Math.max(dropInvisible, 2 ** -126));

  const turn = multiply(axesMatrix(stated, to), multiply(rotationMatrix(rotate), axesMatrix(from, stated)));
  const shift = apply(axesMatrix(stated, to), translate);
  if (scale === 1 && shift.every((part) => part === 0) && turn.every((part, i) => part === IDENTITY[i])) return;
  plan.move(...([...turn, scale, ...shift] as Parameters<Edits['move']>));
}
