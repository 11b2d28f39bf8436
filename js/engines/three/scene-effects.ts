// Converts three's fog, clipping planes and depth settings to the renderer's effects.
import {
  type Camera,
  LinearSRGBColorSpace,
  Matrix4,
  type Object3D,
  type Plane,
  type Scene,
  SRGBColorSpace,
} from 'three';
import type { Camera as SplatCamera } from '../../render/base/types.js';
import { type Effects, MAX_PLANES, NO_DEPTH, NO_FOG, TOGETHER_SHIFT } from '../../render/effects/effects.js';
import type { Instance } from '../../render/world/instance.js';
import { type Bridge, type PassView, reportOnce } from './bridge.js';
import type { SplatMesh } from './splat-mesh.js';

export interface PlacedMesh {
  mesh: SplatMesh;
  instance: Instance;
}

/** Sets which effects apply to each instance, and returns all the planes that they use. */
function markInstances(bridge: Bridge, members: readonly PlacedMesh[], forShadow: boolean): Plane[] {
  const planes: Plane[] = [];
  const bitsOf = (own: readonly Plane[]): number =>
    own.reduce((bits, plane) => {
      const known = planes.findIndex((other) => other.equals(plane));
      const index = known < 0 ? planes.push(plane) - 1 : known;
      return index < MAX_PLANES ? bits | (1 << index) : bits;
    }, 0);
  for (const { mesh, instance } of members) {
    const [alone, together] = bridge.clippingOf(mesh, forShadow).map(bitsOf);
    const { fog, depthWrite } = mesh.material;
    instance.effects = alone | (together << TOGETHER_SHIFT) | (fog ? 0 : NO_FOG) | (depthWrite ? 0 : NO_DEPTH);
  }
  if (planes.length > MAX_PLANES) {
    const message = `Splats take ${MAX_PLANES} clipping planes in one pass, and these have ${planes.length}. The rest are left out.`;
    reportOnce(bridge.scheduler, new RangeError(message));
  }
  return planes.slice(0, MAX_PLANES);
}

function fogOf(fog: Scene['fog'] | undefined, { colorSpace }: SplatCamera): Effects['fog'] {
  if (!fog) return undefined;
  const { r, g, b } = fog.color.getRGB(
    { r: 0, g: 0, b: 0 },
    colorSpace === 'linear' ? LinearSRGBColorSpace : SRGBColorSpace,
  );
  const { near = 0, far = 1, density = 0 } = fog as { near?: number; far?: number; density?: number };
  return 'density' in fog && density === 0 ? undefined : { color: [r, g, b], near, far, density };
}

/**
 * Returns what a pass draws for a camera. `scene` is `null` for a shadow. A view has no effects unless it needs some.
 */
export function passViewsOf(
  bridge: Bridge,
  members: readonly PlacedMesh[],
  scene: Object3D | null,
  camera: Camera,
): PassView[] {
  const planes = markInstances(bridge, members, scene === null);
  const writesDepth = members.some(({ mesh }) => mesh.material.depthWrite);
  const logDepth = bridge.logDepthOf(camera);
  return bridge.viewsOf(camera).map((view) => {
    const fog = fogOf((scene as Scene | null)?.fog, view);
    if (planes.length === 0 && !fog && !logDepth && !writesDepth) return { view, effects: undefined };
    const toView = new Matrix4().fromArray(view.view);
    const inView = planes.map((plane) => plane.clone().applyMatrix4(toView));
    return {
      view,
      effects: { planes: inView.map(({ normal, constant }) => [...normal, constant]), fog, logDepth, writesDepth },
    };
  });
}
