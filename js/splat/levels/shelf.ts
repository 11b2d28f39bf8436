// Splats that are put aside, out of memory where there is a disk.
import { asBytes } from '../../runtime/channel.js';
import { openScratch, type Recall } from '../../runtime/scratch.js';
import { allocateArrays, arraysOf, type SplatArrays } from '../raster/table.js';

/** Consecutive splats of a lot that is on a shelf. */
export interface Stretch {
  /** For each array of the lot. */
  recalls: Recall[];
  first: number;
  count: number;
}

export const countIn = (stretches: readonly Stretch[]): number => stretches.reduce((sum, { count }) => sum + count, 0);

/** Its owner closes it. */
export class Shelf {
  readonly #scratch = openScratch();
  readonly #shDegree: number;

  constructor(shDegree: number) {
    this.#shDegree = shDegree;
  }

  /** Gives the lot in stretches of these lengths. Its arrays become the shelf's own. */
  put(lot: SplatArrays, counts: readonly number[] = [lot.count]): Stretch[] {
    const recalls = arraysOf(this.#shDegree).map(({ name }) => this.#scratch.keep(asBytes(lot[name] as Float32Array)));
    let end = 0;
    return counts.map((count) => {
      end += count;
      return { recalls, first: end - count, count };
    });
  }

  /** New arrays of the stretches, end to end. */
  take(stretches: readonly Stretch[]): SplatArrays {
    const splats = allocateArrays(countIn(stretches), this.#shDegree);
    for (const [i, { name, width }] of arraysOf(this.#shDegree).entries()) {
      const bytes = asBytes(splats[name] as Float32Array);
      const rowBytes = Float32Array.BYTES_PER_ELEMENT * width;
      let row = 0;
      for (const { recalls, first, count } of stretches) {
        recalls[i](bytes.subarray(row * rowBytes, (row + count) * rowBytes), first * rowBytes);
        row += count;
      }
    }
    return splats;
  }

  close(): void {
    this.#scratch.close();
  }
}
