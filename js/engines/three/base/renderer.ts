import { REVISION, type Vector2, type WebGLRenderer } from 'three';

/** A `WebGLRenderer` or a `WebGPURenderer`. The second is named by its shape, so that these types need no more than `three`. */
export type ThreeRenderer = WebGLRenderer | { readonly isWebGPURenderer: boolean; getSize(target: Vector2): Vector2 };

/** As in `peerDependencies`. An import map or a forced install can bring an older one. */
const MIN_REVISION = 186;

export function expectSupportedThree(): void {
  if (Number.parseInt(REVISION, 10) < MIN_REVISION)
    throw new TypeError(`splatpack needs three 0.${MIN_REVISION} or later, and this is 0.${REVISION}.`);
}
