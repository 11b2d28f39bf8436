// Splats that stand in for ranges of a scene. They lie beside it, which other placements may be showing as it is.
import { expectArgument } from '../../runtime/errors.js';
import { partsOf } from '../../splat/parts.js';
import type { Axes, Splats } from '../../splat/types.js';
import { isSplats } from '../load/supply.js';
import type { Range } from './ranges.js';

/** What a scene's splats from `first` on are replaced by. */
export interface Patch {
  readonly first: number;
  readonly splats: Splats;
}

/** A range of a scene, and the patch that it comes from, if any. */
interface Patched extends Range {
  patch: Patch | null;
}

/** Which patch, if any, has the last word on each splat. */
export class PatchList {
  /** Ascending, and apart. */
  #ranges: (Range & { patch: Patch })[] = [];

  /** Those that still show, from the oldest. */
  readonly patches = new Set<Patch>();

  add(first: number, splats: Splats, scene: { count: number; axes: Axes }): Range {
    expectArgument(isSplats(splats), 'update() takes an index, and what encodeSplats() or loadSplats() gives.');
    const end = first + partsOf(splats).count;
    const fits = Number.isInteger(first) && first >= 0 && end <= scene.count;
    expectArgument(fits, `${splats.count} splats from index ${first} on do not fit in the scene's ${scene.count}.`);
    const cure = `Give encodeSplats() Gaussians with those axes, or the option { axes: '${scene.axes}' }.`;
    expectArgument(
      splats.axes === scene.axes,
      `The splats' axes are ${splats.axes}, and the scene's ${scene.axes}. ${cure}`,
    );

    const patch = { first, splats };
    const before = this.#ranges.map((old) => ({ ...old, end: Math.min(old.end, first) }));
    const after = this.#ranges.map((old) => ({ ...old, first: Math.max(old.first, end) }));
    this.#ranges = [...before, { first, end, patch }, ...after].filter((range) => range.first < range.end);
    const showing = new Set(this.#ranges.map((range) => range.patch));
    for (const known of this.patches.add(patch)) if (!showing.has(known)) this.patches.delete(known);
    return { first, end };
  }

  /** A range, cut wherever its splats begin to come from somewhere else. */
  cut({ first, end }: Range): Patched[] {
    const ranges: Patched[] = [];
    let at = first;
    for (const next of this.#ranges) {
      if (next.end <= first || next.first >= end) continue;
      if (next.first > at) ranges.push({ first: at, end: next.first, patch: null });
      at = Math.min(end, next.end);
      ranges.push({ first: Math.max(first, next.first), end: at, patch: next.patch });
    }
    return at < end ? [...ranges, { first: at, end, patch: null }] : ranges;
  }
}
