import type { Placement } from 'splatpack/webgl2';
import { byId, make } from '../shared/dom.js';
import { add, type Box, boxOf, scale, subtract, type Vec3 } from '../shared/math.js';

const SIDES = [
  ['Left', 'Right'],
  ['Bottom', 'Top'],
  ['Back', 'Front'],
];

/** A flip is half a turn about X, so it reverses these axes. */
const FLIPPED_AXES = [1, 2];

/** How many of a placement's splats lie in its clip box. */
async function countKept(placement: Placement): Promise<number> {
  const { clipBox, localBounds: all } = placement;
  if (!clipBox || !all) return placement.count;
  // `select` takes a box as a matrix, which must be finite, so an open side is put well outside the scene.
  const margin = Math.hypot(...subtract(all.max, all.min));
  const min = all.min.map((end, axis) => Math.max(end - margin, clipBox.min[axis])) as Vec3;
  const max = all.max.map((end, axis) => Math.min(end + margin, clipBox.max[axis])) as Vec3;
  const [x, y, z] = scale(subtract(max, min), 0.5);
  if (x * y * z === 0) return 0;
  const matrix = [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, ...add(min, [x, y, z]), 1];
  return (await placement.select({ shape: 'box', matrix })).length;
}

/**
 * A switch, and a slider for each side of a box, named as the visitor sees it. They run across the scene's core, and at
 * their ends leave a side open.
 */
export class CropControls {
  /** The splats in the box. `null` if nothing is cropped, or if they cannot be counted, as in a streamed scene. */
  kept: number | null = null;
  #isFlipped = false;
  /** The last count that was started. */
  #counting: Promise<number[]> | null = null;
  readonly #isOn = byId('crop', HTMLInputElement);
  readonly #sliders = SIDES.map((names) =>
    names.map((ariaLabel) => make('input', { type: 'range', min: '0', max: '1', step: '0.005', ariaLabel })),
  );
  readonly #rows = byId('crop-sides', HTMLElement);

  constructor(onChange: () => void) {
    this.#rows.append(...this.#sliders.map((pair, axis) => make('div', { className: 'row' }, 'XYZ'[axis], ...pair)));
    for (const input of [this.#isOn, ...this.#sliders.flat()]) {
      input.addEventListener('input', () => {
        this.#rows.hidden = !this.#isOn.checked;
        onChange();
      });
    }
    this.reset();
  }

  reset(): void {
    this.kept = this.#counting = null;
    this.#isOn.checked = this.#isFlipped = false;
    this.#rows.hidden = true;
    for (const pair of this.#sliders) for (const [end, slider] of pair.entries()) slider.valueAsNumber = end;
  }

  /** The box turns over with the scene, so the sliders of its top and its bottom change places. */
  set isFlipped(isFlipped: boolean) {
    if (isFlipped === this.#isFlipped) return;
    this.#isFlipped = isFlipped;
    for (const [low, high] of FLIPPED_AXES.map((axis) => this.#sliders[axis]))
      [low.valueAsNumber, high.valueAsNumber] = [1 - high.valueAsNumber, 1 - low.valueAsNumber];
  }

  /** Brings `kept` up to date with the placements' clip boxes. */
  async count(placements: readonly Placement[]): Promise<void> {
    const counting = this.#isOn.checked ? Promise.all(placements.map(countKept)) : null;
    this.#counting = counting;
    const counts = await counting?.catch(() => null);
    if (counting === this.#counting) this.kept = counts?.reduce((sum, count) => sum + count, 0) ?? null;
  }

  /** In the space of the placements' `localBounds`. `null` if nothing is cropped. */
  boxFor(placements: readonly Placement[]): Box | null {
    const core = boxOf(placements.flatMap(({ localBounds: own }) => (own ? [own.core.min, own.core.max] : [])));
    if (!core || !this.#isOn.checked) return null;
    const corner = (pick: (...shares: number[]) => number, open: number): Vec3 =>
      this.#sliders.map((pair, axis) => {
        const isReversed = this.#isFlipped && FLIPPED_AXES.includes(axis);
        const share = pick(...pair.map(({ valueAsNumber: seen }) => (isReversed ? 1 - seen : seen)));
        return share === +(open > 0) ? open : core.min[axis] + share * (core.max[axis] - core.min[axis]);
      }) as Vec3;
    return { min: corner(Math.min, Number.NEGATIVE_INFINITY), max: corner(Math.max, Number.POSITIVE_INFINITY) };
  }
}
