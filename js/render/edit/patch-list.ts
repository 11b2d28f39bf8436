// Patches are splats that replace ranges of a scene. They are stored separately, because other placements may show the
// original.
import { between, endOf, intersection, type Range } from '../../math/range.js';
import { expectArgument } from '../../runtime/errors.js';
import { partsOf } from '../../splat/parts.js';
import type { Axes, Splats } from '../../splat/types.js';
import { isSplats } from '../load/provider.js';

/** What a scene's splats from `first` on are replaced by. */
export interface Patch {
  readonly first: number;
  readonly splats: Splats;
}

/** Tracks which patch, if any, was the last to replace each splat. */
export class PatchList {
  /** The ranges are ascending, and do not overlap. */
  #ranges: (Range & { patch: Patch })[] = [];

  /** The patches that are still visible, oldest first. */
  readonly patches = new Set<Patch>();

  add(first: number, splats: Splats, scene: { count: number; axes: Axes }): Range {
    expectArgument(isSplats(splats), 'update() takes an index, and what encodeSplats() or loadSplats() gives.');
    const end = first + partsOf(splats).count;
    const fits = Number.isInteger(first) && first >= 0 && end <= scene.count;
    expectArgument(fits, `${splats.count} splats from index ${first} on do not fit in the scene's ${scene.count}.`);
    const hint = `Give encodeSplats() Gaussians with those axes, or the option { axes: '${scene.axes}' }.`;
    expectArgument(
      splats.axes === scene.axes,
      `The splats' axes are ${splats.axes}, and the scene's ${scene.axes}. ${hint}`,
    );

    const patch = { first, splats };
    const before = this.#ranges.map((old) => ({ ...old, ...between(old.first, Math.min(endOf(old), first)) }));
    const after = this.#ranges.map((old) => ({ ...old, ...between(Math.max(old.first, end), endOf(old)) }));
    this.#ranges = [...before, { ...between(first, end), patch }, ...after].filter((range) => range.count > 0);
    const showing = new Set(this.#ranges.map((range) => range.patch));
    for (const known of this.patches.add(patch)) if (!showing.has(known)) this.patches.delete(known);
    return between(first, end);
  }

  /** Splits a range wherever the source of its splats changes, and returns each part with its patch, if any. */
  cut(range: Range): (Range & { patch?: Patch })[] {
    const parts: ReturnType<PatchList['cut']> = [];
    let at = range.first;
    for (const next of this.#ranges) {
      const patched = intersection(range, next);
      if (patched.count === 0) continue;
      parts.push(between(at, patched.first), { ...patched, patch: next.patch });
      at = endOf(patched);
    }
    return [...parts, between(at, endOf(range))].filter(({ count }) => count > 0);
  }
}
