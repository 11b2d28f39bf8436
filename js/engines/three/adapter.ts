// One splat renderer for each of three's, kept in step with the splat meshes of whatever that renders.
import {
  type Camera,
  type Intersection,
  type Object3D,
  type Raycaster,
  Vector2,
  Vector3,
  type WebGLRenderer,
} from 'three';
import type { Lasso } from '../../render/base/edit-types.js';
import { rendererRules } from '../../render/base/settings.js';
import type { PickResult, RendererSettings, RendererStats } from '../../render/base/types.js';
import type { PassInstances } from '../../render/webgl2/order-now.js';
import { importFeature } from '../../runtime/compile.js';
import { expectArgument } from '../../runtime/errors.js';
import { expectSupportedThree, type ThreeRenderer } from './base/renderer.js';
import { type Bridge, depthRangeOf, type PassView, reportOnce } from './bridge.js';
import type { Content } from './content.js';
import { contentOf } from './geometry.js';
import { type MeshQuery, type MeshVolume, plainRegion, plainValue } from './mesh-edits.js';
import { MeshEntry } from './mesh-entry.js';
import type { NodeRenderer } from './node-bridge.js';
import { passViewsOf } from './scene-effects.js';
import type { SplatMesh } from './splat-mesh.js';
import { openWebGlBridge } from './webgl-bridge.js';

/** The settings and counters that all the splat meshes of one of three's renderers share. */
export interface ThreeSplatRenderer extends Omit<RendererSettings, 'depthWrite'> {
  /** Resolves once the next `renderer.render(scene, camera)` is final: uploads, streaming and the sort are done. */
  settled(scene: Object3D, camera: Camera): Promise<void>;
  /** What a ray meets among the splats of the last render. Unlike a `Raycaster` alone, it does not wait for the GPU. */
  pick(raycaster: Raycaster): Promise<Intersection<SplatMesh> | null>;
  readonly stats: RendererStats;
  /** Frees GPU memory and workers. Call it together with `renderer.dispose()`, which sends no event. */
  dispose(): void;
}

/** Cameras are never disposed, so a camera's sort order is freed when it has been unused for this many passes. */
const CAMERA_PASSES = 600;

export const lastAdapters = new WeakMap<SplatMesh, ThreeAdapter>();
const adapters = new WeakMap<ThreeRenderer, ThreeAdapter>();

/** Whether a mesh can be drawn. If not, the reason is reported. */
function accepts(bridge: Bridge, mesh: SplatMesh): boolean {
  const refusal = bridge.refusalOf?.(mesh);
  if (refusal) reportOnce(bridge.scheduler, new TypeError(refusal));
  return !refusal;
}

/** Returns the splat meshes that three.js visits when it renders `scene` for `camera`. */
function meshesOf(bridge: Bridge, scene: Object3D, camera: Camera): SplatMesh[] {
  const meshes: SplatMesh[] = [];
  scene.traverseVisible((object) => {
    const mesh = object as SplatMesh;
    const isShown = mesh.isSplatMesh && contentOf(mesh) && mesh.material.visible && mesh.layers.test(camera.layers);
    if (isShown && accepts(bridge, mesh)) meshes.push(mesh);
  });
  return meshes;
}

/** React Three Fiber may render only on demand. It attaches a function that requests a frame to each of its objects. */
function wakeFiber(mesh: SplatMesh): void {
  const { __r3f: instance } = mesh as { __r3f?: { root?: { getState(): { invalidate(): void } } } };
  instance?.root?.getState().invalidate();
}

async function openBridge(renderer: ThreeRenderer): Promise<Bridge> {
  expectSupportedThree();
  if ('isWebGLRenderer' in renderer) return openWebGlBridge(renderer as WebGLRenderer);
  const nodes = renderer as unknown as NodeRenderer<never>;
  await nodes.init();
  const importing =
    'isWebGPUBackend' in (nodes.backend as object) ? import('./node-gpu-bridge.js') : import('./node-gl-bridge.js');
  return (await importFeature<Awaited<typeof importing>>(importing)).openBridge(nodes);
}

class ThreeAdapter {
  readonly published: Promise<ThreeSplatRenderer>;
  readonly #renderer: ThreeRenderer;
  readonly #entries = new Map<SplatMesh, MeshEntry>();
  /** The last pass of each camera id. */
  readonly #cameras = new Map<string | number, number>();
  #bridge: Bridge | null = null;
  #passes = 0;
  #current: { key: string; meshes: SplatMesh[] } | null = null;
  /** Whether a mesh of the last pass has been disposed since. */
  #hasLost = false;
  /** Before the first draw the page has no picture that could blink, so no mesh is urgent. */
  #hasDrawn = false;
  /** A mesh that three.js has visited. */
  #lastMesh: SplatMesh | undefined;
  /** The meshes that three.js visited before the bridge was open. */
  readonly #earlyMeshes = new Set<SplatMesh>();

  constructor(renderer: ThreeRenderer) {
    this.#renderer = renderer;
    this.published = openBridge(renderer).then((bridge) => this.#publish(bridge));
  }

  #publish(bridge: Bridge): ThreeSplatRenderer {
    const members = Object.getOwnPropertyDescriptors(bridge.splats);
    const names = [...Object.keys(rendererRules()), 'stats'].filter(
      (name) => !/^(depthWrite|onFrameNeeded)$/.test(name),
    );
    const shared = Object.fromEntries(names.map((name) => [name, members[name]]));
    const published: ThreeSplatRenderer = Object.assign(Object.create(Object.prototype, shared), {
      onFrameNeeded: null,
      settled: (scene: Object3D, camera: Camera) => this.#settle(bridge, scene, camera),
      pick: (raycaster: Raycaster) => this.#pick(bridge, raycaster),
      dispose: () => this.#dispose(),
    });
    bridge.splats.onFrameNeeded = () => {
      if (this.#lastMesh) wakeFiber(this.#lastMesh);
      published.onFrameNeeded?.();
    };
    this.#bridge = bridge;
    // A render came before the bridge was open, so request another.
    if (this.#lastMesh) bridge.scheduler.changed();
    // A mesh that has been recorded in a bundle is not visited again.
    for (const mesh of this.#earlyMeshes) accepts(bridge, mesh);
    this.#earlyMeshes.clear();
    return published;
  }

  /** Draws all the splats of a pass at once, when three.js visits the first splat mesh in the scene graph. */
  drawPass(mesh: SplatMesh, scene: Object3D, camera: Camera): void {
    const bridge = this.#bridge;
    this.#lastMesh = mesh;
    if (!bridge) {
      this.#earlyMeshes.add(mesh);
      return;
    }
    const key = `${bridge.renders()} ${camera.id}`;
    if (this.#current?.key !== key) this.#current = { key, meshes: meshesOf(bridge, scene, camera) };
    const { meshes } = this.#current;
    if (mesh !== meshes[0]) return;
    const { entries, passViews } = this.#beginPass(bridge, meshes, scene, camera);
    bridge.draw(passViews, this.#hasDrawn ? passInstancesOf(entries) : null);
    this.#hasDrawn ||= bridge.scheduler.drawn > 0;
  }

  castShadow(mesh: SplatMesh, camera: Camera): void {
    const bridge = this.#bridge;
    if (!bridge || !contentOf(mesh) || !accepts(bridge, mesh)) return;
    // Shadows are drawn before the pass that would show whether this mesh replaces another.
    const entry = this.#show(bridge, mesh, this.#hasDrawn);
    for (const passView of passViewsOf(bridge, [entry], null, camera)) bridge.castShadow(entry.instance, passView);
  }

  async #settle(bridge: Bridge, scene: Object3D, camera: Camera): Promise<void> {
    expectArgument(scene?.isObject3D && camera?.isCamera, 'settled() takes a scene and a camera.');
    scene.updateMatrixWorld();
    camera.updateWorldMatrix(true, true);
    for (const one of (camera as { cameras?: Camera[] }).cameras ?? [camera]) {
      const meshes = meshesOf(bridge, scene, one);
      const [{ view, effects }] = this.#beginPass(bridge, meshes, scene, one).passViews;
      if (effects || meshes.some(({ castShadow }) => castShadow)) bridge.scheduler.effects.request();
      await bridge.splats.settled({ ...view, ...(one.viewport && { width: one.viewport.z, height: one.viewport.w }) });
    }
  }

  #beginPass(
    bridge: Bridge,
    meshes: readonly SplatMesh[],
    scene: Object3D,
    camera: Camera,
  ): { entries: MeshEntry[]; passViews: PassView[] } {
    const pass = ++this.#passes;
    const present = new Set(meshes);
    const absent = [...this.#entries.values()].filter(({ mesh }) => !present.has(mesh));
    const isReplacing = this.#hasDrawn && (this.#hasLost || absent.some(({ lastPass }) => lastPass === pass - 1));
    this.#hasLost = false;
    const entries = meshes.map((mesh) => this.#show(bridge, mesh, isReplacing));
    for (const entry of absent) entry.skipPass(pass);

    const passViews = passViewsOf(bridge, entries, scene, camera);
    for (const { view } of passViews) this.#cameras.set((view.head ?? view).id ?? 0, pass);
    for (const [id, lastPass] of this.#cameras) {
      if (pass - lastPass <= CAMERA_PASSES) continue;
      this.#cameras.delete(id);
      bridge.splats.releaseCamera(id);
    }
    return { entries, passViews };
  }

  /** A mesh that is urgent is uploaded and sorted for the very next frame. */
  #show(bridge: Bridge, mesh: SplatMesh, isUrgent: boolean): MeshEntry {
    const content = contentOf(mesh) as Content;
    const isRefilled = this.#entries.has(mesh) && this.#entries.get(mesh)?.content !== content;
    if (isRefilled) this.#remove(mesh);
    const entry =
      this.#entries.get(mesh) ?? new MeshEntry(bridge, mesh, content, isUrgent || isRefilled, () => this.#remove(mesh));
    this.#entries.set(mesh, entry);
    lastAdapters.set(mesh, this);
    entry.show(this.#passes);
    return entry;
  }

  #remove(mesh: SplatMesh): void {
    const entry = this.#entries.get(mesh);
    this.#hasLost ||= entry?.lastPass === this.#passes;
    this.#entries.delete(mesh);
    this.#current = null;
    if (this.#lastMesh === mesh) [this.#lastMesh] = this.#entries.keys();
    if (lastAdapters.get(mesh) === this) lastAdapters.delete(mesh);
    entry?.remove();
    if (this.#entries.size === 0) this.#bridge?.idle();
  }

  /** Lets a mesh answer rays before its first render. */
  admit(mesh: SplatMesh): void {
    lastAdapters.set(mesh, this);
  }

  #intersectionOf(hit: PickResult | null | undefined): Intersection<SplatMesh> | null {
    const entry = hit && [...this.#entries.values()].find(({ placement }) => placement === hit.placement);
    if (!hit || !entry) return null;
    return {
      distance: hit.distance,
      point: new Vector3(...hit.point),
      object: entry.mesh,
      index: hit.index ?? undefined,
    };
  }

  raycast(mesh: SplatMesh, { ray, near, far }: Raycaster): Intersection<SplatMesh> | null {
    const bridge = this.#bridge;
    if (!bridge?.splats.raycast || !contentOf(mesh)) return null;
    const { placement } = this.#show(bridge, mesh, true);
    return this.#intersectionOf(
      bridge.splats.raycast(ray.origin.toArray(), ray.direction.toArray(), { placement, near, far }),
    );
  }

  async #pick({ splats }: Bridge, { ray, near, far }: Raycaster): Promise<Intersection<SplatMesh> | null> {
    return this.#intersectionOf(await splats.pickRay(ray.origin.toArray(), ray.direction.toArray(), { near, far }));
  }

  async select(mesh: SplatMesh, query: MeshQuery): Promise<Uint32Array> {
    await this.published;
    expectArgument(this.#bridge !== null, 'The renderer has been disposed.');
    mesh.updateWorldMatrix(true, false);
    const { placement } = this.#show(this.#bridge, mesh, true);
    if (!('camera' in Object(query))) return placement.select(plainRegion(query as MeshVolume));
    const { camera, polygon } = query as Extract<MeshQuery, { camera: Camera }>;
    expectArgument(camera?.isCamera, "select() takes one of three's cameras.");
    camera.updateWorldMatrix(true, false);
    const { width, height } = this.#renderer.getSize(new Vector2());
    const matrices = { view: camera.matrixWorldInverse.elements, projection: camera.projectionMatrix.elements };
    const corners = Array.from((polygon ?? []) as ArrayLike<unknown>, plainValue) as Lasso['polygon'];
    return placement.select({
      camera: { ...matrices, width, height, depthRange: depthRangeOf(camera) },
      polygon: corners,
    });
  }

  #dispose(): void {
    if (adapters.get(this.#renderer) === this) adapters.delete(this.#renderer);
    for (const mesh of this.#entries.keys()) this.#remove(mesh);
    this.#bridge?.splats.dispose();
    this.#bridge = null;
  }
}

function passInstancesOf(entries: readonly MeshEntry[]): PassInstances {
  const urgent = entries.flatMap(({ instance, urgentSince }) =>
    urgentSince === null ? [] : [[instance, urgentSince] as const],
  );
  return { urgent: new Map(urgent), seen: entries.map(({ instance }) => instance) };
}

export function adapterOf(renderer: ThreeRenderer): ThreeAdapter {
  const { isWebGLRenderer, isWebGPURenderer } = Object(renderer);
  expectArgument(
    isWebGLRenderer || isWebGPURenderer,
    "splatpack/three draws with three's WebGLRenderer or its WebGPURenderer.",
  );
  const adapter = adapters.get(renderer) ?? new ThreeAdapter(renderer);
  adapters.set(renderer, adapter);
  return adapter;
}

/**
 * The splat renderer behind one of three's. Meshes are drawn without this call: it is for settings, picks and waiting.
 *
 * @example
 * const splats = await getSplatRenderer(renderer);
 * splats.splatBudget = 1_000_000;
 * await splats.settled(scene, camera);
 * renderer.render(scene, camera);
 */
export async function getSplatRenderer(renderer: ThreeRenderer): Promise<ThreeSplatRenderer> {
  return adapterOf(renderer).published;
}
