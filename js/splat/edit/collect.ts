import { allocate, expectArgument } from '../../runtime/errors.js';
import type { ArrayOptions } from '../arrays.js';
import { PLANE_INDICES, toGaussians } from '../planes.js';
import type { Gaussians, GaussiansInput } from '../types.js';
import { isGaussians } from './feed.js';
import { Scene } from './scene.js';
import type { EditOptions } from './types.js';

export function expectGaussians(scenes: unknown): void {
  const message = 'Gaussians are an object with count, positions, rotations, scales, colors and opacities.';
  expectArgument(!Array.isArray(scenes) || scenes.every(isGaussians), message);
}

/** Scenes in memory, merged and edited into new arrays. */
export async function collect(
  scenes: readonly GaussiansInput[],
  options: EditOptions & ArrayOptions,
): Promise<Gaussians> {
  expectGaussians(scenes);
  const scene = await Scene.open(scenes, options, {});
  const { bench, job, traits, shDegree } = scene;
  try {
    if (scene.count === undefined) await scene.survey();
    const { count = 0 } = scene;
    const strides = PLANE_INDICES.map((plane) => bench.planeStride(plane));
    const bytes = count * strides.reduce((sum, stride) => sum + stride);
    scene.context.limit('outputBytes', bytes, 'The size of the result in bytes');
    const planes = strides.map((stride) => allocate<Float32Array<ArrayBuffer>>(Float32Array, (count * stride) / 4));
    let first = 0;
    for await (const size of scene.batches()) {
      for (const i of PLANE_INDICES) job.read(bench.planeAddress(i), planes[i], first * strides[i], size * strides[i]);
      first += size;
    }
    const buffers = planes.map(({ buffer }) => buffer);
    return toGaussians({ ...traits, count, shDegree, format: 'floats', origin: [0, 0, 0] }, buffers);
  } catch (thrown) {
    throw job.explain(thrown);
  } finally {
    scene.close();
  }
}
