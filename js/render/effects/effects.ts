// What a host's scene does to splats as they are drawn: clipping planes, fog, its own kind of depth, and shadows.
export const MAX_PLANES = 8;

/** `Instance.effects` has a bit for each plane that clips it alone, and then one for each that clips it only together. */
export const TOGETHER_SHIFT = MAX_PLANES;
export const CLIPPING_PLANES = (1 << (2 * MAX_PLANES)) - 1;
export const [NO_FOG, NO_DEPTH] = [1 << (2 * MAX_PLANES), 2 << (2 * MAX_PLANES)];

export interface Effects {
  /** In the camera's space. A centre is clipped where its product with a plane is negative. */
  planes?: readonly (readonly number[])[];
  /** Linear from `near` to `far` or, with a `density`, exponential. Its colour is in the target's space. */
  fog?: { color: readonly number[]; near: number; far: number; density: number } | undefined;
  /** The target's depth, from 0 to 1, is `scale · log2(offset + factor · distance)`. */
  logDepth?: readonly [offset: number, factor: number, scale: number] | undefined;
  writesDepth?: boolean;
}
