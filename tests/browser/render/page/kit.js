// What a test has at hand in the page.
import { encodeSplats } from 'splatpack';
import { seededRandom } from '../../../support/random.js';
import { compare } from './pictures.js';

export * from 'splatpack';
export * from './gpu-bytes.js';
export * from './pictures.js';
export * from './reference.js';
export * from './stage.js';

export function ok(holds, message = 'A condition does not hold.') {
  if (!holds) throw new Error(message);
}

export function equal(actual, expected, what = '') {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value));
  ok(a === b, `${what}: ${a?.slice(0, 900)} is not ${b?.slice(0, 900)}`);
}

/** For numbers, or arrays of them. */
export function near(actual, expected, tolerance, what = '') {
  const [a, b] = [actual, expected].map((value) => (typeof value === 'number' ? [value] : [...value]));
  const holds = a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= tolerance);
  ok(holds, `${what}: ${a} is not within ${tolerance} of ${b}`);
}

/** Two pictures agree to `decibels`, and their mean colours within 1%. `expected` must show something. */
export function alike(actual, expected, decibels, what = '') {
  const { psnr, meanError, covered } = compare(actual, expected);
  ok(covered > 0.002, `${what}: the expected picture is all but empty`);
  ok(psnr >= decibels && meanError <= 0.01, `${what}: ${psnr} dB, with mean colour off by ${meanError}`);
  return psnr;
}

/** What a promise rejects with. */
export const rejection = (promise) =>
  promise.then(
    () => ok(false, 'It should have rejected.'),
    (error) => error,
  );

export const pause = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));

/** A column-major matrix from the words of a CSS transform. */
export const matrixOf = (css) => new DOMMatrix(css).toFloat64Array();

/** Gaussians from a list of splats, which are by default white, opaque balls at the origin. */
export function gaussiansOf(list, traits = {}) {
  const column = (name, fallback) => Float32Array.from(list.flatMap((splat) => splat[name] ?? fallback));
  return {
    count: list.length,
    positions: column('at', [0, 0, 0]),
    rotations: column('rotation', [0, 0, 0, 1]),
    scales: column('scale', [0.3, 0.3, 0.3]),
    colors: column('color', [1, 1, 1]),
    opacities: column('opacity', 1),
    sh: list[0]?.sh ? column('sh') : null,
    ...traits,
  };
}

export const splatsOf = (list, { format, ...traits } = {}) => encodeSplats(gaussiansOf(list, traits), { format });

/** A list of splats of all shapes and colours in the cube from -1 to 1. */
export function cloud(count, { seed = 1, shDegree = 0, size = 0.1 } = {}) {
  const random = seededRandom(seed);
  const some = (length, low, high) => Array.from({ length }, () => low + (high - low) * random());
  return Array.from({ length: count }, () => {
    const rotation = some(4, -1, 1);
    return {
      at: some(3, -1, 1),
      rotation: rotation.map((part) => part / Math.hypot(...rotation)),
      scale: some(3, -2, 0.5).map((power) => size * Math.exp(power)),
      color: some(3, 0.1, 0.7),
      opacity: some(1, 0.2, 1)[0],
      sh: shDegree ? some(3 * shDegree * (shDegree + 2), -0.15, 0.15) : undefined,
    };
  });
}

/** Many tiny balls in the unit cube, made quickly. */
export function plainGaussians({ count, shDegree = 0 }) {
  const random = seededRandom(1);
  const filled = (each, value) => new Float32Array(count * each).fill(value);
  return {
    count,
    positions: filled(3, 0).map(random),
    rotations: filled(4, 0.5),
    scales: filled(3, 1e-3),
    colors: filled(3, 0.5),
    opacities: filled(1, 0.5),
    sh: shDegree ? filled(3 * shDegree * (shDegree + 2), 0.1) : null,
  };
}

/** The bytes of a PLY of such a list. */
export function plyOf(list) {
  const names = 'x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3'.split(' ');
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${list.length}\n${names.map((name) => `property float ${name}\n`).join('')}end_header\n`;
  const rows = list.flatMap(({ at, color, opacity, scale, rotation }) => [
    ...at,
    ...color.map((value) => (value - 0.5) / 0.28209479),
    Math.log(opacity / (1 - opacity)),
    ...scale.map(Math.log),
    rotation[3],
    ...rotation.slice(0, 3),
  ]);
  return new Blob([header, Float32Array.from(rows)]);
}

/** A camera that looks at a placement's core from a direction. `reach` is its distance in radii. */
export function framing(placement, direction, reach = 1.3) {
  const { min, max } = placement.bounds.core;
  const target = min.map((value, i) => (value + max[i]) / 2);
  const step = (reach * Math.hypot(...min.map((value, i) => value - target[i]))) / Math.hypot(...direction);
  return [target.map((value, i) => value + direction[i] * step), target];
}
