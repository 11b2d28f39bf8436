import type { Placement } from 'splatpack/webgl2';
import { byId, make } from '../shared/dom.js';
import { type Box, boxOf, type Vec3 } from '../shared/math.js';

const SIDES = [
  ['Left', 'Right'],
  ['Bottom', 'Top'],
  ['Back', 'Front'],
];

/** A switch, and a slider for each side of a box. They run across the scene's core, and at their ends leave a side open. */
export class CropControls {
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
    this.#isOn.checked = false;
    this.#rows.hidden = true;
    for (const pair of this.#sliders) for (const [end, slider] of pair.entries()) slider.valueAsNumber = end;
  }

  /** In the space of the placements' `localBounds`. `null` if nothing is cropped. */
  boxFor(placements: readonly Placement[]): Box | null {
    const core = boxOf(placements.flatMap(({ localBounds: own }) => (own ? [own.core.min, own.core.max] : [])));
    if (!core || !this.#isOn.checked) return null;
    const corner = (pick: (...shares: number[]) => number, open: number): Vec3 =>
      this.#sliders.map((pair, axis) => {
        const share = pick(...pair.map(({ valueAsNumber }) => valueAsNumber));
        return share === +(open > 0) ? open : core.min[axis] + share * (core.max[axis] - core.min[axis]);
      }) as Vec3;
    return { min: corner(Math.min, Number.NEGATIVE_INFINITY), max: corner(Math.max, Number.POSITIVE_INFINITY) };
  }
}
