// splatpack/react: splats in React Three Fiber.

import { extend, type ThreeElement, type ThreeElements, useFrame, useLoader, useThree } from '@react-three/fiber';
import { createElement, type ReactNode, use, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { type Camera, type Group, Raycaster, Vector2, Vector3 } from 'three';
import { pause } from '../../runtime/waiting.js';
import { adapterOf, type ThreeSplatRenderer } from './adapter.js';
import { SplatLoader, type SplatLoaderOptions } from './splat-loader.js';
import { SplatMesh } from './splat-mesh.js';

declare module '@react-three/fiber' {
  interface ThreeElements {
    splatMesh: ThreeElement<typeof SplatMesh>;
  }
}

// Helpers such as drei's <Clone> make an element of each object's type.
extend({ SplatMesh });

/** The settings, the counters and `pick` of the canvas's splats. It suspends until they are there. */
export function useSplatRenderer(): ThreeSplatRenderer {
  return use(adapterOf(useThree(({ gl }) => gl)).published);
}

/** A file's mesh, loaded once for each URL. It suspends until then. */
export function useSplat(src: string, options: SplatLoaderOptions = {}): SplatMesh {
  // Fiber keeps one loader of each class, so what the last file was given must not linger.
  return useLoader(SplatLoader, src, (loader) => Object.assign(loader, { options }));
}

export interface SplatProps extends Omit<ThreeElements['splatMesh'], 'args'> {
  /** The URL of any splat file, or of a `lod-meta.json`. */
  src: string;
  /** Only the options of the first `<Splat>` of a URL are used. */
  options?: SplatLoaderOptions;
}

/**
 * A splat file as an object, with the props of a mesh. All objects with the same `src` share its memory.
 *
 * @example
 * <Suspense><Splat src="garden.sog" position={[0, -1, 0]} /></Suspense>
 */
export function Splat({ src, options, ...props }: SplatProps): ReactNode {
  const loaded = useSplat(src, options);
  const adapter = adapterOf(useThree(({ gl }) => gl));
  use(adapter.published);
  const mesh = useMemo(() => Object.assign(loaded.clone(), { material: loaded.material.clone() }), [loaded]);
  useLayoutEffect(() => {
    mesh.updateWorldMatrix(true, false);
    adapter.admit(mesh);
    return () => mesh.dispose();
  }, [mesh, adapter]);
  return createElement('primitive', { ...props, object: mesh });
}

export interface SplatHotspotProps extends Omit<ThreeElements['group'], 'ref'> {
  /**
   * How far behind a surface it may lie and still show, as a fraction of its distance from the camera. Default 0.02.
   */
  slack?: number;
}

/** A check reads every splat, so a moving camera gets a few a second. */
const BETWEEN_CHECKS_MS = 100;

async function isCovered(splats: ThreeSplatRenderer, group: Group, camera: Camera, slack: number): Promise<boolean> {
  const point = group.getWorldPosition(new Vector3());
  const raycaster = new Raycaster();
  raycaster.setFromCamera(new Vector2().copy(point.clone().project(camera)), camera);
  const hit = await splats.pick(raycaster);
  return hit !== null && hit.distance < (1 - slack) * point.distanceTo(raycaster.ray.origin);
}

/**
 * A group that has its children only while no splats cover its origin. It never waits for the GPU.
 *
 * @example
 * <SplatHotspot position={[0, 1.4, 0.2]}><Html center>The visor</Html></SplatHotspot>
 */
export function SplatHotspot({ slack = 0.02, children, ...props }: SplatHotspotProps): ReactNode {
  const splats = useSplatRenderer();
  const group = useRef<Group>(null);
  const checks = useRef({ isRunning: false, isDue: false }).current;
  const [isShown, setShown] = useState(false);
  useFrame(async ({ camera }) => {
    checks.isDue = true;
    if (checks.isRunning) return;
    checks.isRunning = true;
    // The frame is drawn meanwhile, so the answer is about the splats as they are in it.
    await Promise.resolve();
    while (checks.isDue && group.current) {
      checks.isDue = false;
      // A pick fails only with its renderer, which reports that.
      setShown(!(await isCovered(splats, group.current, camera, slack).catch(() => true)));
      await pause(BETWEEN_CHECKS_MS);
    }
    checks.isRunning = false;
  });
  return createElement('group', { ...props, ref: group }, isShown && children);
}
