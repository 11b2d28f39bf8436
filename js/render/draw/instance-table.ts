// The table in which a shader looks up the transform and the appearance of a slot's placement.
import { add, affineRows, type Matrix, type Point, subtract, transform, ZERO } from '../../math/matrix.js';
import { createTemporary, type Plane, type PlaneStore, wholeRows } from '../gpu/planes.js';
import { RecordType, type Values, Words } from '../gpu/record.js';
import type { Instance } from '../world/instance.js';
import { BLOCK_SLOTS } from '../world/owned-slots.js';
import type { World } from '../world/world.js';

export const INSTANCE_FIELDS = {
  /** Three rows, from a centre less `pivot` to the view. */
  toView: 'mat3x4',
  /** Multiplies red, green, blue and opacity. */
  factor: 'vec4',
  /**
   * A point near the camera. Subtracting it first keeps centres that are far from zero from jittering as the camera
   * turns.
   */
  pivot: 'vec3',
  effects: 'uint',
  clipMin: 'vec3',
  clipMax: 'vec3',
} as const;

export const INSTANCE = /* @__PURE__ */ new RecordType('Instance', INSTANCE_FIELDS);

/** These fields are among the uniforms of each pass that reads the table. */
export const TABLE_FIELDS = {
  /** Most pages have one placement. Its data is then in these fields, with this owner, and the table is not read. */
  ...INSTANCE_FIELDS,
  soleOwner: 'uint',
  /** The texel of the first instance. Before it, each texel has the owners of four blocks. */
  instancesAt: 'uint',
} as const;

export const MANY_OWNERS = 0xffffffff;

/** Represents an open side of a clip box, because shaders need not support infinities. */
const HUGE = 3e38;
const OPEN = { min: [-HUGE, -HUGE, -HUGE], max: [HUGE, HUGE, HUGE] };

const clipSide = (corner: Point, origin: Point): number[] =>
  subtract(corner, origin).map((value) => Math.max(-HUGE, Math.min(HUGE, value)));

/** A camera, or a ray. */
export interface Observer {
  readonly view: Matrix;
  readonly eye: Point;
}

/** The point of an instance's box that is nearest to the eye, as three f32s relative to the instance's origin. */
function pivotOf(instance: Instance, eye: Point): Point {
  const { box, origin } = instance;
  if (!box) return ZERO;
  const pivot = transform(instance.toOwn, eye);
  for (let i = 0; i < 3; i++) pivot[i] = Math.fround(Math.max(box.min[i], Math.min(box.max[i], pivot[i])) - origin[i]);
  return pivot;
}

export function valuesOf(instance: Instance, { view, eye }: Observer): Values<typeof INSTANCE_FIELDS> {
  const { toWorld, factor, origin, clip, effects } = instance;
  const pivot = pivotOf(instance, eye);
  return {
    toView: affineRows(view, toWorld, add(origin, pivot)),
    factor,
    pivot,
    effects,
    clipMin: clip ? clipSide(clip.min, origin) : OPEN.min,
    clipMax: clip ? clipSide(clip.max, origin) : OPEN.max,
  };
}

/** The owner of each block of slots, and then each instance as one view sees it. Moving a placement changes only this. */
export class InstanceTable {
  /** `null` until the first `update`. */
  plane: Plane | null = null;
  readonly #store: PlaneStore;
  readonly #isTemporary: boolean;
  #texels = 0;
  #owners: { revision: number; texels: number } | null = null;
  #records = new Words(0);

  /** A temporary table serves one pick or selection. */
  constructor(store: PlaneStore, { isTemporary = false } = {}) {
    this.#store = store;
    this.#isTemporary = isTemporary;
  }

  #fit(texels: number): Plane {
    if (texels !== this.#texels) this.free();
    this.#texels = texels;
    this.plane ??= this.#isTemporary ? createTemporary(this.#store, texels, 4) : this.#store.create(texels, 4);
    return this.plane;
  }

  /** The world must have instances. */
  update({ instances, slots, capacity, indexEnd }: World, observer: Observer): Values<typeof TABLE_FIELDS> {
    const [first] = instances;
    const { soleOwner = MANY_OWNERS } = slots;
    const instancesAt = Math.ceil(capacity / BLOCK_SLOTS / 4);
    const uniforms = { ...valuesOf(first, observer), soleOwner, instancesAt };
    const plane = this.#fit(soleOwner === MANY_OWNERS ? wholeRows(instancesAt + indexEnd * INSTANCE.texels) : 1);
    if (soleOwner !== MANY_OWNERS) return uniforms;

    if (this.#owners?.revision !== slots.revision || this.#owners.texels !== instancesAt) {
      const owners = new Uint32Array(4 * instancesAt);
      owners.set(slots.owners.subarray(0, owners.length));
      this.#store.write(plane, 0, owners);
      this.#owners = { revision: slots.revision, texels: instancesAt };
    }
    if (this.#records.uints.length !== indexEnd * INSTANCE.words) this.#records = new Words(indexEnd * INSTANCE.words);
    for (const instance of instances) INSTANCE.write(this.#records, instance.index, valuesOf(instance, observer));
    this.#store.write(plane, instancesAt, this.#records.uints);
    return uniforms;
  }

  free(): void {
    if (this.plane) this.#store.destroy(this.plane);
    this.plane = this.#owners = null;
  }
}
