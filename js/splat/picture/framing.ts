// Cameras for a scene that comes with none.
import { add, distance, dot, type Point, subtract, transform, vec3 } from '../../math/matrix.js';
import { uprightMatrix } from '../axes.js';
import { cameraAxes, tangentOfHalf, USUAL_FOV } from './camera.js';
import type { DrawnScene } from './tasks.js';
import type { PlacedCamera } from './types.js';

/** One of a set of views that go round the subject. The only one of a set is from the front. */
export interface FramedShot {
  inside: boolean;
  index: number;
  of: number;
}

const SAMPLES = 8192;
/** The share of splats that may be strays, and fall outside the picture. */
const STRAYS = 0.002;
/** The part of the picture's width or height that the subject fills. */
const FILL = 0.92;
const INSIDE_FOV = 70;
/** Radians above the horizon: of the front view, and of the lowest and highest of a set. */
const [FRONT_PITCH, LOWEST_PITCH, HIGHEST_PITCH] = [0.25, -0.35, 0.95];
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The value that all but the strays are under. */
function upperEnd(values: number[]): number {
  return Float64Array.from(values).sort()[Math.floor((1 - STRAYS) * values.length)] ?? 0;
}

function directionOf({ index, of }: FramedShot): Point {
  const pitch = of === 1 ? FRONT_PITCH : LOWEST_PITCH + ((HIGHEST_PITCH - LOWEST_PITCH) * index) / (of - 1);
  const yaw = index * GOLDEN_ANGLE;
  return [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
}

/** Frames a sample of the visible splats that lie in a ball. Its points are those of the upright scene. */
export class Framing {
  readonly middle: Point;
  readonly #samples: { centre: Point; reach: number }[] = [];

  constructor({ count, positions, scales, opacities, axes }: DrawnScene, ball: { centre: Point; radius: number }) {
    const upright = uprightMatrix(axes);
    const stride = Math.max(1, count / SAMPLES);
    for (let n = 0; n < Math.min(count, SAMPLES); n++) {
      const i = Math.floor(n * stride + ((n * GOLDEN_ANGLE) % 1) * (stride - 1));
      const centre = vec3((axis) => positions[3 * i + axis]);
      // Two standard deviations, though not of a needle's length.
      const reach = 2 * scales.slice(3 * i, 3 * i + 3).sort()[1];
      const counts = opacities[i] > 0 && Number.isFinite(reach) && distance(centre, ball.centre) <= 1.001 * ball.radius;
      if (counts) this.#samples.push({ centre: transform(upright, centre), reach });
    }
    const end = (axis: number, sign: number): number =>
      upperEnd(this.#samples.map(({ centre }) => sign * centre[axis]));
    this.middle = vec3((axis) => (end(axis, 1) - end(axis, -1)) / 2);
  }

  /** From a direction, as near as shows all of the subject. */
  #outside(direction: Point, aspect: number): PlacedCamera {
    const axes = cameraAxes(direction);
    const slopes = [aspect, 1].map((side) => side * FILL * tangentOfHalf(USUAL_FOV));
    // For each side of the picture, how far the subject reaches toward the plane through it.
    const [[right, left], [top, bottom]] = slopes.map((slope, side) =>
      [1, -1].map((sign) =>
        upperEnd(
          this.#samples.map(({ centre, reach }) => {
            const offset = subtract(centre, this.middle);
            return sign * dot(offset, axes[side]) + reach + slope * dot(offset, direction);
          }),
        ),
      ),
    );
    const away = Math.max((right + left) / 2 / slopes[0], (top + bottom) / 2 / slopes[1]) || 1;
    const target = vec3((i) => this.middle[i] + (axes[0][i] * (right - left) + axes[1][i] * (top - bottom)) / 2);
    return { position: vec3((i) => target[i] + away * direction[i]), target };
  }

  camera(shot: FramedShot, aspect: number): PlacedCamera {
    const direction = directionOf(shot);
    if (!shot.inside) return this.#outside(direction, aspect);
    const radius = upperEnd(this.#samples.map(({ centre }) => distance(centre, this.middle))) || 1;
    const sight = vec3((axis) => -radius * direction[axis]);
    return { position: [...this.middle], target: add(this.middle, sight), fov: INSIDE_FOV };
  }
}
