// The queries of src/collision, with their arguments checked.
import { length, normalize } from '../math/matrix.js';
import { expectArgument } from '../runtime/errors.js';
import { positive } from '../runtime/rules.js';
import { LIMIT, oneOf, type Rule } from '../runtime/schema.js';
import { finiteNumbers } from '../runtime/values.js';
import type { WasmJob } from '../runtime/wasm.js';
import type { Vec3 } from '../splat/types.js';
import type { Collider, MainModule } from '../wasm/collision.js';
import type { VoxelContact, VoxelHit, Voxels, WalkingPath } from './types.js';

type Given = ArrayLike<number>;

export const OUTSIDE = oneOf('solid', 'empty');
const POSITIVE = positive();
/** The default radius of the disc under which the ground is found, in voxels. */
const GROUND_RADIUS = 4;

function checked<Value>(value: Value, name: string, rule: Rule = POSITIVE): Value {
  rule.check(value, name, []);
  return value;
}

const pointAt = (numbers: Float64Array, i: number): Vec3 => [numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]];

export class WasmVoxels implements Voxels {
  readonly bounds: { min: Vec3; max: Vec3 };
  readonly voxelSize: number;
  readonly #job: WasmJob<MainModule>;
  readonly #collider: Collider;
  /** A copy of the window of bindings/collision.cpp: two points and a distance. */
  readonly #window = new Float64Array(7);
  #outside: Voxels['outside'] = 'solid';
  #isDisposed = false;

  /** The collider has just been opened, so its window holds the bounds. */
  constructor(job: WasmJob<MainModule>, collider: Collider, voxelSize: number) {
    this.#job = job;
    this.#collider = collider;
    this.voxelSize = voxelSize;
    const { point: min, normal: max } = this.#result();
    this.bounds = { min, max };
  }

  get outside(): Voxels['outside'] {
    return this.#outside;
  }

  set outside(outside: Voxels['outside']) {
    this.#query({}).setOutsideSolid(checked(outside, 'outside', OUTSIDE) === 'solid');
    this.#outside = outside;
  }

  /** Writes points into the window. Their keys are used as names in an error. */
  #query(points: Record<string, Given>): Collider {
    expectArgument(!this.#isDisposed, 'These voxels have been disposed.');
    this.#window.set(Object.entries(points).flatMap(([name, point]) => finiteNumbers(point, 3, name)));
    this.#job.write(this.#collider.window(), this.#window);
    return this.#collider;
  }

  #result(): VoxelHit {
    this.#job.read(this.#collider.window(), this.#window);
    return { point: pointAt(this.#window, 0), normal: pointAt(this.#window, 1), distance: this.#window[6] };
  }

  isSolid(point: Given): boolean {
    return this.#query({ point }).isSolid();
  }

  raycast(origin: Given, toward: Given, far = Number.POSITIVE_INFINITY): VoxelHit | null {
    const direction = normalize(finiteNumbers(toward, 3, 'direction') as Vec3);
    expectArgument(direction.some(Boolean), 'direction must not be zero.');
    return this.#query({ origin, direction }).raycast(checked(far, 'far', LIMIT)) ? this.#result() : null;
  }

  groundBelow(point: Given, radius = GROUND_RADIUS * this.voxelSize): VoxelHit | null {
    return this.#query({ point }).groundBelow(checked(radius, 'radius'), Number.MAX_VALUE) ? this.#result() : null;
  }

  collideCapsule(start: Given, end: Given, radius: number): VoxelContact | null {
    if (!this.#query({ start, end }).pushOut(checked(radius, 'radius'))) return null;
    const offset = this.#result().point;
    return { normal: normalize(offset), depth: length(offset) };
  }

  slideSphere(from: Given, to: Given, radius: number): Vec3 {
    this.#query({ from, to }).slideSphere(checked(radius, 'radius'));
    return this.#result().point;
  }

  findStandingPlace(eye: Given, eyeHeight: number): Vec3 | null {
    return this.#query({ eye }).findStandingPlace(checked(eyeHeight, 'eyeHeight')) ? this.#result().point : null;
  }

  walk(feet: Given, offset: Given, eyeHeight: number): Vec3 {
    this.#query({ feet, offset }).walk(checked(eyeHeight, 'eyeHeight'));
    return this.#result().point;
  }

  findPath(from: Given, to: Given, eyeHeight: number, maxLength = Number.POSITIVE_INFINITY): WalkingPath {
    const collider = this.#query({ from, to });
    const arrives = collider.findPath(checked(eyeHeight, 'eyeHeight'), checked(maxLength, 'maxLength', LIMIT));
    const count = collider.pathPointCount();
    const numbers = new Float64Array(3 * count);
    this.#job.read(collider.pathPoints(), numbers);
    return { points: Array.from({ length: count }, (_, i) => pointAt(numbers, i)), arrives };
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#job.end();
  }
}
