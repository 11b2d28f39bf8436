// One splat renderer for each WebGLRenderer, kept in step with the splat meshes of whatever that renders.
import {
  type ArrayCamera,
  type Camera,
  ColorManagement,
  type Object3D,
  type Raycaster,
  SRGBColorSpace,
  SRGBTransfer,
  type WebGLRenderer,
} from 'three';
import { EMPTY_BOX } from '../../math/matrix.js';
import { rendererRules } from '../../render/settings.js';
import type {
  PickResult,
  Placement,
  RendererSettings,
  RendererStats,
  Camera as SplatCamera,
} from '../../render/types.js';
import { createSplatRenderer, type WebGL2SplatRenderer } from '../../render/webgl2/renderer.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Content } from './content.js';
import type { SplatMesh } from './splat-mesh.js';

/** The settings and counters that all the splat meshes of one `WebGLRenderer` share. */
export interface ThreeSplatRenderer extends RendererSettings {
  /** Resolves once the next `renderer.render(scene, camera)` is final: uploads, streaming and the sort are done. */
  settled(scene: Object3D, camera: Camera): Promise<void>;
  readonly stats: RendererStats;
  /** Frees GPU memory and workers. Call it beside `renderer.dispose()`, which tells no one. */
  dispose(): void;
}

/**
 * A mesh that is missing from a pass may be back in the next: another scene, other layers, a mirror. To give up its
 * slots would leave it waiting for a sort each time, so for this many passes it is only clipped away.
 */
const MASKED_PASSES = 32;
/** Cameras are never disposed, so one's order is freed when it has sat out this many passes. */
const CAMERA_PASSES = 600;

export const contents = new WeakMap<Object3D, Content>();
export const lastStages = new WeakMap<SplatMesh, Stage>();
const stages = new WeakMap<WebGLRenderer, Stage>();

interface Entry {
  content: Content;
  placement: Placement;
  lastPass: number;
  remove(): void;
}

/** The splat meshes that three.js gives a turn when it renders `scene` for `camera`. */
function membersOf(scene: Object3D, camera: Camera): SplatMesh[] {
  const members: SplatMesh[] = [];
  scene.traverseVisible((object) => {
    const mesh = object as SplatMesh;
    if (contents.has(mesh) && mesh.material.visible && mesh.layers.test(camera.layers)) members.push(mesh);
  });
  return members;
}

/**
 * From 0.179 on, three reverses a camera's own projection, though only when it first draws a mesh for it. Earlier
 * versions never do, and reverse a copy on the way to their shaders.
 */
function depthOf({ state }: WebGLRenderer, camera: Camera): Pick<SplatCamera, 'projection' | 'depthRange'> {
  const { elements } = camera.projectionMatrix;
  if (camera.reversedDepth) return { projection: elements, depthRange: [1, 0] };
  if (!state.buffers.depth.getReversed()) return { projection: elements, depthRange: [-1, 1] };
  // From -1..1 to 1..0: the row of depths becomes half of what it lacks of the row of w.
  const projection = elements.map((value, i) => (i % 4 === 2 ? (elements[i + 1] - value) / 2 : value));
  return { projection, depthRange: [1, 0] };
}

function viewOf(renderer: WebGLRenderer, camera: Camera) {
  const gl = renderer.getContext();
  // three's own record of the viewport is empty until a size or a target has been set.
  const [x, y, width, height] = gl.getParameter(gl.VIEWPORT) ?? [0, 0, 0, 0];
  const target = renderer.getRenderTarget();
  // As for three's own shaders: only the canvas and an XR layer take encoded colour.
  const offscreenSpace =
    target && 'isXRRenderTarget' in target && target.isXRRenderTarget
      ? target.texture.colorSpace
      : ColorManagement.workingColorSpace;
  const transfer = ColorManagement.getTransfer(target ? offscreenSpace : renderer.outputColorSpace);
  return {
    id: camera.id,
    view: camera.matrixWorldInverse.elements,
    ...depthOf(renderer, camera),
    x,
    y,
    width,
    height,
    colorSpace: transfer === SRGBTransfer ? 'srgb' : 'linear',
  } satisfies SplatCamera;
}

class Stage {
  readonly published: Promise<ThreeSplatRenderer>;
  readonly #renderer: WebGLRenderer;
  readonly #entries = new Map<SplatMesh, Entry>();
  /** The last pass of each camera id. */
  readonly #cameras = new Map<number, number>();
  #splats: WebGL2SplatRenderer | null = null;
  #passes = 0;
  #current: { key: string; members: SplatMesh[] } | null = null;

  constructor(renderer: WebGLRenderer) {
    this.#renderer = renderer;
    this.published = createSplatRenderer(renderer.getContext() as WebGL2RenderingContext).then((splats) => {
      this.#splats = splats;
      const members = Object.getOwnPropertyDescriptors(splats);
      const shared = Object.fromEntries(
        [...Object.keys(rendererRules()), 'stats'].map((name) => [name, members[name]]),
      );
      return Object.assign(Object.create(Object.prototype, shared), {
        settled: (scene: Object3D, camera: Camera) => this.#settle(splats, scene, camera),
        dispose: () => this.#dispose(),
      });
    });
  }

  /** All the splats of a pass are one draw, made in the turn of the first mesh in the scene graph. */
  takeTurn(mesh: SplatMesh, scene: Object3D, camera: Camera): void {
    const splats = this.#splats;
    if (!splats) return;
    const key = `${this.#renderer.info.render.frame} ${camera.id}`;
    if (this.#current?.key !== key) this.#current = { key, members: membersOf(scene, camera) };
    const { members } = this.#current;
    if (mesh !== members[0]) return;
    this.#beginPass(splats, members, camera);
    splats.render(viewOf(this.#renderer, camera));
  }

  async #settle(splats: WebGL2SplatRenderer, scene: Object3D, camera: Camera): Promise<void> {
    expectArgument(scene?.isObject3D && camera?.isCamera, 'settled() takes a scene and a camera.');
    scene.updateMatrixWorld();
    camera.updateWorldMatrix(true, true);
    for (const one of (camera as ArrayCamera).cameras ?? [camera]) {
      this.#beginPass(splats, membersOf(scene, one), one);
      const size = one.viewport && { width: one.viewport.z, height: one.viewport.w };
      await splats.settled({ ...viewOf(this.#renderer, one), ...size });
    }
  }

  #beginPass(splats: WebGL2SplatRenderer, members: readonly SplatMesh[], camera: Camera): void {
    const pass = ++this.#passes;
    for (const mesh of members) this.#show(splats, mesh);
    for (const { placement, lastPass } of this.#entries.values()) {
      if (pass - lastPass > MASKED_PASSES) placement.visible = false;
      else if (lastPass < pass) placement.clipBox = EMPTY_BOX;
    }
    this.#cameras.set(camera.id, pass);
    for (const [id, lastPass] of this.#cameras) {
      if (pass - lastPass <= CAMERA_PASSES) continue;
      this.#cameras.delete(id);
      splats.releaseCamera(id);
    }
  }

  #show(splats: WebGL2SplatRenderer, mesh: SplatMesh): Placement {
    const content = contents.get(mesh) as Content;
    const known = this.#entries.get(mesh);
    if (known?.content !== content) known?.remove();
    const entry = this.#entries.get(mesh) ?? this.#place(splats, mesh, content);
    const { material, clipBox } = mesh;
    // A tint multiplies stored colours. One that is given as sRGB then looks as it would on a texture.
    const { isLinear } = content;
    const { r, g, b } = material.color?.getRGB({ r: 1, g: 1, b: 1 }, isLinear ? undefined : SRGBColorSpace) ?? {};
    // A placement merges the LOD options that it is given with those that it had.
    const unset = Object.fromEntries(Object.keys(entry.placement.lod).map((name) => [name, undefined]));
    entry.lastPass = this.#passes;
    lastStages.set(mesh, this);
    return Object.assign(entry.placement, {
      matrix: mesh.matrixWorld.elements,
      opacity: Math.max(0, Math.min(1, material.opacity)),
      tint: [r ?? 1, g ?? 1, b ?? 1],
      clipBox: clipBox && { min: clipBox.min.toArray(), max: clipBox.max.toArray() },
      lod: { ...unset, ...mesh.lod },
      visible: true,
    });
  }

  #place(splats: WebGL2SplatRenderer, mesh: SplatMesh, content: Content): Entry {
    const { geometry } = mesh;
    // What was decoded beforehand is no part of the public type.
    const source = content.source as Placement['source'];
    const placement = splats.add(source, { ...content.options, matrix: mesh.matrixWorld.elements });
    const remove = (): void => {
      mesh.removeEventListener('dispose', remove);
      geometry.removeEventListener('dispose', remove);
      this.#entries.delete(mesh);
      this.#current = null;
      placement.remove();
    };
    const entry = { content, placement, lastPass: 0, remove };
    this.#entries.set(mesh, entry);
    mesh.addEventListener('dispose', remove);
    // Most code clears a scene by disposing each mesh's geometry.
    geometry.addEventListener('dispose', remove);
    // A failed entry stays, or every frame would try again.
    placement.loaded.catch((error) => this.#entries.get(mesh) === entry && (splats.onError ?? console.error)(error));
    return entry;
  }

  raycast(mesh: SplatMesh, { ray, near, far }: Raycaster): PickResult | null {
    const splats = this.#splats;
    if (!splats || !this.#entries.has(mesh) || !contents.has(mesh)) return null;
    const placement = this.#show(splats, mesh);
    return splats.raycast(ray.origin.toArray(), ray.direction.toArray(), { placement, near, far });
  }

  #dispose(): void {
    if (stages.get(this.#renderer) === this) stages.delete(this.#renderer);
    for (const entry of this.#entries.values()) entry.remove();
    this.#splats?.dispose();
    this.#splats = null;
  }
}

export function stageOf(renderer: WebGLRenderer): Stage {
  const isWebGL = Object(renderer).isWebGLRenderer === true;
  expectArgument(isWebGL, "splatpack/three draws with three's WebGLRenderer, and with no other renderer.");
  const stage = stages.get(renderer) ?? new Stage(renderer);
  stages.set(renderer, stage);
  return stage;
}

/**
 * The splat renderer behind a `WebGLRenderer`. Meshes are drawn without this call: it is for settings and waiting.
 *
 * @example
 * const splats = await getSplatRenderer(renderer);
 * splats.splatBudget = 1_000_000;
 * await splats.settled(scene, camera);
 * renderer.render(scene, camera);
 */
export async function getSplatRenderer(renderer: WebGLRenderer): Promise<ThreeSplatRenderer> {
  return stageOf(renderer).published;
}
