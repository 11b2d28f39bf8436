import { mergeIntoFew, type Range } from '../../math/range.js';
import { expectArgument } from '../../runtime/errors.js';
import type { SplatState } from '../base/edit-types.js';

export const STATES: readonly SplatState[] = ['normal', 'selected', 'hidden'];

/** States are uploaded, and splats copied again, in pages of this many. */
const PAGE = 256;

/** The state of each splat of a scene. */
export class States {
  readonly count: number;
  /** Two bits a splat: an index into `STATES`. */
  readonly words: Uint32Array;
  #marked = 0;

  constructor(count: number) {
    this.count = count;
    this.words = new Uint32Array(Math.ceil(count / PAGE) * (PAGE / 16));
  }

  get isAllNormal(): boolean {
    return this.#marked === 0;
  }

  static #codeOf(state: SplatState): number {
    expectArgument(STATES.includes(state), "A state is 'normal', 'selected' or 'hidden'.");
    return STATES.indexOf(state);
  }

  #codeAt(index: number): number {
    return (this.words[index >>> 4] >>> (2 * (index & 15))) & 3;
  }

  /** Returns the pages that have changed. If any argument is wrong, it throws and changes nothing. */
  set(indices: ArrayLike<number>, state: SplatState): Range[] {
    const code = States.#codeOf(state);
    expectArgument(typeof indices === 'object' && indices?.length >= 0, 'Indices are an array of numbers.');
    for (let i = 0; i < indices.length; i++) {
      const index = indices[i];
      if (index >>> 0 === index && index < this.count) continue;
      throw new TypeError(`${index} is not the index of one of the scene's ${this.count} splats.`);
    }
    const pages = new Set<number>();
    for (let i = 0; i < indices.length; i++) {
      const index = indices[i];
      const old = this.#codeAt(index);
      const difference = old ^ code;
      this.#marked += Math.sign(code) - Math.sign(old);
      this.words[index >>> 4] ^= difference << (2 * (index & 15));
      if (difference !== 0) pages.add(Math.floor(index / PAGE));
    }
    return mergeIntoFew([...pages].map((page) => ({ first: page * PAGE, count: PAGE })));
  }

  indicesOf(state: SplatState): Uint32Array {
    const code = States.#codeOf(state);
    const indices = new Uint32Array(this.count);
    let found = 0;
    for (let index = 0; index < this.count; index++) if (this.#codeAt(index) === code) indices[found++] = index;
    return indices.slice(0, found);
  }
}
