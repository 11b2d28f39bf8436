import { PART_PLANES, type PlaneName, partsOf, wordsOf } from '../../splat/parts.js';
import type { Splats } from '../../splat/types.js';
import {
  bytesOf,
  capacityFor,
  createPlanes,
  destroyPlanes,
  expectRoom,
  type Plane,
  type PlaneStore,
} from './planes.js';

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
  const { parts, ...header } = partsOf(splats);
  const words = wordsOf(header);
  expectRoom(store, header.count, capacityFor(store, words));
  const planes = createPlanes(store, words, header.count);
  const upload = (name: PlaneName): Handle | null => {
    const [plane, data] = [planes[name], parts[0][name]];
    if (!plane || !data) return null;
    store.write(plane, 0, data);
    return handleOf(plane);
  };
  const handles = Object.fromEntries(PART_PLANES.map((name) => [name, upload(name)]));
  return { ...handles, bytes: bytesOf(planes), dispose: () => destroyPlanes(store, planes) } as UploadedSplats<Handle>;
}
