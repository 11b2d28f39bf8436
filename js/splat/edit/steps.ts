// From the caller's edits to a checked list of steps, in order.

import { type Box, type Point, ZERO } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { isObject } from '../../runtime/values.js';
import type { Vec3 } from '../types.js';
import type { ColumnFilter, Edit, EditRegion, Sphere } from './types.js';

/** Plain data, so that it can go to a worker. One that is `inverted` drops the splats that it would keep. */
export type Step =
  | { kind: 'listed'; bits: Uint8Array; inverted: boolean }
  | { kind: 'box'; box: Box; inverted: boolean; upright: boolean }
  | { kind: 'sphere'; center: Point; radius: number; inverted: boolean; upright: boolean }
  | { kind: 'range'; column: string; min: number; max: number; inverted: boolean; upright: boolean }
  | { kind: 'visible'; leastOpacity: number }
  | { kind: 'move'; scale: number; rotate: readonly number[]; translate: Point; upright: boolean };

/** Is told of each object among the options, with the keys that it may have and the option that holds it. */
export type NoteKeys = (object: object, keys: readonly string[], path: string) => void;

export const EDIT_KEYS = [
  ...(['keep', 'drop', 'crop', 'erase', 'filter', 'dropInvisible'] as const),
  ...(['scale', 'rotate', 'translate', 'upright', 'edits'] as const),
] as const;

/** Whether any of the steps can leave splats out. */
export const selects = (steps: readonly Step[]): boolean => steps.some(({ kind }) => kind !== 'move');

function isNumbers(value: unknown, length: number, holds: (n: number) => boolean = Number.isFinite): boolean {
  const numbers = value as ArrayLike<unknown> | null;
  return numbers?.length === length && Array.from(numbers).every((n) => typeof n === 'number' && holds(n));
}

const isNotNaN = (n: number): boolean => !Number.isNaN(n);
const copyOf = (point: Point): Vec3 => [point[0], point[1], point[2]];

/** `keep` and `drop` count the same splats, so they are one step. */
function listSteps({ keep, drop }: Edit): Step[] {
  const [kept, dropped] = Object.entries({ keep, drop }).map(([name, list]) => {
    const message = `${name} must be an array of whole numbers, zero or more.`;
    expectArgument(list === undefined || Array.isArray(list) || ArrayBuffer.isView(list), message);
    let end = 0;
    for (const index of (list ?? []) as Iterable<number>) {
      expectArgument(index === index >>> 0, message);
      end = Math.max(end, index + 1);
    }
    return { list: (list ?? []) as Iterable<number>, end };
  });
  if (!keep && !drop) return [];
  const bits = new Uint8Array(Math.ceil(Math.max(kept.end, dropped.end) / 8));
  for (const index of keep ? kept.list : dropped.list) bits[index >>> 3] |= 1 << (index & 7);
  if (keep) for (const index of dropped.list) bits[index >>> 3] &= ~(1 << (index & 7));
  return [{ kind: 'listed', bits, inverted: !keep }];
}

function regionStep(region: EditRegion, name: 'crop' | 'erase', upright: boolean, note: NoteKeys): Step {
  const inverted = name === 'erase';
  const { min, max, center, radius } = (region ?? {}) as Box & Sphere;
  if (min === undefined && (center !== undefined || radius !== undefined)) {
    const message = `${name} must be { center: [x, y, z], radius } for a sphere, with a radius of zero or more.`;
    expectArgument(isNumbers(center, 3) && typeof radius === 'number' && radius >= 0, message);
    note(region, ['center', 'radius'], name);
    return { kind: 'sphere', center: copyOf(center), radius, inverted, upright };
  }
  expectArgument(
    isNumbers(min, 3, isNotNaN) && isNumbers(max, 3, isNotNaN) && copyOf(min).every((least, i) => least <= max[i]),
    `${name} must be { min: [x, y, z], max: [x, y, z] }, with min no greater than max, or { center, radius }.`,
  );
  note(region, ['min', 'max'], name);
  return { kind: 'box', box: { min: copyOf(min), max: copyOf(max) }, inverted, upright };
}

function rangeStep(filter: ColumnFilter, upright: boolean, note: NoteKeys): Step {
  const { column, min = -Infinity, max = Infinity, invert = false } = filter ?? {};
  expectArgument(
    typeof column === 'string' && isNumbers([min, max], 2, isNotNaN) && min <= max && typeof invert === 'boolean',
    'filter must be { column, min, max, invert }, or an array of those, with min no greater than max.',
  );
  note(filter, ['column', 'min', 'max', 'invert'], 'filter');
  return { kind: 'range', column, min, max, inverted: invert, upright };
}

function visibleSteps({ dropInvisible = false }: Edit): Step[] {
  expectArgument(
    typeof dropInvisible === 'boolean' || (Number.isFinite(dropInvisible) && dropInvisible >= 0),
    'dropInvisible must be a boolean, or the least opacity to keep.',
  );
  if (dropInvisible === false) return [];
  // A reader has made a file's invalid splats transparent by now, so zero must not keep those.
  return [{ kind: 'visible', leastOpacity: dropInvisible === true ? 1 / 255 : Math.max(dropInvisible, 2 ** -126) }];
}

function moveStep({ scale = 1, rotate = [0, 0, 0, 1], translate = ZERO }: Edit, upright: boolean): Step {
  // The result is f32.
  const fits = (n: number): boolean => Number.isFinite(Math.fround(n));
  expectArgument(isNumbers([scale], 1, fits) && Math.fround(scale) > 0, 'scale must be a positive number.');
  expectArgument(
    isNumbers(rotate, 4) && Math.hypot(...rotate) > 0,
    'rotate must be a quaternion [x, y, z, w] that is not zero.',
  );
  expectArgument(isNumbers(translate, 3, fits), 'translate must be three finite numbers.');
  return { kind: 'move', scale, rotate: Array.from(rotate), translate: copyOf(translate), upright };
}

/** The caller notes the keys of `edit` itself, which may have more than an edit's. */
export function stepsOf(edit: Edit, note: NoteKeys, isWithinUpright = false): Step[] {
  const { crop, erase, filter = [], upright = isWithinUpright, edits = [] } = edit;
  expectArgument(typeof upright === 'boolean', 'upright must be a boolean.');
  expectArgument(Array.isArray(edits) && edits.every(isObject), 'edits must be an array of objects.');
  for (const later of edits) note(later, EDIT_KEYS, 'edits');
  return [
    ...listSteps(edit),
    ...(crop === undefined ? [] : [regionStep(crop, 'crop', upright, note)]),
    ...(erase === undefined ? [] : [regionStep(erase, 'erase', upright, note)]),
    ...[filter].flat().map((one) => rangeStep(one, upright, note)),
    ...visibleSteps(edit),
    moveStep(edit, upright),
    ...edits.flatMap((later) => stepsOf(later, note, upright)),
  ];
}
