import { Box3, BufferAttribute, BufferGeometry, DataTexture, FloatType, RGBAFormat, Vector3 } from 'three';
import type { PackedMorphs } from '../../../gltf/types.js';

/** What is packed, by three's names and by glTF's. three morphs no tangents. */
export const MORPHED = { position: 'POSITION', normal: 'NORMAL' };

/** One primitive's targets, which its geometry and all clones of that share. */
export class Morphs {
  readonly packed: PackedMorphs;
  readonly texture: DataTexture;
  /** A box round zero and every delta of a position. */
  readonly reach = new Box3(new Vector3(), new Vector3());

  constructor(packed: PackedMorphs) {
    const { data, width, height, vertexCount } = packed;
    this.packed = packed;
    this.texture = new DataTexture(data, width, height, RGBAFormat, FloatType);
    this.texture.needsUpdate = true;
    const delta = new Vector3();
    for (let header = 0; header < 4 * vertexCount; header += 4) {
      for (let i = data[header]; i < data[header + 1]; i++) this.reach.expandByPoint(delta.fromArray(data, 4 * i));
    }
  }

  /** What the targets add to one of a vertex's attributes, into `sum`. */
  deltaOf(name: string, vertex: number, weights: ArrayLike<number>, sum: Vector3): Vector3 {
    const { data } = this.packed;
    const which = Object.keys(MORPHED).indexOf(name);
    sum.set(0, 0, 0);
    for (let i = 4 * data[4 * vertex + which]; i < 4 * data[4 * vertex + which + 1]; i += 4) {
      const weight = weights[data[i + 3]] ?? 0;
      sum.set(sum.x + weight * data[i], sum.y + weight * data[i + 1], sum.z + weight * data[i + 2]);
    }
    return sum;
  }
}

export class SparseMorphGeometry extends BufferGeometry {
  declare morphs: Morphs | undefined;

  /** Makes one of the loader's geometries into this class, with the bounds that the loader gives morph targets. */
  static from(plain: BufferGeometry, morphs: Morphs): SparseMorphGeometry {
    const geometry: SparseMorphGeometry = Object.setPrototypeOf(plain, SparseMorphGeometry.prototype);
    const { boundingBox, boundingSphere } = geometry;
    const { min, max } = morphs.reach;
    geometry.morphs = morphs;
    geometry.morphTargetsRelative = true;
    geometry.renewStandIns();
    if (boundingSphere) boundingBox?.expandByVector(min.clone().negate().max(max)).getBoundingSphere(boundingSphere);
    return geometry;
  }

  /**
   * Gives each target an empty attribute, under a name that three's renderers do not upload. From those any mesh makes
   * its influences, and WebGPURenderer knows which meshes may share a shader: after this, none that it has built.
   */
  renewStandIns(): void {
    const length = this.morphs?.packed.targetCount ?? 0;
    const standIn = new BufferAttribute(new Float32Array(), 1);
    Object.assign(this.morphAttributes, { sparse: Array(length).fill(standIn) });
  }

  override copy(source: SparseMorphGeometry): this {
    this.morphs = source.morphs;
    return super.copy(source);
  }

  override computeBoundingBox(): void {
    super.computeBoundingBox();
    if (!this.morphs) return;
    this.boundingBox?.min.add(this.morphs.reach.min);
    this.boundingBox?.max.add(this.morphs.reach.max);
  }

  override computeBoundingSphere(): void {
    super.computeBoundingSphere();
    if (!this.morphs || !this.boundingSphere) return;
    const { min, max } = this.morphs.reach;
    this.boundingSphere.radius += min.clone().negate().max(max).length();
  }

  /** A clone that is still drawn uploads the texture again. */
  override dispose(): void {
    this.morphs?.texture.dispose();
    super.dispose();
  }
}

export const morphsOf = (geometry: BufferGeometry): Morphs | undefined => (geometry as SparseMorphGeometry).morphs;
