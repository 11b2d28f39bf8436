// A floating island with a tree in blossom, a pond and a waterfall. It is about 4 units wide and 4.5 high.
import { bake, mix, noise, plus, seededRandom, unit } from './sculpt.js';

/** @typedef {import('./sculpt.js').Dab} Dab */
/** @typedef {import('./sculpt.js').Vector} Vector */
/** @typedef {ReturnType<typeof seededRandom> & { dabs: Dab[], detail: number, grain: number, seed: number }} Builder */

const UP = [0, 1, 0];
const POND = { x: 0.55, z: 0.75, radius: 0.55 };
const OUTFLOW = Math.atan2(POND.z, POND.x) + 0.25;
const WATER_LEVEL = -0.015;

/** @type {(angle: number, seed: number) => number} */
const shore = (angle, seed) => 1.45 + 0.7 * noise(Math.cos(angle) * 1.2 + seed * 9, Math.sin(angle) * 1.2 + 4);

/** Below 1 in the pond and its stream. @type {(x: number, z: number) => number} */
function dryness(x, z) {
  const wobble = 0.35 * (noise(x * 2.5, z * 2.5) - 0.5);
  const along = x * Math.cos(OUTFLOW) + z * Math.sin(OUTFLOW);
  const stream = along > 0.9 ? Math.abs(x * Math.sin(OUTFLOW) - z * Math.cos(OUTFLOW)) / 0.17 : 9;
  return Math.min(Math.hypot(x - POND.x, z - POND.z) / POND.radius, stream) + wobble;
}

/** @type {(x: number, z: number) => number} */
function height(x, z) {
  const land = 0.03 + 0.14 * noise(x + 3, z + 8) + 0.2 * Math.exp(-((x + 0.45) ** 2 + (z + 0.3) ** 2) * 1.6);
  return WATER_LEVEL + land * Math.min(1, Math.max(0, dryness(x, z) - 1) * 1.5);
}

/** @param {Builder} builder */
function ground({ dabs, between, direction, detail, grain, seed }) {
  for (let n = 0; n < 60_000 * detail; n++) {
    const angle = between(0, 2 * Math.PI);
    const radius = Math.sqrt(between()) * shore(angle, seed);
    const [x, z] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    const at = [x, height(x, z), z];
    const dry = dryness(x, z);
    const green = mix([0.2, 0.5, 0.24], [0.66, 0.8, 0.3], noise(x * 1.7, z * 1.7) * 1.5 - 0.3 + between(-0.12, 0.12));
    if (dry < 1) {
      const ripple = noise(x * 5, z * 14) > 0.68 ? 0.35 : 0;
      const color = mix([0.1, 0.42, 0.8], [0.62, 0.95, 1], dry ** 3 * 0.7 + ripple);
      dabs.push({ at, axis: UP, size: [0.014 * grain, 0.001], color, light: 'glow', sheen: [0.2, 0.16, 0.08] });
    } else if (dry < 1.16) {
      dabs.push({
        at,
        axis: direction(),
        size: [0.014 * grain, 0.01 * grain],
        color: mix([0.6, 0.56, 0.5], [0.95, 0.88, 0.72], between()),
      });
    } else if (n % 3 === 0) {
      dabs.push({ at, axis: UP, size: [0.024 * grain, 0.003], color: mix(green, [0.1, 0.25, 0.12], 0.35) });
    } else if (between() < 0.07 * (noise(x * 3 + 20, z * 3) > 0.62 ? 1 : 0.05)) {
      const color = [
        [1.1, 1.1, 1],
        [1.15, 0.95, 0.3],
        [0.75, 0.6, 1.15],
      ][Math.floor(noise(x + 7, z) * 12) % 3];
      dabs.push({
        at: plus(at, UP, 0.08),
        axis: plus(UP, direction(), 0.7),
        size: [0.009 * grain, 0.005 * grain],
        color,
      });
    } else {
      const axis = unit(plus([0.2, 1, 0], direction(), 0.45));
      dabs.push({ at: plus(at, axis, 0.03), axis, size: [0.0032 * grain * grain, between(0.014, 0.03)], color: green });
    }
  }
}

/** @param {Builder} builder */
function cliff({ dabs, between, detail, grain, seed }) {
  /** @type {(angle: number, depth: number) => Vector} */
  const rock = (angle, depth) => {
    const [c, s] = [Math.cos(angle), Math.sin(angle)];
    const crags = noise(c * 4 + depth * 1.5 + 11, s * 4 + seed) - 0.5 + 0.3 * (noise(c * 9 + s * 7, depth * 16) - 0.5);
    const radius = shore(angle, seed) * (1 - depth) ** 0.8 * (1 + crags * Math.min(0.75, depth * 3));
    const rim = height(c * shore(angle, seed), s * shore(angle, seed)) * (1 - depth);
    return [radius * c, rim - depth ** 1.15 * 1.75, radius * s];
  };
  for (let n = 0; n < 45_000 * detail; n++) {
    const [angle, depth] = [between(0, 2 * Math.PI), Math.min(0.99, 1 - Math.sqrt(between()))];
    const at = rock(angle, depth);
    const [a, b] = [plus(rock(angle + 0.004, depth), at, -1), plus(rock(angle, depth + 0.004), at, -1)];
    const axis = unit([0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]));
    const strata = mix(
      [0.5, 0.36, 0.36],
      [0.98, 0.76, 0.58],
      noise(at[1] * 7, angle * 0.5) * 1.6 - 0.3 + between(-0.1, 0.1),
    );
    // Light from the side stands in for what a sea far below would reflect.
    const bounce = 0.95 + 0.45 * (axis[2] * 0.5 - axis[0] * 0.7 + axis[1] * 0.5);
    const moss = depth < 0.13 * noise(angle * 14, seed) ** 2 + 0.01;
    const color = (moss ? [0.25, 0.52, 0.22] : mix(strata, [0.36, 0.3, 0.55], depth * 0.9)).map(
      (value) => value * bounce,
    );
    dabs.push({ at, axis, size: [0.017 * grain, 0.003], color, light: 'disc' });
  }
}

/** @param {Builder} builder */
function waterfall({ dabs, between, direction, detail, grain, seed }) {
  const [out, across] = [
    [Math.cos(OUTFLOW), 0, Math.sin(OUTFLOW)],
    [-Math.sin(OUTFLOW), 0, Math.cos(OUTFLOW)],
  ];
  for (let n = 0; n < 7000 * detail; n++) {
    const [time, lane] = [between(), between(-1, 1)];
    const lip = plus(plus([0, WATER_LEVEL, 0], out, shore(OUTFLOW + lane * 0.09, seed)), across, lane * 0.16);
    const at = plus(plus(plus(lip, out, 0.3 * time), UP, -1.9 * time * time), direction(), 0.1 * time ** 3);
    const color = mix([0.35, 0.72, 0.98], [1, 1, 1], noise(lane * 7, time * 2) * 1.4 - 0.4 + time * 0.5);
    const size = /** @type {[number, number]} */ ([0.005 * grain * grain, 0.015 + 0.07 * time]);
    dabs.push({ at, axis: plus(out, UP, -12.6 * time), size, color, opacity: 0.7 * (1 - time) ** 1.3, light: 'glow' });
  }
}

/** @type {(builder: Builder, palette: Vector[]) => void} */
function tree({ dabs, between, direction, detail, grain, seed }, [shade, petal]) {
  // The branches have their own random sequence, so that every level of detail grows the same tree.
  const shape = seededRandom(seed + 100);
  /** @param {Vector} centre */
  const blossom = (centre) => {
    const [radius, tone] = [shape.between(0.13, 0.24), shape.between(-0.25, 0.25)];
    for (let n = 0; n < 9000 * radius * radius * detail; n++) {
      const [x, y, z] = direction();
      const at = plus(centre, [x, y * 0.62, z], radius * between() ** 0.4);
      const color = mix(shade, petal, 0.55 + 0.4 * y + tone + between(-0.25, 0.25));
      dabs.push({
        at,
        axis: direction(),
        size: [between(0.007, 0.012) * grain, 0.003 * grain],
        color,
        sheen: [0.08, 0.04, 0.02],
      });
    }
  };
  /** @type {(from: Vector, heading: Vector, length: number, width: number, forks: number) => void} */
  const branch = (from, heading, length, width, forks) => {
    let [at, axis] = [from, heading];
    for (let step = 0; step < 8; step++) {
      axis = unit(plus(axis, shape.direction(), 0.17));
      const radius = width * (1 - step * 0.04) * (forks === 5 ? 1 + 0.9 * 0.45 ** step : 1);
      for (let n = 0; n < 70_000 * radius * (length / 8) * detail; n++) {
        const any = direction();
        const outward = unit(plus(any, axis, -(any[0] * axis[0] + any[1] * axis[1] + any[2] * axis[2])));
        const color = mix([0.2, 0.12, 0.13], [0.56, 0.38, 0.3], between(0, 0.6) + 0.35 * (outward[2] - outward[0]));
        dabs.push({
          at: plus(plus(at, axis, between(0, length / 8)), outward, radius),
          axis,
          size: [0.006 * grain, 0.022],
          color,
        });
      }
      at = plus(at, axis, length / 8);
    }
    if (forks <= 1) blossom(at);
    const [ways, firstAngle] = [
      forks === 0 ? 0 : forks >= 3 ? 3 : 2 + Math.round(shape.between(0, 0.8)),
      shape.between(0, 6.3),
    ];
    for (let way = 0; way < ways; way++) {
      const angle = firstAngle + (way * 2 * Math.PI) / ways;
      const next = unit(
        plus(
          [axis[0], axis[1] * 0.85 + 0.08, axis[2]],
          [Math.cos(angle), shape.between(-0.3, 0.3), Math.sin(angle)],
          0.72,
        ),
      );
      branch(at, next, length * shape.between(0.62, 0.8), width * 0.6, forks - 1);
    }
  };
  branch([-0.45, height(-0.45, -0.3) - 0.03, -0.3], unit([0.15, 1, 0]), 0.85, 0.115, 5);

  for (let n = 0; n < 1500 * detail; n++) {
    const [x, , z] = plus([-0.3, 0, -0.1], direction(), 1.25);
    const at = [x, height(x, z) + (n % 6 === 0 ? between(0.1, 1.4) : dryness(x, z) < 1 ? 0.01 : 0.065), z];
    dabs.push({
      at,
      axis: plus(UP, direction(), 0.8),
      size: [0.007 * grain, 0.002],
      color: mix(shade, petal, between(0.4, 1)),
    });
  }
}

/** @param {Builder} builder */
function fireflies({ dabs, seed }) {
  const { between, direction } = seededRandom(seed + 200);
  for (let n = 0; n < 36; n++) {
    const [x, , z] = direction();
    const at = [x * 1.9, between(0.3, 1.2), z * 1.9];
    dabs.push({ at, axis: UP, size: [0.04, 0.04], color: [1, 0.8, 0.35], opacity: 0.22, light: 'glow' });
    dabs.push({ at, axis: UP, size: [0.008, 0.008], color: [1, 1, 0.8], light: 'glow' });
  }
}

/** Foliage in shade and in light: cherry, maple, wisteria, ginkgo. */
const PALETTES = [
  [
    [1.0, 0.42, 0.62],
    [1.2, 0.95, 1.0],
  ],
  [
    [0.85, 0.18, 0.12],
    [1.2, 0.65, 0.2],
  ],
  [
    [0.5, 0.35, 0.95],
    [0.95, 0.85, 1.15],
  ],
  [
    [0.75, 0.6, 0.1],
    [1.15, 1.05, 0.4],
  ],
];

/**
 * `detail` scales the number of splats, about 250,000 at 1. The same seed gives the same island at every detail.
 * @param {{ detail?: number, seed?: number }} [options]
 */
export function island({ detail = 1, seed = 0 } = {}) {
  /** @type {Builder} */
  const builder = { ...seededRandom(seed), dabs: [], detail, grain: detail ** -0.5, seed };
  ground(builder);
  cliff(builder);
  waterfall(builder);
  tree(builder, PALETTES[seed % PALETTES.length]);
  fireflies(builder);
  return bake(builder.dabs);
}
