import {
  Box3,
  type BufferGeometry,
  type Camera,
  type Intersection,
  type Material,
  Mesh,
  MeshBasicMaterial,
  type Raycaster,
  type Scene,
  type WebGLRenderer,
} from 'three';
import type { SplatState } from '../../render/base/edit-types.js';
import { isSplats } from '../../render/load/provider.js';
import { expectArgument } from '../../runtime/errors.js';
import type { Splats } from '../../splat/types.js';
import type { LodOptions } from '../../stream/types.js';
import { adapterOf, lastAdapters } from './adapter.js';
import { type Content, splatsContent } from './content.js';
import { contentOf, SplatGeometry } from './geometry.js';
import { editsOf, type MeshModifier, type MeshQuery, type MeshRegion, type MeshUniform } from './mesh-edits.js';

export function fill(mesh: SplatMesh, content: Content): SplatMesh {
  mesh.geometry = new SplatGeometry(content);
  return mesh;
}

/**
 * Splats as an object of a three.js scene. `material.color` and `material.opacity` multiply those of its splats.
 *
 * @example
 * const mesh = new SplatMesh(await loadSplats('scene.spz'));
 * mesh.position.y = 1;
 * scene.add(mesh);
 */
export class SplatMesh extends Mesh<BufferGeometry, MeshBasicMaterial> {
  readonly isSplatMesh = true;
  override readonly type: string = 'SplatMesh';
  /** Hides the splats whose centres lie outside it. It is in the mesh's own space. */
  clipBox: Box3 | null = null;
  /** For a streamed scene. */
  lod: LodOptions = {};
  /** The values of the modifier's uniforms. They are read at each render. */
  uniforms: Record<string, MeshUniform> = {};
  /** They are in the mesh's own space, and are read at each render. */
  regions: MeshRegion[] = [];
  /** Red, green and blue, and how far the colour of a selected splat goes towards them. */
  highlight: [red: number, green: number, blue: number, strength: number] = [1, 0.8, 0, 0.6];
  /** This is not a `#private` field, so that a mesh works behind a framework's proxy. */
  private givenModifier: MeshModifier | null = null;

  /** The mesh keeps `splats`, so that any renderer can draw them. Do not change them afterwards. */
  constructor(splats?: Splats) {
    const geometry = new SplatGeometry(splats === undefined ? undefined : splatsContent(splats));
    super(geometry, new MeshBasicMaterial({ transparent: true, depthWrite: false }));
    this.frustumCulled = false;
  }

  /** Like `geometry.boundingBox`, but without outliers: the box to frame a camera on. */
  get coreBox(): Box3 {
    return (this.geometry as SplatGeometry).coreBox ?? new Box3();
  }

  /** The `Splats` that it was made from. A mesh from `SplatLoader` has none. */
  get splats(): Splats | null {
    const source = contentOf(this)?.source;
    return isSplats(source) ? source : null;
  }

  /** Shader code that changes each splat, in the mesh's own space. Assigning one sets `uniforms`. */
  get modifier(): MeshModifier | null {
    return this.givenModifier;
  }

  set modifier(modifier: MeshModifier | null) {
    const hasCode = typeof (modifier?.glsl ?? modifier?.wgsl) === 'string';
    expectArgument(!modifier || hasCode, 'modifier must be null, or { uniforms, glsl, wgsl }.');
    this.givenModifier = modifier ?? null;
    this.uniforms = { ...modifier?.uniforms };
  }

  /** The indices of the shown splats in a volume or a polygon, once the mesh has been rendered; or of all in a state. */
  async select(query: MeshQuery): Promise<Uint32Array> {
    if ('state' in Object(query))
      return editsOf(this).indicesOf(contentOf(this), (query as { state: SplatState }).state);
    const adapter = lastAdapters.get(this);
    expectArgument(adapter !== undefined, 'The GPU finds the splats, so render the mesh first, or wait for settled().');
    return adapter.select(this, query);
  }

  /** Hides, highlights or restores splats, in this mesh alone. */
  setState(indices: ArrayLike<number>, state: SplatState): Promise<void> {
    return editsOf(this).setState(contentOf(this), indices, state);
  }

  /** Replaces the splats from index `first` on, in this mesh alone. It keeps `splats`, so do not change them. */
  update(first: number, splats: Splats): Promise<void> {
    return editsOf(this).update(contentOf(this), first, splats);
  }

  /** Never culled: splats extend past the box of their centres, and any one mesh may draw for all the others. */
  override intersectsFrustum(): boolean {
    return true;
  }

  // After, not before: three.js has now set the material's stencil state, and reversed the camera's depth if it is to.
  override onAfterRender(renderer: WebGLRenderer, scene: Scene, camera: Camera, _: BufferGeometry, material: Material) {
    // Another material is a scene's `overrideMaterial`: a pass for depth or normals, where colours have no place.
    if (material === this.material) adapterOf(renderer).drawPass(this, scene, camera);
  }

  override onAfterShadow(renderer: WebGLRenderer, _mesh: unknown, _camera: Camera, shadowCamera: Camera): void {
    if (this.castShadow) adapterOf(renderer).castShadow(this, shadowCamera);
  }

  /** Finds the surface on the GPU, so only once the mesh has been rendered. */
  override raycast(raycaster: Raycaster, intersections: Intersection[]): void {
    const hit = lastAdapters.get(this)?.raycast(this, raycaster);
    if (hit) intersections.push(hit);
  }

  override copy(source: SplatMesh, recursive?: boolean): this {
    super.copy(source, recursive);
    this.clipBox = source.clipBox?.clone() ?? null;
    this.lod = { ...source.lod };
    this.modifier = source.modifier;
    this.uniforms = { ...source.uniforms };
    this.regions = [...source.regions];
    this.highlight = [...source.highlight];
    editsOf(this).copy(editsOf(source), contentOf(this));
    return this;
  }

  /** Frees the mesh's GPU memory, except what its clones still use. If it is rendered again, it is loaded again. */
  override dispose(): void {
    this.dispatchEvent({ type: 'dispose' });
  }
}
