// The choice of levels, which src/lod makes.
import { endOf, intersection, type Range } from '../math/range.js';
import { check, startJob, type WasmJob, type WasmModule } from '../runtime/wasm.js';
import type { LodIndex } from '../splat/formats/lod-index.js';
import { LAYOUT_PLANES, layoutOf } from '../splat/layouts.js';
import type { Parts } from '../splat/parts.js';
import { RANKS } from '../wasm/lod/screen_metrics.js';
import { Urgency } from '../wasm/lod/tree.js';
import type { Chooser, MainModule } from '../wasm/lod.js';
import { Layout } from '../wasm/splat/planes.js';

const lodModule: WasmModule<MainModule> = {
  file: 'lod.wasm',
  url: () => new URL('../wasm/lod.wasm', import.meta.url),
  glue: () => import('../wasm/lod.js'),
};

/** An index passes through the heap this many leaves at a time. */
const WINDOW_LEAVES = 1024;
/** Splats pass through it a block at a time, and each of their planes has room for four words a splat. */
const BLOCK_SPLATS = 256;
const PLANE_WORDS = 4 * BLOCK_SPLATS;

export { ANY_LEVEL, FileState as FILE_STATES, HIDDEN } from '../wasm/lod/tree.js';

/** A file with at least this need would fill a hole in the picture. */
export const FILLS_HOLE = Urgency.hole * RANKS;
/** A file with at least this need, and less than `FILLS_HOLE`, would sharpen the picture. */
export const ADDS_DETAIL = Urgency.detail * RANKS;

/** One placement's leaves. */
export interface LevelTree {
  readonly id: number;
  /** Measures the opacity of a file's leaves, for occlusion. The result serves every placement of the scene. */
  measure(file: number, splats: Parts): void;
  /** Reads these leaves from the index again, after their branch has been loaded. */
  replaceLeaves(leaves: Range): void;
  /** `eyes` come from `eyeOf`; `states` has one of `FILE_STATES` for each file. Only solid leaves hide others. */
  look(eyes: number[][], level: number, isSolid: boolean, states: Uint8Array): void;
  /** Two numbers for each file: how much it is needed, and whether it is held. Valid until the next call. */
  fileUses(): Uint16Array;
  /** Four numbers for each run to draw: file, offset, count and level. */
  runs(): Uint32Array;
  /** Whether the last choice changed the runs. */
  runsChanged(): boolean;
  remove(): void;
}

/** The trees that share a budget. */
export class LevelChooser {
  readonly #job: WasmJob<MainModule>;
  readonly #chooser: Chooser;
  readonly #freeIds: number[] = [];
  #nextId = 0;

  constructor(job: WasmJob<MainModule>) {
    this.#job = job;
    this.#chooser = job.own(new job.api.Chooser());
  }

  static async start(): Promise<LevelChooser> {
    return new LevelChooser(await startJob(lodModule));
  }

  #fillWindow(...arrays: (Float32Array | Int32Array | Uint32Array)[]): void {
    check(this.#chooser.resizeWindow(arrays.reduce((sum, { length }) => sum + length, 0)));
    let address = this.#chooser.window();
    for (const array of arrays) {
      this.#job.write(address, array);
      address += array.byteLength;
    }
  }

  /** Updates the opacity grid of each of a file's leaves, if this level gives a better one. */
  #measure(id: number, { files, offsets, counts, levelCount }: LodIndex, file: number, splats: Parts): void {
    const [job, chooser] = [this.#job, this.#chooser];
    const { words } = layoutOf(splats.format);
    check(chooser.resizeWindow((1 + LAYOUT_PLANES.length) * PLANE_WORDS));
    const window = chooser.window();
    job.write(window, new Float32Array(splats.origin));
    for (let at = files.indexOf(file); at >= 0; at = files.indexOf(file, at + 1)) {
      const leaf = { first: offsets[at], count: counts[at] };
      if (!chooser.beginGrid(id, Math.floor(at / levelCount), leaf.count)) continue;
      // Parts arrive in any order, and the same file must always give the same grid.
      for (const part of [...splats.parts].sort((a, b) => a.first - b.first)) {
        const range = intersection(leaf, part);
        for (let first = range.first; first < endOf(range); first += BLOCK_SPLATS) {
          const [start, count] = [first - part.first, Math.min(BLOCK_SPLATS, endOf(range) - first)];
          for (const [i, name] of LAYOUT_PLANES.entries()) {
            const plane = part[name]?.subarray(start * words[name], (start + count) * words[name]);
            if (plane) job.write(window + 4 * (1 + i) * PLANE_WORDS, plane);
          }
          chooser.addToGrid(id, Layout[splats.format], count, PLANE_WORDS);
        }
      }
      chooser.finishGrid(id);
    }
  }

  #setLeaves(id: number, { levelCount, leafBounds, files, offsets, counts }: LodIndex, leaves: Range): void {
    for (let first = leaves.first; first < endOf(leaves); first += WINDOW_LEAVES) {
      const end = Math.min(endOf(leaves), first + WINDOW_LEAVES);
      const runs = [files, offsets, counts].map((array) => array.subarray(first * levelCount, end * levelCount));
      this.#fillWindow(leafBounds.subarray(first * 6, end * 6), ...runs);
      this.#chooser.setLeaves(id, first, end - first, levelCount);
    }
  }

  /** `sibling` is the tree of another placement of the same scene, if there is one. */
  add(index: LodIndex, sibling: LevelTree | null | undefined): LevelTree {
    const [job, chooser] = [this.#job, this.#chooser];
    const id = this.#freeIds.pop() ?? this.#nextId++;
    check(chooser.addTree(id, index.leafCount, index.levelCount, index.filenames.length, sibling?.id ?? -1));
    this.#setLeaves(id, index, { first: 0, count: index.leafCount });
    const uses = new Uint16Array(2 * index.filenames.length);
    return {
      id,
      measure: (file, splats) => this.#measure(id, index, file, splats),
      replaceLeaves: (leaves) => {
        chooser.forgetGrid(id, leaves.first);
        this.#setLeaves(id, index, leaves);
      },
      look: (eyes, level, isSolid, states) => {
        this.#fillWindow(new Float32Array(eyes.flat()));
        chooser.setCameras(id, eyes.length, level, isSolid);
        job.write(chooser.fileStates(id), states);
      },
      fileUses() {
        job.read(chooser.fileUses(id), uses);
        return uses;
      },
      runs: () => new Uint32Array(job.copy(chooser.runs(id), 16 * chooser.runCount(id))),
      runsChanged: () => chooser.runsChanged(id),
      remove: () => {
        chooser.removeTree(id);
        this.#freeIds.push(id);
      },
    };
  }

  choose(budget: number): void {
    this.#chooser.choose(budget);
  }

  end(): void {
    this.#job.end();
  }
}
