// Tools for modelling with Gaussians. Y is up.

/** @typedef {number[]} Vector */
/**
 * @typedef {object} Dab
 * @property {Vector} at
 * @property {Vector} axis a disc's normal, or the way a stroke runs
 * @property {[across: number, along: number]} size standard deviations
 * @property {Vector} color
 * @property {number} [opacity]
 * @property {'disc' | 'soft' | 'glow'} [light] lit from its axis, lit from all round (the default), or unlit
 * @property {Vector} [sheen] colour that it gains when seen against the sun
 */

/** @type {(a: Vector, b: Vector, factor?: number) => Vector} */
export const plus = (a, b, factor = 1) => a.map((value, i) => value + b[i] * factor);
/** @type {(a: Vector, b: Vector, t: number) => Vector} */
export const mix = (a, b, t) => a.map((value, i) => value + (b[i] - value) * Math.min(1, Math.max(0, t)));
/** @type {(a: Vector) => Vector} */
export const unit = (a) => a.map((value) => value / Math.hypot(...a));

/** @param {number} n */
function hash(n) {
  const a = Math.imul(n ^ (n >>> 16), 0x21f0aaad);
  const b = Math.imul(a ^ (a >>> 15), 0x735a2d97);
  return ((b ^ (b >>> 15)) >>> 0) / 2 ** 32;
}

/** @param {number} seed */
export function seededRandom(seed) {
  let count = Math.imul(seed, 0x9e3779b9);
  /** @type {(low?: number, high?: number) => number} */
  const between = (low = 0, high = 1) => low + (high - low) * hash(count++);
  const direction = () => {
    const [y, angle] = [between(-1, 1), between(0, 2 * Math.PI)];
    return [Math.sqrt(1 - y * y) * Math.cos(angle), y, Math.sqrt(1 - y * y) * Math.sin(angle)];
  };
  return { between, direction };
}

/** Smooth noise from 0 to 1, in three octaves. @type {(x: number, y: number) => number} */
export function noise(x, y) {
  let sum = 0;
  for (const scale of [1, 2, 4]) {
    const [i, j] = [Math.floor(x * scale), Math.floor(y * scale)];
    const [u, v] = [x * scale - i, y * scale - j].map((t) => t * t * (3 - 2 * t));
    /** @param {number} row */
    const along = (row) => hash(i * 7919 + row * 104729) * (1 - u) + hash((i + 1) * 7919 + row * 104729) * u;
    sum += (along(j) * (1 - v) + along(j + 1) * v) / scale / 1.75;
  }
  return sum;
}

const SUN = unit([-0.6, 0.7, 0.45]);
const SUNLIGHT = [0.72, 0.6, 0.44];
const SKYLIGHT = [0.5, 0.53, 0.68];
const SKY_RAYS = [
  [0, 1, 0],
  [0.9, 0.4, 0],
  [-0.9, 0.4, 0],
  [0, 0.4, 0.9],
  [0, 0.4, -0.9],
];
const SH_C1 = 0.4886025119029199;

/** Gives `(from, direction) => the share of light that arrives`, from a grid of how much the dabs cover. @param {Dab[]} dabs */
function shadowGrid(dabs) {
  const [cells, cell] = [128, 0.05];
  const cover = new Float32Array(cells ** 3);
  /** @type {(x: number, y: number, z: number) => number} */
  const index = (x, y, z) => {
    const [i, j, k] = [
      Math.round(x / cell) + cells / 2,
      Math.round(y / cell) + cells / 2,
      Math.round(z / cell) + cells / 2,
    ];
    return Math.min(i, j, k) < 0 || Math.max(i, j, k) >= cells ? -1 : (i * cells + j) * cells + k;
  };
  for (const { at, size, opacity = 1, light } of dabs) {
    if (light !== 'glow') cover[index(at[0], at[1], at[2])] += (opacity * size[0] * Math.max(...size)) / cell ** 2;
  }
  /** @type {(from: Vector, direction: Vector, reach: number) => number} */
  return ([x, y, z], [dx, dy, dz], reach) => {
    let depth = 0;
    for (let t = 2.5 * cell; t < reach; t += cell) depth += cover[index(x + dx * t, y + dy * t, z + dz * t)] ?? 0;
    return Math.exp(-0.9 * depth);
  };
}

/**
 * Lights dabs with a sun, a sky and their own shadows, and gives them as Gaussians of SH degree 1.
 * @param {Dab[]} dabs within 3 units of the origin
 */
export function bake(dabs) {
  const count = dabs.length;
  const [positions, rotations, scales, colors, opacities, sh] = [3, 4, 3, 3, 1, 9].map(
    (width) => new Float32Array(width * count),
  );
  const reaching = shadowGrid(dabs);
  dabs.forEach(({ at, axis, size, color, opacity = 1, light = 'soft', sheen = [0, 0, 0] }, i) => {
    const [x, y, z] = unit(axis);
    const facing = light === 'disc' ? Math.max(0, x * SUN[0] + y * SUN[1] + z * SUN[2]) * 1.15 : 0.9;
    const sun = facing * reaching(at, SUN, 3);
    const sky = 0.55 + SKY_RAYS.reduce((sum, ray) => sum + reaching(at, ray, 0.6), 0) * 0.11;
    positions.set(at, 3 * i);
    // The shortest turn from +Z to the axis.
    rotations.set(z > -0.9999 ? unit([-y, x, 0, 1 + z]) : [1, 0, 0, 0], 4 * i);
    scales.set([size[0], size[0], size[1]], 3 * i);
    colors.set(
      light === 'glow' ? color : color.map((value, c) => value * (sun * SUNLIGHT[c] + sky * SKYLIGHT[c])),
      3 * i,
    );
    opacities[i] = opacity;
    sh.set(
      [-SUN[1], SUN[2], -SUN[0]].flatMap((share) => sheen.map((value) => (value * share) / SH_C1)),
      9 * i,
    );
  });
  return { count, positions, rotations, scales, colors, opacities, sh };
}
