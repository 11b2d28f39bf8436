// Drawing, wherever it runs.
import type { Point } from '../../math/matrix.js';
import { allocate } from '../../runtime/errors.js';
import { check, type WasmJob, type WasmModule, withWasm } from '../../runtime/wasm.js';
import type { MainModule, Painter, SplatTable } from '../../wasm/picture.js';
import { pause, type Scope } from '../raster/scope.js';
import { type SplatArrays, toTable } from '../raster/table.js';
import type { SceneTraits } from '../types.js';
import { matricesOf, USUAL_FOV, viewOf } from './camera.js';
import { type FramedShot, Framing } from './framing.js';
import type { Canvas } from './options.js';
import type { MatrixCamera, PictureCamera, PlacedCamera } from './types.js';

type Job = WasmJob<MainModule>;

export type DrawnScene = SplatArrays & Omit<SceneTraits, 'metadata'> & { maxShDegree: number };

export type Shot = PictureCamera | FramedShot;

const PAUSE_MS = 20;

const pictureModule: WasmModule<MainModule> = {
  file: 'picture.wasm',
  url: () => new URL('../../wasm/picture.wasm', import.meta.url),
  glue: () => import('../../wasm/picture.js'),
};

/** A scene in the heap, and its latest picture. */
class Easel {
  readonly painter: Painter;
  readonly #job: Job;
  readonly #scene: DrawnScene;
  readonly #table: SplatTable;
  readonly #canvas: Canvas;
  #framing: Framing | undefined;

  constructor(job: Job, scene: DrawnScene, canvas: Canvas) {
    this.#job = job;
    this.#scene = scene;
    this.#canvas = canvas;
    this.#table = toTable(job, scene);
    this.painter = job.own(new job.api.Painter());
  }

  #frame(): Framing {
    if (this.#framing) return this.#framing;
    const { problem, centre, radius } = this.#job.api.subjectOf(this.#table);
    check(problem);
    this.#framing = new Framing(this.#scene, { centre, radius });
    return this.#framing;
  }

  get #aspect(): number {
    return this.#canvas.width / this.#canvas.height;
  }

  place(shot: PlacedCamera | FramedShot): PlacedCamera & { target: Point; fov: number } {
    const placed = 'position' in shot ? shot : this.#frame().camera(shot, this.#aspect);
    return { ...placed, target: placed.target ?? this.#frame().middle, fov: placed.fov ?? USUAL_FOV };
  }

  cameraFor(shot: Shot): MatrixCamera {
    return 'view' in shot ? shot : matricesOf(this.place(shot), this.#aspect);
  }

  /** Awaits `between` after each row of tiles but the last. */
  async paint(camera: MatrixCamera, between: () => Promise<void>): Promise<void> {
    check(this.painter.begin(this.#table, viewOf(camera, this.#scene, this.#canvas), this.#canvas.background));
    // From a worker each pause is a message, so they are rationed.
    for (let paused = performance.now(); this.painter.paintRow(); ) {
      if (performance.now() - paused < PAUSE_MS) continue;
      await between();
      paused = performance.now();
    }
  }
}

/** The camera that `paint` would use. */
export function place({ scene, shot, canvas }: { scene: DrawnScene; shot: PlacedCamera | FramedShot; canvas: Canvas }) {
  return withWasm(pictureModule, async (job) => new Easel(job, scene, canvas).place(shot));
}

export function paint(
  { scene, shot, canvas }: { scene: DrawnScene; shot: Shot; canvas: Canvas },
  scope: Scope,
): Promise<Uint8ClampedArray<ArrayBuffer>> {
  return withWasm(pictureModule, async (job) => {
    const easel = new Easel(job, scene, canvas);
    const camera = easel.cameraFor(shot);
    await pause(scope, 0.3);
    await easel.paint(camera, () => pause(scope, 0.6));
    const data = allocate<Uint8ClampedArray<ArrayBuffer>>(Uint8ClampedArray, 4 * canvas.width * canvas.height);
    job.read(easel.painter.pixels(), data);
    scope.transfer.push(data.buffer);
    return data;
  });
}

/** The likeness of `b` to `a` in each shot of `a`. */
export function score(
  { a, b, shots, canvas }: { a: DrawnScene; b: DrawnScene; shots: Shot[]; canvas: Canvas },
  scope: Scope,
): Promise<{ squaredError: number; ssim: number }[]> {
  return withWasm(pictureModule, async (job) => {
    const easels = [a, b].map((scene) => new Easel(job, scene, canvas));
    const scores = [];
    for (const [index, shot] of shots.entries()) {
      const between = (): Promise<void> => pause(scope, index / shots.length);
      await between();
      const camera = easels[0].cameraFor(shot);
      for (const easel of easels) await easel.paint(camera, between);
      const { problem, squaredError, ssim } = job.api.likenessOf(easels[0].painter, easels[1].painter);
      check(problem);
      scores.push({ squaredError, ssim });
    }
    return scores;
  });
}
