import { Box3, BufferAttribute, BufferGeometry, DataTexture, FloatType, RGBAFormat, Sphere, Vector3 } from 'three';
import type { PackedMorphs } from '../../../gltf/types.js';

/** What is packed, by three's names and by glTF's. three morphs no tangents. */
export const MORPHED = { position: 'POSITION', normal: 'NORMAL' };

const ZERO = /* @__PURE__ */ new Vector3();
const delta = /* @__PURE__ */ new Vector3();

/** A set of targets, which every geometry that has them shares. */
export class Morphs {
  readonly packed: PackedMorphs;
  readonly texture: DataTexture;

  constructor(packed: PackedMorphs) {
    this.packed = packed;
    this.texture = new DataTexture(packed.data, packed.width, packed.height, RGBAFormat, FloatType);
    this.texture.needsUpdate = true;
  }

  /** The furthest that any one target moves any vertex, along each axis. */
  get reach(): Vector3 {
    const { data, vertexCount } = this.packed;
    const reach = [0, 0, 0];
    for (let header = 0; header < 4 * vertexCount; header += 4) {
      for (let i = 4 * data[header]; i < 4 * data[header + 1]; i += 4)
        for (let axis = 0; axis < 3; axis++) reach[axis] = Math.max(reach[axis], Math.abs(data[i + axis]));
    }
    return new Vector3(...reach);
  }

  /** How far the targets together can move a vertex at weights from 0 to 1, into `range`. */
  rangeOf(vertex: number, range: Box3): Box3 {
    const { data } = this.packed;
    range.set(ZERO, ZERO);
    for (let i = data[4 * vertex]; i < data[4 * vertex + 1]; i++) {
      range.min.add(delta.fromArray(data, 4 * i).min(ZERO));
      range.max.add(delta.fromArray(data, 4 * i).max(ZERO));
    }
    return range;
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
    geometry.morphs = morphs;
    geometry.morphTargetsRelative = true;
    geometry.renewStandIns();
    if (boundingSphere) boundingBox?.expandByVector(morphs.reach).getBoundingSphere(boundingSphere);
    return geometry;
  }

  /**
   * Gives each target an empty attribute, under a name that three's renderers do not upload. Meshes derive their
   * influences from those. WebGPURenderer uses them to decide which meshes share a shader, so new ones force a new
   * shader.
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

  /** The box contains the mesh at any weights from 0 to 1. */
  override computeBoundingBox(): void {
    super.computeBoundingBox();
    const [{ morphs, boundingBox, attributes }, range, vertex] = [this, new Box3(), new Vector3()];
    for (let v = 0; morphs && v < morphs.packed.vertexCount; v++)
      boundingBox?.union(morphs.rangeOf(v, range).translate(vertex.fromBufferAttribute(attributes.position, v)));
  }

  override computeBoundingSphere(): void {
    this.computeBoundingBox();
    this.boundingSphere = (this.boundingBox as Box3).getBoundingSphere(this.boundingSphere ?? new Sphere());
  }

  /** A clone that is still drawn uploads the texture again. */
  override dispose(): void {
    this.morphs?.texture.dispose();
    super.dispose();
  }
}

export const morphsOf = (geometry: BufferGeometry): Morphs | undefined => (geometry as SparseMorphGeometry).morphs;
