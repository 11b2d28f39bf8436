import { type Gaussians, readGaussians } from 'splatpack';
import type { Placement } from 'splatpack/webgl2';
import { byId, make } from '../shared/dom.js';
import { add, type Box, boxOf, scale, subtract, type Vec3 } from '../shared/math.js';
import { type Asset, isStreamed } from './assets.js';

const SIDES = [
  ['Left', 'Right'],
  ['Bottom', 'Top'],
  ['Back', 'Front'],
];

/** A flip is half a turn about X, so it reverses these axes. */
const FLIPPED_AXES = [1, 2];

/** A streamed scene is sampled at the fourth level from its coarsest, which is still a small download. */
const SAMPLE_LEVEL_FROM_END = 4;

const samples = new WeakMap<Asset, Promise<Gaussians>>();

/** The splats of a streamed scene cannot be selected, so those of one coarse level are counted instead. */
async function estimateKeptShare(asset: Asset, { clipBox }: Placement, levelCount: number): Promise<number> {
  const { source, resolve, reading } = asset;
  const lod = Math.max(0, levelCount - SAMPLE_LEVEL_FROM_END);
  const options = { ...reading, resolve, lod, axes: 'RUB', maxShDegree: 0, worker: true } as const;
  const sample = samples.get(asset) ?? readGaussians(source, options);
  samples.set(asset, sample);
  sample.catch(() => samples.delete(asset));
  const { count, positions } = await sample;
  const isInside = (value: number, axis: number): boolean =>
    !clipBox || (value >= clipBox.min[axis] && value <= clipBox.max[axis]);
  let kept = 0;
  for (let i = 0; i < count; i++) if (positions.subarray(3 * i, 3 * i + 3).every(isInside)) kept++;
  return kept / count;
}

/** The share of a placement's splats that lie in its clip box. */
async function keptShare(placement: Placement): Promise<number> {
  const { clipBox, localBounds: all } = placement;
  if (!clipBox || !all) return 1;
  // `select` takes a box as a matrix, which must be finite, so an open side is put well outside the scene.
  const margin = Math.hypot(...subtract(all.max, all.min));
  const min = all.min.map((end, axis) => Math.max(end - margin, clipBox.min[axis])) as Vec3;
  const max = all.max.map((end, axis) => Math.min(end + margin, clipBox.max[axis])) as Vec3;
  const [x, y, z] = scale(subtract(max, min), 0.5);
  if (x * y * z === 0) return 0;
  const matrix = [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, ...add(min, [x, y, z]), 1];
  return (await placement.select({ shape: 'box', matrix })).length / placement.count;
}

/**
 * A switch, and a slider for each side of a box, named as the visitor sees it. The sliders span the scene's core. At
 * the end of its range, a slider leaves its side open.
 */
export class CropControls {
  /** The share of each placement's splats that is in the box. `null` if nothing is cropped. */
  #shares: number[] | null = null;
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
    this.#shares = this.#counting = null;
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

  /** Brings `keptOf` up to date with the placements' clip boxes. `levelCount` is that of any streamed scene. */
  async count(splats: readonly [Asset, Placement][], levelCount: number): Promise<void> {
    const shareOf = ([asset, placement]: [Asset, Placement]): Promise<number> =>
      isStreamed(asset) ? estimateKeptShare(asset, placement, levelCount) : keptShare(placement);
    const counting = this.#isOn.checked ? Promise.all(splats.map(shareOf)) : null;
    this.#counting = counting;
    const shares = await counting?.catch(() => null);
    if (counting === this.#counting) this.#shares = shares ?? null;
  }

  /** How many of the splats on display are in the box. `null` if nothing is cropped. */
  keptOf(placements: readonly Placement[]): number | null {
    return this.#shares?.reduce((sum, share, i) => sum + Math.round(share * (placements[i]?.count ?? 0)), 0) ?? null;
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
