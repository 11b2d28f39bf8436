import type { Splats } from '../splat/types.js';
import { capacityFor, createPlanes, destroyPlanes, expectRoom, type Plane, type PlaneStore } from './backend.js';
import { arraysOf } from './source.js';

/** The planes of some splats on the GPU, for a renderer of your own. The readers of `splatpack/shaders` take them. */
export interface UploadedSplats<Handle> {
  color: Handle;
  transformA: Handle;
  /** `null` in tight. */
  transformB: Handle | null;
  /** `null` at degree 0. */
  sh: Handle | null;
  /** The GPU memory that they take. */
  bytes: number;
  dispose(): void;
}

export function uploadTo<P extends Plane, Handle>(
  store: PlaneStore<P>,
  splats: Splats,
  handleOf: (plane: P) => Handle,
): UploadedSplats<Handle> {
  const arrays = arraysOf(splats);
  expectRoom(store, splats.count, capacityFor(store, splats));
  const { planes } = createPlanes(store, splats, splats.count);
  let bytes = 0;
  const [color, transformA, transformB, sh] = planes.map((plane, i) => {
    if (!plane) return null;
    store.write(plane, 0, arrays[i] as Uint32Array);
    bytes += plane.bytes;
    return handleOf(plane);
  });
  return {
    color: color as Handle,
    transformA: transformA as Handle,
    transformB,
    sh,
    bytes,
    dispose: () => destroyPlanes(store, planes),
  };
}
