import type { Vec3 } from '../splat/types.js';
import type { ShownRange, StreamHost } from './host.js';
import type { StreamedScene } from './scene.js';

const LEVEL_TINTS: readonly Vec3[] = [
  [1.6, 0.35, 0.35],
  [1.6, 0.9, 0.25],
  [1.4, 1.4, 0.25],
  [0.35, 1.5, 0.35],
  [0.3, 1.4, 1.6],
  [0.4, 0.6, 1.9],
  [1.2, 0.45, 1.8],
];

/** What one placement has on display. A range that stays is the same object, so it is not copied again. */
export class Display {
  splats = 0;
  levelSplats: number[] = [];
  #ranges = new Map<string, ShownRange>();

  /** Shows `runs`, as `LevelTree` gives them, and the environment. Throws, and changes nothing, as `host.show` does. */
  show(host: StreamHost, scene: StreamedScene, runs: Uint32Array, levelCount: number): void {
    const ranges = new Map<string, ShownRange>();
    const levelSplats = new Array<number>(levelCount).fill(0);
    let splats = 0;
    const add = (file: number, first: number, count: number, tint: Vec3 | undefined): void => {
      const { set } = scene.files[file];
      const key = `${file} ${first} ${count}`;
      const old = this.#ranges.get(key);
      if (set) ranges.set(key, old?.set === set && old.tint === tint ? old : { set, first, count, tint });
      splats += count;
    };
    for (let at = 0; at < runs.length; at += 4) {
      const level = runs[at + 3];
      add(
        runs[at],
        runs[at + 1],
        runs[at + 2],
        host.lod.colorByLevel ? LEVEL_TINTS[level % LEVEL_TINTS.length] : undefined,
      );
      levelSplats[level] += runs[at + 2];
    }
    if (host.visible && scene.environment?.set) add(scene.files.length - 1, 0, scene.environment.set.count, undefined);
    void host.show([...ranges.values()]);
    this.#ranges = ranges;
    this.levelSplats = levelSplats;
    this.splats = splats;
  }
}
