// A generated scene that behaves like a capture: thin discs on the surfaces of a lopsided toy, which stands on a round
// mat of radius 1 and is about 0.9 tall. Y is up.
import { shValues } from './gaussians.js';
import { seededRandom } from './random.js';

/** Ellipsoids. `share` is each one's part of the splats. */
const PARTS = [
  { centre: [0, 0, 0], radii: [1, 0.02, 1], color: [0.35, 0.5, 0.3], share: 0.5 },
  { centre: [0, 0.3, 0], radii: [0.32, 0.3, 0.25], color: [0.75, 0.3, 0.2], share: 0.25 },
  { centre: [0.05, 0.72, 0.05], radii: [0.17, 0.16, 0.17], color: [0.8, 0.75, 0.5], share: 0.12 },
  { centre: [0.48, 0.42, 0.1], radii: [0.25, 0.06, 0.06], color: [0.25, 0.35, 0.8], share: 0.07 },
  { centre: [-0.55, 0.13, 0.45], radii: [0.12, 0.12, 0.12], color: [0.7, 0.3, 0.7], share: 0.06 },
];
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

const unit = (vector) => vector.map((value) => value / Math.hypot(...vector));

/** The `i`th of `count` directions that are spread evenly over the sphere. */
function direction(i, count) {
  const y = 1 - (2 * i + 1) / count;
  const radius = Math.sqrt(1 - y * y);
  return [radius * Math.cos(i * GOLDEN_ANGLE), y, radius * Math.sin(i * GOLDEN_ANGLE)];
}

/** The shortest turn from +Z to a unit vector. */
const rotationTo = ([x, y, z]) => unit([-y, x, 0, 1 + z]);

function* splatsOf({ centre, radii, color }, count, shDegree, random) {
  const [a, b, c] = radii;
  const spacing = Math.sqrt((4 * (a * b + b * c + c * a)) / count);
  const sheen = Array.from({ length: shValues(shDegree) }, () => 0.3 * (random() - 0.5));
  for (let i = 0; i < count; i++) {
    const toward = direction(i, count);
    const position = toward.map((value, axis) => centre[axis] + radii[axis] * value + 0.3 * spacing * (random() - 0.5));
    const stripe = 1 + 0.2 * Math.sin(14 * position[0]) * Math.cos(11 * position[2] + 17 * position[1]);
    yield {
      positions: position,
      rotations: rotationTo(unit(toward.map((value, axis) => value / radii[axis]))),
      scales: [0.5 + 0.5 * random(), 0.5 + 0.5 * random(), 0.08].map((size) => size * spacing),
      colors: color.map((value) => value * stripe),
      opacities: [0.5 + 0.49 * random()],
      sh: sheen.map((value) => value * (0.7 + 0.6 * random())),
    };
  }
}

function gaussiansOf(splats, shDegree) {
  const columns = Object.keys(splats[0]).map((name) => [name, Float32Array.from(splats.flatMap((one) => one[name]))]);
  return { count: splats.length, shDegree, ...Object.fromEntries(columns) };
}

/** `count` is a multiple of 100. Every count shows the same toy. */
export function toy(count, shDegree = 2) {
  const parts = PARTS.map((part, i) => splatsOf(part, Math.round(part.share * count), shDegree, seededRandom(i + 1)));
  return gaussiansOf(
    parts.flatMap((splats) => [...splats]),
    shDegree,
  );
}

/** A small cloud above the toy, to be a streamed scene's environment. */
export function cloud(count, shDegree = 2) {
  const part = { centre: [-0.5, 0.9, -0.5], radii: [0.2, 0.06, 0.12], color: [0.8, 0.8, 0.8] };
  return gaussiansOf([...splatsOf(part, count, shDegree, seededRandom(9))], shDegree);
}
