// Everything that the adapter needs from one of three's renderers. There is a bridge for WebGLRenderer, and one for
// each back end of WebGPURenderer.
import { type Camera, HalfFloatType, type Plane, type RenderTarget, RGBAFormat, type Texture } from 'three';
import type { PickResult, RaycastOptions, Camera as SplatCamera, SplatRenderer } from '../../render/base/types.js';
import type { Effects } from '../../render/effects/effects.js';
import type { Scheduler } from '../../render/scheduler.js';
import type { PassInstances } from '../../render/webgl2/order-now.js';
import type { Instance } from '../../render/world/instance.js';
import type { SplatMesh } from './splat-mesh.js';

/**
 * Planes in world space. A splat is clipped if it is behind any plane of `alone`, or behind all planes of `together`.
 */
export type Clipping = [alone: readonly Plane[], together: readonly Plane[]];

/** One viewport of a pass. */
export interface PassView {
  view: SplatCamera;
  effects: Effects | undefined;
}

export interface Bridge {
  readonly splats: SplatRenderer & {
    raycast?(origin: ArrayLike<number>, direction: ArrayLike<number>, options?: RaycastOptions): PickResult | null;
  };
  readonly scheduler: Scheduler;
  /** Why a mesh cannot be drawn where it stands in the scene graph, and what to change. */
  refusalOf?(mesh: SplatMesh): string | undefined;
  /** Changes from one render to the next. */
  renders(): number;
  /** Returns the views that the current pass, or else the next one, draws for a camera. */
  viewsOf(camera: Camera): SplatCamera[];
  clippingOf(mesh: SplatMesh, forShadow: boolean): Clipping;
  logDepthOf(camera: Camera): Effects['logDepth'];
  /** The back end's own object. */
  textureOf(texture: Texture): object;
  /** `instances` is for a back end whose order comes from a worker. */
  draw(passViews: PassView[], instances: PassInstances | null): void;
  castShadow(instance: Instance, passView: PassView): void;
  /** Frees what it holds beside the renderer's own memory. */
  idle(): void;
}

/** Reads the range from the camera. three sets the camera to match its renderer when it first draws with it. */
export function depthRangeOf({ reversedDepth, coordinateSystem }: Camera): [near: number, far: number] {
  const WEBGPU_COORDINATES = 2001;
  return reversedDepth ? [1, 0] : [coordinateSystem === WEBGPU_COORDINATES ? 0 : -1, 1];
}

/**
 * Whether a target's linear colours can be encoded as sRGB before the splats are drawn, and decoded afterwards. Splats
 * are trained to blend as sRGB, and look pale otherwise. Eight bits a channel would lose precision on the way.
 */
export const canRecode = (target: RenderTarget | null | undefined): boolean =>
  target?.texture?.type === HalfFloatType && target.texture.format === RGBAFormat && target.depth <= 1;

const reported = new WeakMap<Scheduler, Set<string>>();

/** Reports a problem of the scene only once, although every frame would find it again. */
export function reportOnce(scheduler: Scheduler, error: Error): void {
  const messages = reported.get(scheduler) ?? new Set();
  if (messages.has(error.message)) return;
  reported.set(scheduler, messages.add(error.message));
  scheduler.report(error);
}
