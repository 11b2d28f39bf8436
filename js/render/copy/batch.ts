// Gathers runs into as few draws or dispatches as their planes allow.

import { type Point, ZERO } from '../../math/matrix.js';
import { contains, endOf } from '../../math/range.js';
import type { Shape } from '../../splat/parts.js';
import type { SplatFormat } from '../../splat/types.js';
import type { CopyJob, CopyKind, CopyProgram } from '../gpu/backend.js';
import type { Planes } from '../gpu/planes.js';
import { RecordType, type Values, Words } from '../gpu/record.js';
import type { Run } from '../gpu/slots.js';
import type { StoredRun } from '../load/plane-pool.js';
import type { Storage } from '../load/storage.js';

const FIELDS = {
  /** The index of the run's first splat in the source's `transformA` and `transformB`, and in its `color` and `sh`. */
  geometryAt: 'uint',
  colorAt: 'uint',
  /** The slot of the run's first splat in the target. */
  slot: 'uint',
  count: 'uint',
  /** The splats of this run and of those before it in the job. */
  end: 'uint',
  paletteAt: 'uint',
  paletteEntries: 'uint',
  labelMask: 'uint',
  /**
   * The direction to a splat is `center * look.w - look.xyz`. For an orthographic camera it is the same for all splats.
   */
  look: 'vec4',
  tint: 'vec3',
  /** The highest band to evaluate. */
  shDegree: 'uint',
  /** Added to each centre. */
  shift: 'vec3',
  /** The index of the run's first splat in its scene. */
  index: 'uint',
} as const;

export const COPY_RUN = /* @__PURE__ */ new RecordType('CopyRun', FIELDS);

/** What a copy does to splats, besides changing their layout. */
export interface CopyOptions {
  look?: readonly number[] | undefined;
  tint?: Point | undefined;
  shDegree?: number;
  shift?: Point;
  /** The index of the storage's first splat in its scene. */
  index?: number;
}

/** Splats of a storage, and the slots of `target` that they are to go to. */
export interface Transfer extends Run {
  target: Planes;
  format: SplatFormat;
  program?: CopyProgram | undefined;
}

interface CopyGroup extends CopyKind, Pick<CopyJob, 'target' | 'splats' | 'program'> {
  geometry: Planes;
  colors: Planes;
  palette: Planes | undefined;
  runs: Values<typeof FIELDS>[];
}

const NO_LOOK = [0, 0, 1, 0];
const WHITE: Point = [1, 1, 1];

const sameShape = (a: Shape, b: Shape): boolean =>
  a.format === b.format && a.shDegree === b.shDegree && a.shKind === b.shKind;

const runAt = (runs: readonly StoredRun[], splat: number): StoredRun =>
  runs.length === 1 ? runs[0] : (runs.find((run) => contains(run, splat)) as StoredRun);

export class CopyBatch {
  readonly #groups: CopyGroup[] = [];

  /** Pass `geometry` if the storage's geometry is about to move. It is the location to read from. */
  add(
    writes: CopyKind['writes'],
    storage: Storage,
    transfer: Transfer,
    options: CopyOptions,
    geometry = storage.geometry,
  ) {
    const { header, shading, palette } = storage;
    // Stored centres are relative to the origin. A direction is relative to nothing.
    const look = options.look?.map((value, i, [, , , isPosition]) => value - isPosition * (header.origin[i] ?? 0));
    const end = endOf(transfer);
    // A set that exceeds the device's plane size is split over several, and each kind of plane may split elsewhere.
    for (let at = transfer.first; geometry && at < end; ) {
      const inGeometry = runAt(geometry, at);
      const inColors = shading ? runAt(shading, at) : inGeometry;
      const count = Math.min(end, endOf(inGeometry), endOf(inColors)) - at;
      const group = this.#groupFor(writes, header, transfer, inGeometry.planes, inColors.planes, palette?.run.planes);
      group.splats += count;
      group.runs.push({
        geometryAt: inGeometry.slot + at - inGeometry.first,
        colorAt: inColors.slot + at - inColors.first,
        slot: transfer.slot + at - transfer.first,
        count,
        end: group.splats,
        paletteAt: palette?.run.slot ?? 0,
        paletteEntries: palette?.entries ?? 0,
        labelMask: palette?.labelMask ?? 0,
        look: look ?? NO_LOOK,
        tint: options.tint ?? WHITE,
        shDegree: options.shDegree ?? 0,
        shift: options.shift ?? ZERO,
        index: at + (options.index ?? 0),
      });
      at += count;
    }
  }

  #groupFor(
    writes: CopyKind['writes'],
    from: Shape,
    { target, format: to, program }: Transfer,
    geometry: Planes,
    colors: Planes,
    palette: Planes | undefined,
  ): CopyGroup {
    const known = this.#groups.findLast(
      (group) =>
        group.colors === colors &&
        group.geometry === geometry &&
        group.palette === palette &&
        group.target === target &&
        group.writes === writes &&
        group.program === program &&
        sameShape(group.from, from),
    );
    if (known) return known;
    const group = { writes, from, to, program, target, geometry, colors, palette, runs: [], splats: 0 };
    this.#groups.push(group);
    return group;
  }

  /** The jobs use the planes as they are now, since those may have been resized after the runs were added. */
  get jobs(): CopyJob[] {
    return this.#groups.map(({ geometry, colors, palette, runs, ...job }) => {
      const words = new Words(runs.length * COPY_RUN.words);
      for (let i = 0; i < runs.length; i++) COPY_RUN.write(words, i, runs[i]);
      const { transformA, transformB } = geometry;
      const source = { transformA, transformB, color: colors.color, sh: colors.sh, palette: palette?.sh };
      return { ...job, source, runs: words.uints };
    });
  }
}
