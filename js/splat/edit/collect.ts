import { allocate } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { PLANE_INDICES, toGaussians } from '../planes.js';
import type { Gaussians } from '../types.js';
import type { Caller, Request } from './request.js';
import { Scene, withScene } from './scene.js';

/** Arrays with room for some of a scene's splats, which its batches fill. */
class Arrays {
  readonly #scene: Scene;
  readonly #strides: number[];
  readonly #planes: Float32Array<ArrayBuffer>[];
  count = 0;

  constructor(scene: Scene, room: number) {
    this.#scene = scene;
    this.#strides = PLANE_INDICES.map((plane) => scene.editor.resultStride(plane));
    const bytes = room * this.#strides.reduce((sum, stride) => sum + stride);
    scene.context.limit('outputBytes', bytes, 'The size of the result in bytes');
    this.#planes = this.#strides.map((stride) =>
      allocate<Float32Array<ArrayBuffer>>(Float32Array, (room * stride) / 4),
    );
  }

  addBatch(size: number): void {
    const { editor, job } = this.#scene;
    editor.giveArrays();
    for (const [i, stride] of this.#strides.entries())
      job.read(editor.resultAddress(i), this.#planes[i], this.count * stride, size * stride);
    this.count += size;
  }

  finish(): Gaussians {
    const { traits, shDegree } = this.#scene;
    const buffers = this.#planes.map(({ buffer }, i) => {
      const bytes = this.count * this.#strides[i];
      return bytes < buffer.byteLength ? buffer.slice(0, bytes) : buffer;
    });
    return toGaussians({ ...traits, count: this.count, shDegree, format: 'floats', origin: [0, 0, 0] }, buffers);
  }
}

/** All of a scene, as new arrays. */
async function collect(scene: Scene): Promise<Gaussians> {
  if (scene.count === undefined) await scene.survey();
  check(scene.editor.openResult());
  const arrays = new Arrays(scene, scene.count ?? 0);
  for await (const size of scene.batches()) arrays.addBatch(size);
  return arrays.finish();
}

/** The same in runs of at most `most` splats, which is more than a batch. */
export async function* collectRuns(scene: Scene, most: number): AsyncGenerator<Gaussians> {
  check(scene.editor.openResult());
  const room = Math.min(most, scene.readCount);
  let arrays = new Arrays(scene, room);
  for await (const size of scene.batches()) {
    if (arrays.count + size > room) {
      yield arrays.finish();
      arrays = new Arrays(scene, room);
    }
    arrays.addBatch(size);
  }
  if (arrays.count > 0) yield arrays.finish();
}

/** Yields once. */
export function writeGaussians(request: Request, caller: Caller): AsyncGenerator<Gaussians> {
  return withScene(Scene.open(request, caller, { name: 'Gaussians', keepsInvalid: true }), async function* (scene) {
    yield await collect(scene);
  });
}
