import { Box3, BufferGeometry, Float32BufferAttribute } from 'three';
import type { Content } from './content.js';

/** Splats go with their geometry, so a mesh that is given it, or a clone of it, draws them. */
export class SplatGeometry extends BufferGeometry {
  content: Content | undefined;
  readonly coreBox = new Box3();

  /**
   * The geometry has the corners of a box, which are not drawn. three.js computes the bounds from them, as for any
   * mesh.
   */
  constructor(content?: Content) {
    super();
    if (!content) return;
    const { min, max } = content.box;
    const points = [min.x, max.x].flatMap((x) => [min.y, max.y].flatMap((y) => [x, y, min.z, x, y, max.z]));
    // One degenerate triangle, since browsers warn about a WebGPU draw with no triangles.
    this.setAttribute('position', new Float32BufferAttribute(points, 3)).setIndex([0, 0, 0]);
    this.computeBoundingBox();
    this.computeBoundingSphere();
    this.content = content;
    this.coreBox.copy(content.core);
  }

  override copy(source: SplatGeometry): this {
    this.content = source.content;
    this.coreBox.copy(source.coreBox ?? new Box3());
    return super.copy(source);
  }
}

export const contentOf = (object: object): Content | undefined =>
  (object as { geometry?: SplatGeometry }).geometry?.content;
