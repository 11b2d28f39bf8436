import { allocate } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { PLANE_INDICES, toGaussians } from '../planes.js';
import type { Gaussians } from '../types.js';
import type { Caller, Request } from './request.js';
import { Scene, withScene } from './scene.js';

/** All of a scene, as new arrays. */
async function collect(scene: Scene): Promise<Gaussians> {
  const { editor, job, traits, shDegree } = scene;
  if (scene.count === undefined) await scene.survey();
  const { count = 0 } = scene;
  check(editor.openResult());
  const strides = PLANE_INDICES.map((plane) => editor.resultStride(plane));
  const bytes = count * strides.reduce((sum, stride) => sum + stride);
  scene.context.limit('outputBytes', bytes, 'The size of the result in bytes');
  const planes = strides.map((stride) => allocate<Float32Array<ArrayBuffer>>(Float32Array, (count * stride) / 4));
  let first = 0;
  for await (const size of scene.batches()) {
    editor.giveArrays();
    for (const i of PLANE_INDICES) job.read(editor.resultAddress(i), planes[i], first * strides[i], size * strides[i]);
    first += size;
  }
  const buffers = planes.map(({ buffer }) => buffer);
  return toGaussians({ ...traits, count, shDegree, format: 'floats', origin: [0, 0, 0] }, buffers);
}

/** Yields once. */
export function writeGaussians(request: Request, caller: Caller): AsyncGenerator<Gaussians> {
  return withScene(Scene.open(request, caller, { name: 'Gaussians', keepsInvalid: true }), async function* (scene) {
    yield await collect(scene);
  });
}
