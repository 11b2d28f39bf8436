// From steps to the stages of src/edit/stages.hpp.

import {
  column,
  IDENTITY,
  invert,
  type Matrix,
  multiply,
  row,
  same,
  transform,
  transformBox,
  vec3,
} from '../../math/matrix.js';
import { AssetError, expectArgument, quote } from '../../runtime/errors.js';
import { Measure } from '../../wasm/edit/stages.js';
import { Type } from '../../wasm/formats/ply/header.js';
import type { Edits } from '../../wasm/write.js';
import { axesMatrix, uprightMatrix } from '../axes.js';
import { colorOfDc } from '../formats/sog-meta.js';
import { shValues } from '../planes.js';
import type { Axes } from '../types.js';
import type { FurtherColumn } from './further-columns.js';
import type { WriteJob } from './module.js';
import type { Step } from './steps.js';

type StepOf<Kind> = Extract<Step, { kind: Kind }>;

/** The blocks that some steps are to be made on. */
export interface Course {
  /** The axes that they come in, which the steps are stated in, and those that they are to leave in. */
  from: Axes;
  to: Axes;
  shDegree: number;
  columns: readonly FurtherColumn[];
  /** The most splats that can come. */
  count: number;
}

const POSITION_COLUMNS = ['x', 'y', 'z'];

/** Where a column is in a block, and what a limit on it is there. */
type Place = [measure: number, component: number, toStored?: (limit: number) => number];

function placesOf({ shDegree, columns }: Course): Map<string, Place> {
  const numbered = (prefix: string, count: number, place: (i: number) => Place): [string, Place][] =>
    Array.from({ length: count }, (_, i) => [`${prefix}_${i}`, place(i)]);
  return new Map<string, Place>([
    ['size', [Measure.size, 0]],
    ['opacity', [Measure.opacity, 0]],
    ...['red', 'green', 'blue'].map((name, i): [string, Place] => [name, [Measure.color, i]]),
    ...numbered('f_dc', 3, (i) => [Measure.color, i, colorOfDc]),
    ...numbered('f_rest', shValues(shDegree), (i) => [Measure.sh, i]),
    ...numbered('scale', 3, (i) => [Measure.logScale, i]),
    // A PLY has w first, and a block has it last.
    ...numbered('rot', 4, (i) => [Measure.rotation, (i + 3) % 4]),
    ...columns.map(({ name, type }, i): [string, Place] => [
      name,
      [Measure.further, i, type === Type.f32 ? Math.fround : Number],
    ]),
  ]);
}

function addRange(edits: Edits, { column: name, min, max, inverted }: StepOf<'range'>, course: Course): void {
  const place = placesOf(course).get(name);
  if (!place) {
    const further = course.columns.map((other) => `, ${quote(other.name)}`).join('');
    const sh = course.shDegree > 0 ? `, f_rest_0 to ${shValues(course.shDegree) - 1}` : '';
    const usual = `x, y, z, size, opacity, red, green, blue, scale_0 to 2, rot_0 to 3, f_dc_0 to 2${sh}`;
    const message = `The scene has no column ${quote(name)} to filter by. It has ${usual}${further}.`;
    throw new AssetError('missing-property', '', message);
  }
  const [measure, component, toStored = Number] = place;
  edits.range(measure, component, toStored(min), toStored(max), inverted);
}

/** A range of one coordinate is a box, which can be stated upright. */
function asBox(step: Step): Step {
  if (step.kind !== 'range' || !POSITION_COLUMNS.includes(step.column)) return step;
  const corner = (limit: number, open: number) =>
    vec3((axis) => (POSITION_COLUMNS[axis] === step.column ? limit : open));
  return { ...step, kind: 'box', box: { min: corner(step.min, -Infinity), max: corner(step.max, Infinity) } };
}

function addListed(edits: Edits, { bits, inverted }: StepOf<'listed'>, { count }: Course): void {
  const byte = bits.findLastIndex(Boolean);
  const last = byte < 0 ? -1 : 8 * byte + 31 - Math.clz32(bits[byte]);
  expectArgument(last < count, `${inverted ? 'drop' : 'keep'} names splat ${last}, and the scene has ${count}.`);
  edits.listed(bits, inverted);
}

/** `p' = scale·turn·p + shift`, where `matrix` holds the turn and the shift. */
interface Move {
  matrix: Matrix;
  scale: number;
}

const NO_MOVE: Move = { matrix: IDENTITY, scale: 1 };

function chain(first: Move, second: Move): Move {
  const scaledShift = first.matrix.map((part, i) => (i >= 12 && i < 15 ? part * second.scale : part));
  return { matrix: multiply(second.matrix, scaledShift), scale: first.scale * second.scale };
}

function moveOf({ rotate, scale, translate }: StepOf<'move'>, toOwn: Matrix): Move {
  const [x, y, z, w] = rotate.map((part) => part / Math.hypot(...rotate));
  const halfOffsets = [
    [-(y * y + z * z), x * y + w * z, x * z - w * y, 0],
    [x * y - w * z, -(x * x + z * z), y * z + w * x, 0],
    [x * z + w * y, y * z - w * x, -(x * x + y * y), 0],
  ].flat();
  // Rounding would leave a quarter turn with crumbs where it has zeros.
  const turn = halfOffsets.map((half, i) => Math.round((IDENTITY[i] + 2 * half) * 1e12) / 1e12);
  return { matrix: multiply(toOwn, multiply([...turn, ...translate, 1], invert(toOwn))), scale };
}

function changeOfAxes({ from, to }: Course): Move {
  const rows = axesMatrix(from, to);
  return { matrix: IDENTITY.map((part, i) => (i < 12 && i % 4 < 3 ? rows[3 * (i % 4) + (i >> 2)] : part)), scale: 1 };
}

function addMove({ api }: WriteJob, edits: Edits, { matrix, scale }: Move, { shDegree }: Course): void {
  if (scale === 1 && same(matrix, IDENTITY)) return;
  if (shDegree > api.maxTurnedShDegree && !same(matrix.slice(0, 12), IDENTITY.slice(0, 12))) {
    const message = `SH above degree ${api.maxTurnedShDegree} cannot be turned. Lower it with maxShDegree.`;
    throw new AssetError('unsupported-feature', '', message);
  }
  const turn = [0, 1, 2].flatMap((i) => row(matrix, i).slice(0, 3));
  edits.move(...([...turn, scale, ...column(matrix, 3)] as Parameters<Edits['move']>));
}

/** Adds the stages for `steps`, then for the change of axes. Moves that follow one another become one. */
export function addStages(job: WriteJob, edits: Edits, steps: readonly Step[], course: Course): void {
  const fromUpright = invert(uprightMatrix(course.from));
  let pending = NO_MOVE;
  for (const step of steps.map(asBox)) {
    const toOwn = 'upright' in step && step.upright ? fromUpright : IDENTITY;
    if (step.kind === 'move') {
      pending = chain(pending, moveOf(step, toOwn));
      continue;
    }
    addMove(job, edits, pending, course);
    pending = NO_MOVE;
    switch (step.kind) {
      case 'listed':
        addListed(edits, step, course);
        break;
      case 'box': {
        const { min, max } = transformBox(toOwn, step.box);
        edits.box(...min, ...max, step.inverted);
        break;
      }
      case 'sphere':
        edits.sphere(...transform(toOwn, step.center), step.radius, step.inverted);
        break;
      case 'range':
        addRange(edits, step, course);
        break;
      case 'visible':
        edits.visible(step.leastOpacity);
    }
  }
  addMove(job, edits, chain(pending, changeOfAxes(course)), course);
}
