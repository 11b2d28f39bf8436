// A scene's levels of detail, leaf by leaf. Only a few runs or regions of it are in memory at a time.
import { buffersOf } from '../../runtime/buffers.js';
import { AssetError } from '../../runtime/errors.js';
import { shareThread } from '../../runtime/turns.js';
import type { Work } from '../raster/work.js';
import { discardSplats, pickSplats } from '../simplify/rows.js';
import type { Manner } from '../simplify/tasks.js';
import type { Gaussians, SceneTraits } from '../types.js';
import { LEAF_SPLATS } from '../write/sog/tree.js';
import { type Ball, isOutside, Partition, Sampler } from './partition.js';
import { countIn, Shelf, type Stretch } from './shelf.js';

/** Levels halve until one has no more than this, which makes a SOG of under 100 KB. */
const FIRST_PICTURE_SPLATS = 3000;
/** The leaves that are simplified together have about this many splats. It must not depend on the machine. */
const REGION_SPLATS = 131_072;
/** Leaves grow beyond their usual size to stay this few, since the first picture needs the index and a splat for each. */
const USUAL_MOST_LEAVES = 1024;
/** The sample has a few splats for each of so many. */
const MOST_LEAVES = 2 ** 14;
/** A backdrop lies beyond this many radii of the subject. It is always drawn whole, so it must be small. */
const BACKDROP_RADII = 4;
const MOST_BACKDROP_SPLATS = 131_072;

const EVERYWHERE: Ball = { centre: [0, 0, 0], radius: Infinity };

export interface PyramidSettings {
  leafSplats: number | undefined;
  fileSplats: number;
  manner: Manner;
  setsBackdropAside: boolean;
}

/** The depth of a binary tree whose leaves have at most `most` of `count`. */
const depthFor = (count: number, most: number): number => Math.max(0, Math.ceil(Math.log2(count / most)));

/** Its owner closes it. */
export class Pyramid {
  traits!: SceneTraits;
  shDegree = 0;
  /** By level, finest first, and then by leaf. */
  readonly levels: Stretch[][][] = [];
  backdrop: Stretch[] = [];
  readonly #settings: PyramidSettings;
  readonly #sampler = new Sampler();
  /** The runs as they were read, until they have been dealt to the leaves. */
  #runs: Stretch[] = [];
  #unsorted: Shelf | undefined;
  #shelf: Shelf | undefined;

  constructor(settings: PyramidSettings) {
    this.#settings = settings;
  }

  get shelf(): Shelf {
    this.#shelf ??= new Shelf(this.shDegree);
    return this.#shelf;
  }

  async read(runs: AsyncIterable<Gaussians>): Promise<void> {
    for await (const run of runs) {
      const { axes, antialiased, colorSpace, metadata } = run;
      this.traits = { axes, antialiased, colorSpace, metadata };
      this.shDegree = run.shDegree;
      this.#unsorted ??= new Shelf(run.shDegree);
      this.#sampler.add(run);
      this.#runs.push(...this.#unsorted.put(run));
    }
  }

  /** The ball that the tree fills. What lies outside it is the backdrop. */
  async #findBall(work: Work): Promise<Ball> {
    if (!this.#settings.setsBackdropAside) return EVERYWHERE;
    const { samples, count, outline } = this.#sampler;
    const { centre, radius } = await work.run('findSubject', { args: outline, share: 0 });
    const ball = { centre, radius: BACKDROP_RADII * radius };
    const share = samples.filter(({ centre: [x, y, z] }) => isOutside(ball, x, y, z)).length / samples.length;
    return share <= 0.5 && share * count <= MOST_BACKDROP_SPLATS ? ball : EVERYWHERE;
  }

  /** Makes the finest level and the backdrop of the runs that were read. That is `share` of the work. */
  async deal(work: Work, share: number): Promise<void> {
    const unsorted = this.#unsorted;
    if (!unsorted) throw new AssetError('invalid-data', '', 'There are no splats to make levels of.');
    const ball = await this.#findBall(work);
    const inside = this.#sampler.samples.filter(({ centre: [x, y, z] }) => !isOutside(ball, x, y, z));
    const count = (this.#sampler.count * inside.length) / this.#sampler.samples.length;
    const { leafSplats = Math.max(LEAF_SPLATS, count / USUAL_MOST_LEAVES), fileSplats } = this.#settings;
    const mostInLeaf = Math.max(count / MOST_LEAVES, Math.min(leafSplats, fileSplats, REGION_SPLATS));
    const partition = new Partition(inside, depthFor(count, mostInLeaf), ball);

    const bins = Array.from({ length: partition.leafCount + 1 }, (): Stretch[] => []);
    const report = work.meter(share);
    let first = 0;
    for (const stretch of this.#runs.splice(0)) {
      const run = unsorted.take([stretch]);
      const { order, counts } = partition.sort(run, first);
      for (const [bin, inBin] of this.shelf.put(pickSplats(run, order), counts).entries())
        if (inBin.count > 0) bins[bin].push(inBin);
      first += run.count;
      discardSplats(run);
      report(first / this.#sampler.count);
      await shareThread();
    }
    unsorted.close();
    this.backdrop = bins.pop() ?? [];
    this.levels.push(bins);
  }

  /** Makes the coarser levels, region by region. */
  async coarsen(work: Work, share: number): Promise<void> {
    const [leaves] = this.levels;
    const count = countIn(leaves.flat());
    const halvings = depthFor(count, Math.max(FIRST_PICTURE_SPLATS, 2 * leaves.length));
    if (halvings === 0) return;
    for (let level = 0; level < halvings; level++) this.levels.push(leaves.map(() => []));
    const inRegion = Math.max(1, leaves.length / 2 ** depthFor(count, REGION_SPLATS));
    const firstLeaves = Array.from({ length: leaves.length / inRegion }, (_, region) => region * inRegion);
    const { manner } = this.#settings;

    const orderFor = (firstLeaf: number) => {
      const own = leaves.slice(firstLeaf, firstLeaf + inRegion);
      const splats = this.shelf.take(own.flat());
      const args = { splats, leafCounts: own.map(countIn), halvings, manner, antialiased: this.traits.antialiased };
      return { args, share: (share * splats.count) / count, transfer: buffersOf(splats) };
    };
    await work.runEach('halve', firstLeaves, orderFor, (levels, firstLeaf) => {
      for (const [i, { splats, leafCounts }] of levels.entries()) {
        for (const [leaf, stretch] of this.shelf.put(splats, leafCounts).entries())
          this.levels[i + 1][firstLeaf + leaf].push(stretch);
      }
    });
  }

  close(): void {
    this.#unsorted?.close();
    this.#shelf?.close();
  }
}
