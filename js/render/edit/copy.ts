// The copy of an edited placement is the usual two jobs, geometry and colour, with the edit's own programs.
import { affineRows, determinant, IDENTITY, type Matrix, subtract } from '../../math/matrix.js';
import { CopyBatch } from '../copy/batch.js';
import type { Planes } from '../gpu/planes.js';
import type { Storage } from '../load/storage.js';
import type { Instance } from '../place/instance.js';
import type { PlacedRun } from '../place/world.js';
import type { Scheduler } from '../scheduler.js';
import type { EditDevice } from './device.js';
import type { Marks } from './marks.js';
import type { Range } from './ranges.js';
import type { Shader } from './shader.js';
import type { EditSettings, Region, UniformValue } from './types.js';

/** Splats of a run, by their indices in its set. They come from `storage`, whose first splat has the index `storedAt`. */
export interface Stretch extends Range {
  run: PlacedRun;
  storage: Storage;
  storedAt: number;
}

/** All that an edit does to splats. */
export interface Changes extends Omit<EditSettings, 'modifier'> {
  shader: Shader;
  uniforms: Readonly<Record<string, UniformValue>>;
  marks: Marks;
}

/** The quaternion of a matrix that only turns and mirrors. An ellipsoid is the same when all its axes are reversed. */
function turnOf(matrix: Matrix): number[] {
  const sign = determinant(matrix);
  const m = (row: number, col: number): number => sign * matrix[4 * col + row];
  const trace = m(0, 0) + m(1, 1) + m(2, 2);
  const [xw, yw, zw] = [m(2, 1) - m(1, 2), m(0, 2) - m(2, 0), m(1, 0) - m(0, 1)];
  const [xy, xz, yz] = [m(0, 1) + m(1, 0), m(0, 2) + m(2, 0), m(1, 2) + m(2, 1)];
  const square = (axis: number): number => 1 + 2 * m(axis, axis) - trace;
  // Each row is the quaternion times four of one of its parts, so the longest is the surest.
  const rows = [
    [square(0), xy, xz, xw],
    [xy, square(1), yz, yw],
    [xz, yz, square(2), zw],
    [xw, yw, zw, 1 + trace],
  ];
  const [longest] = rows.sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  return longest.map((part) => part / Math.hypot(...longest));
}

interface Task {
  instance: Instance;
  stretches: Stretch[];
  /** Without geometry planes, only colours are written. */
  target: Planes;
  look: readonly number[] | undefined;
}

export function copyEdited(
  { workBuffer, settings }: Scheduler,
  device: EditDevice,
  task: Task,
  changes: Changes,
): void {
  const { instance, stretches, target, look } = task;
  const { origin, upright } = instance;
  const batch = new CopyBatch();
  for (const { run, storage, storedAt, first, end } of stretches) {
    const span = { slot: run.slot + first - run.offset, count: end - first };
    const transfer = { ...span, offset: first - storedAt, target, format: workBuffer.format };
    // A patch has no more SH than its scene, or nothing would tell it of the camera.
    const shDegree = Math.min(settings.shDegree, run.set.storage?.header.shDegree ?? 0);
    const treatment = {
      look,
      shDegree,
      tint: run.tint,
      index: storedAt,
      shift: subtract(storage.header.origin, origin),
    };
    if (target.transformA) batch.add('geometry', storage, transfer, treatment);
    batch.add('color', storage, transfer, treatment);
  }
  const { jobs } = batch;
  if (jobs.length === 0) return;

  const { shader, uniforms, marks, regions, highlight } = changes;
  const values = {
    toUpright: affineRows(IDENTITY, upright, origin),
    turn: turnOf(upright),
    highlight,
    regions: regions.length,
    hasStates: +(marks.states !== null),
    ...Object.fromEntries(shader.values.map(({ name, field }) => [field, uniforms[name]])),
  };
  marks.writeRegions(regions as Required<Region>[], upright, origin);
  device.edit({
    shader,
    jobs,
    uniforms: (width, height) => shader.record.pack({ ...values, width, height } as never),
    textures: shader.textures.map((name) => uniforms[name] as object),
    marks: marks.plane,
  });
}
