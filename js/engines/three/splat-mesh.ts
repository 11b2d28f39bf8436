import {
  Box3,
  BufferGeometry,
  type Camera,
  Float32BufferAttribute,
  type Intersection,
  type Material,
  Mesh,
  MeshBasicMaterial,
  type Raycaster,
  type Scene,
  Vector3,
  type WebGLRenderer,
} from 'three';
import type { Splats } from '../../splat/types.js';
import type { LodOptions } from '../../stream/types.js';
import { type Content, splatsContent } from './content.js';
import { contents, lastStages, stageOf } from './stage.js';

/** The corners of a box, of which nothing is drawn. From them three.js finds the bounds, as for any mesh. */
function corners({ min, max }: Box3): BufferGeometry {
  const points = [min.x, max.x].flatMap((x) => [min.y, max.y].flatMap((y) => [x, y, min.z, x, y, max.z]));
  const geometry = new BufferGeometry().setAttribute('position', new Float32BufferAttribute(points, 3));
  geometry.setDrawRange(0, 0);
  geometry.computeBoundingBox();
  geometry.computeBoundingSphere();
  return geometry;
}

export function fill(mesh: SplatMesh, content: Content): SplatMesh {
  contents.set(mesh, content);
  mesh.geometry = corners(content.box);
  mesh.coreBox.copy(content.core);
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
  /** Like `geometry.boundingBox`, but without outliers: the box to frame a camera on. */
  readonly coreBox = new Box3();
  /** Hides the splats whose centres lie outside it. It is in the mesh's own space. */
  clipBox: Box3 | null = null;
  /** For a streamed scene. */
  lod: LodOptions = {};

  /** The mesh keeps `splats`, so that any renderer can draw them. Do not change them afterwards. */
  constructor(splats?: Splats) {
    super(new BufferGeometry(), new MeshBasicMaterial({ transparent: true, depthWrite: false }));
    if (splats !== undefined) fill(this, splatsContent(splats));
    this.frustumCulled = false;
  }

  /** What it draws; `null` for a streamed scene, and after a load without `keepSplats`. */
  get splats(): Splats | null {
    return contents.get(this)?.splats ?? null;
  }

  /** Splats reach past the box of their centres, and any one mesh may be drawing for all the others. */
  override intersectsFrustum(): boolean {
    return true;
  }

  // After, not before: three.js has now set the material's stencil state, and reversed the camera's depth if it is to.
  override onAfterRender(renderer: WebGLRenderer, scene: Scene, camera: Camera, _: BufferGeometry, material: Material) {
    // Another material is a scene's `overrideMaterial`: a pass for depth or normals, where colours have no place.
    if (material === this.material) stageOf(renderer).takeTurn(this, scene, camera);
  }

  /** Finds the surface on the GPU, so only once the mesh has been rendered. */
  override raycast(raycaster: Raycaster, intersections: Intersection[]): void {
    const hit = lastStages.get(this)?.raycast(this, raycaster);
    if (hit) intersections.push({ distance: hit.distance, point: new Vector3(...hit.point), object: this });
  }

  override copy(source: SplatMesh, recursive?: boolean): this {
    super.copy(source, recursive);
    const content = contents.get(source);
    if (content) contents.set(this, content);
    else contents.delete(this);
    this.coreBox.copy(source.coreBox);
    this.clipBox = source.clipBox?.clone() ?? null;
    this.lod = { ...source.lod };
    return this;
  }

  /** Frees its GPU memory, but for what its clones still use. If it is rendered again, it is uploaded again. */
  override dispose(): void {
    this.dispatchEvent({ type: 'dispose' });
  }
}
