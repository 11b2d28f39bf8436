// Gaussians for tests, and the maths of one, in plain double precision.
import assert from 'node:assert/strict';
import { seededRandom } from './random.js';

export const shValues = (degree) => 3 * degree * (degree + 2);

/** Random but plausible: colours stray outside 0..1, and SH sizes span three orders of magnitude. */
export function randomGaussians(count, shDegree = 0, seed = 1) {
  const random = seededRandom(seed);
  const between = (low, high) => low + (high - low) * random();
  const fill = (width, make) =>
    Float32Array.from(Array.from({ length: count }, make).flatMap((row) => row.slice(0, width)));
  const many = (length, make) => Array.from({ length }, make);
  const scaled = (length, size) => many(length, () => size * between(-1, 1));
  return {
    count,
    shDegree,
    positions: fill(3, () => scaled(3, 10 ** between(-2, 3))),
    rotations: fill(4, () => {
      const q = scaled(4, 1);
      return q.map((value) => value / Math.hypot(...q));
    }),
    scales: fill(3, () => many(3, () => Math.exp(between(-9, 2)))),
    colors: fill(3, () => many(3, () => between(-0.5, 1.8))),
    opacities: fill(1, () => [between(0.001, 0.999)]),
    sh: shDegree > 0 ? fill(shValues(shDegree), () => scaled(shValues(shDegree), 10 ** between(-2.5, 0.6))) : null,
  };
}

/** One splat's values as plain arrays. */
export function splatAt(gaussians, i) {
  const row = (array, width) => (array ? Array.from(array.subarray(i * width, (i + 1) * width)) : []);
  return {
    position: row(gaussians.positions, 3),
    rotation: row(gaussians.rotations, 4),
    scale: row(gaussians.scales, 3),
    color: row(gaussians.colors, 3),
    opacity: gaussians.opacities[i],
    sh: row(gaussians.sh, shValues(gaussians.shDegree)),
  };
}

/** Nine values, row by row. */
export function covariance({ rotation: [x, y, z, w], scale }) {
  const rows = [
    [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
    [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
    [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
  ];
  return rows.flatMap((a) => rows.map((b) => scale.reduce((sum, s, k) => sum + a[k] * b[k] * s * s, 0)));
}

/** The angle between two rotations, in degrees. */
export function angleBetween(a, b) {
  const chord = (sign) => Math.hypot(...a.map((value, i) => value + sign * b[i]));
  return (4 * Math.asin(Math.min(chord(1), chord(-1)) / 2) * 180) / Math.PI;
}

/** The real SH basis with the Condon-Shortley sign, from the Legendre recurrence, without degree 0. */
export function shBasis(degree, [x, y, z]) {
  const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));
  const legendre = (l, m) => {
    if (l < m) return 0;
    if (l === m) return m === 0 ? 1 : -(2 * m - 1) * Math.hypot(x, y) * legendre(m - 1, m - 1);
    return ((2 * l - 1) * z * legendre(l - 1, m) - (l + m - 1) * legendre(l - 2, m)) / (l - m);
  };
  const basis = [];
  for (let l = 1; l <= degree; l++) {
    for (let m = -l; m <= l; m++) {
      const order = Math.abs(m);
      const norm = Math.sqrt(((2 * l + 1) * factorial(l - order)) / (4 * Math.PI * factorial(l + order)));
      const wave = m === 0 ? 1 : Math.SQRT2 * (m > 0 ? Math.cos : Math.sin)(order * Math.atan2(y, x));
      basis.push(norm * legendre(l, order) * wave);
    }
  }
  return basis;
}

/** A splat's colour seen along a unit direction, before clamping. */
export function colorToward({ color, sh }, degree, direction) {
  const basis = shBasis(degree, direction);
  return color.map((base, c) => basis.reduce((sum, value, k) => sum + value * sh[3 * k + c], base));
}

/** Each value is within `absolute + relative·|expected|`. NaN never is. */
export function assertClose(actual, expected, { absolute = 0, relative = 0 }, what = 'values') {
  assert.equal(actual.length, expected.length, `${what}: length`);
  for (let i = 0; i < expected.length; i++) {
    if (!(Math.abs(actual[i] - expected[i]) <= absolute + relative * Math.abs(expected[i]))) {
      assert.fail(`${what}[${i}] is ${actual[i]}, not ${expected[i]}`);
    }
  }
}

/** The same scene to the precision of f32 arithmetic. */
export function assertSameGaussians(actual, expected) {
  assert.equal(actual.count, expected.count);
  assert.equal(actual.shDegree, expected.shDegree);
  for (const name of ['positions', 'rotations', 'scales', 'colors', 'opacities', 'sh']) {
    const tolerance = { relative: 3e-6, absolute: name === 'scales' ? 0 : 1e-6 };
    assertClose(actual[name] ?? [], expected[name] ?? [], tolerance, name);
  }
}
