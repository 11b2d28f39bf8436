// Generated scenes that are built like captures: overlapping discs on textured surfaces. Y is up.
import { seededRandom } from './random.js';

const unit = (v) => v.map((value) => value / Math.hypot(...v));

/** Gaussians from `{ position, rotation, scale, color, opacity, sh }`, each of plain arrays. */
export function sceneOf(splats, traits = {}) {
  const column = (name, fallback) => Float32Array.from(splats.flatMap((splat) => splat[name] ?? fallback));
  return {
    count: splats.length,
    positions: column('position'),
    rotations: column('rotation', [0, 0, 0, 1]),
    scales: column('scale'),
    colors: column('color', [0.5, 0.5, 0.5]),
    opacities: column('opacity', 0.8),
    sh: splats[0]?.sh ? column('sh') : null,
    ...traits,
  };
}

/** The shortest turn from +Z to a normal, or to its opposite. */
function facing(normal) {
  const [x, y, z] = normal.map((value) => (normal[2] < 0 ? -value : value));
  return unit([-y, x, 0, 1 + z]);
}

/** Patches of flat colour with sharp borders, and a finer pattern on them. */
function paint([x, y, z], frequency) {
  const patch = Math.sin(frequency * x + 1) * Math.sin(frequency * y + 2) * Math.sin(frequency * z + 3) > 0;
  const grain = 0.1 * Math.sin(3 * frequency * (x + 0.7 * y - 0.4 * z));
  return (patch ? [0.85, 0.6, 0.2] : [0.2, 0.35, 0.6]).map((value) => value + grain);
}

/** `placeAt(u, v)` gives a position and a normal, evenly over the area. */
function surface(count, area, placeAt, colorAt, seed) {
  const random = seededRandom(seed);
  const spacing = Math.sqrt(area / count);
  return Array.from({ length: count }, (_, i) => {
    const [position, normal] = placeAt(
      (i + random()) / count,
      (i * 0.618034 + (0.5 * random()) / Math.sqrt(count)) % 1,
    );
    const scale = [0.5 + 0.6 * random(), 0.5 + 0.6 * random(), 0.08].map((value) => value * spacing);
    return { position, rotation: facing(normal), scale, color: colorAt(position), opacity: 0.6 + 0.39 * random() };
  });
}

export function ball(count, { centre = [0, 0, 0], radius = 1, colorAt = (p) => paint(p, 4 / radius), seed = 1 } = {}) {
  const placeAt = (u, v) => {
    const ring = 2 * Math.sqrt(u * (1 - u));
    const normal = [ring * Math.cos(2 * Math.PI * v), 1 - 2 * u, ring * Math.sin(2 * Math.PI * v)];
    return [normal.map((value, i) => centre[i] + radius * value), normal];
  };
  return surface(count, 4 * Math.PI * radius ** 2, placeAt, colorAt, seed);
}

/** A square 2 wide about the origin, facing +Z, with a faint pattern. */
export function wall(count) {
  const placeAt = (u, v) => [
    [2 * u - 1, 2 * v - 1, 0],
    [0, 0, 1],
  ];
  return surface(
    count,
    4,
    placeAt,
    ([x, y]) => [0.7, 0.68, 0.65].map((value) => value + 0.05 * Math.sin(9 * x + 5 * y)),
    4,
  );
}

/** A dome of clouds, far round the origin. */
export function sky(count, radius = 200) {
  const colorAt = ([x, y, z]) => {
    const cloud = Math.max(0, Math.sin((5 * x) / radius) * Math.sin((9 * y) / radius) * Math.sin((6 * z) / radius));
    return [0.4 + 0.5 * cloud, 0.55 + 0.35 * cloud + (0.1 * y) / radius, 0.9];
  };
  return ball(count, { radius, colorAt, seed: 2 });
}

/** A closed box 6 by 3 by 6 about the origin, with three balls on its floor. */
export function room(count) {
  const half = [3, 1.5, 3];
  const walls = [0, 1, 2].flatMap((axis) =>
    [-1, 1].flatMap((side) => {
      const [a, b] = [(axis + 1) % 3, (axis + 2) % 3];
      const area = 4 * half[a] * half[b];
      const placeAt = (u, v) => [
        Object.assign([], { [axis]: side * half[axis], [a]: (2 * u - 1) * half[a], [b]: (2 * v - 1) * half[b] }),
        [0, 1, 2].map((i) => Number(i === axis)),
      ];
      return surface(Math.round((0.7 * count * area) / 144), area, placeAt, (p) => paint(p, 2.3), 3 + axis + 3 * side);
    }),
  );
  const places = [
    [1.8, -0.9, 1.2],
    [-1.6, -0.9, 1.5],
    [0.2, -0.9, -2],
  ];
  return [...walls, ...places.flatMap((centre, seed) => ball(Math.round(count / 10), { centre, radius: 0.6, seed }))];
}

/**
 * A grid of `side` by `side` rooms, each 4 by 3 by 4, from the origin along +X and +Z. Each inner wall has a doorway
 * that is 1 wide, and no two in a row line up. Each room has a ball. There are `density` splats on a square unit.
 */
export function building(side, density) {
  let seed = 0;
  const panel = (axis, at, [a0, b0], [a1, b1]) => {
    const [a, b] = [0, 1, 2].filter((other) => other !== axis);
    const area = (a1 - a0) * (b1 - b0);
    const placeAt = (u, v) => [
      Object.assign([], { [axis]: at, [a]: a0 + u * (a1 - a0), [b]: b0 + v * (b1 - b0) }),
      [0, 1, 2].map((i) => Number(i === axis)),
    ];
    return surface(Math.round(density * area), area, placeAt, (p) => paint(p, 2.3), ++seed);
  };
  const wall = (axis, line, cell) => {
    const upright = (from, to) =>
      axis === 0 ? panel(0, 4 * line, [0, from], [3, to]) : panel(2, 4 * line, [from, 0], [to, 3]);
    if (line === 0 || line === side) return upright(4 * cell, 4 * cell + 4);
    const door = 4 * cell + (line % 2 ? 0.5 : 2.5);
    return [...upright(4 * cell, door), ...upright(door + 1, 4 * cell + 4)];
  };
  const upTo = (count) => Array.from({ length: count }, (_, i) => i);
  const rooms = upTo(side ** 2).flatMap((room) => {
    const [x, z] = [4 * (room % side), 4 * Math.floor(room / side)];
    const furniture = ball(Math.round(3 * density), { centre: [x + 3, 0.5, z + 2], radius: 0.5, seed: ++seed });
    return [...[0, 3].flatMap((y) => panel(1, y, [x, z], [x + 4, z + 4])), ...furniture];
  });
  const walls = upTo(side + 1).flatMap((line) =>
    upTo(side).flatMap((cell) => [0, 2].flatMap((axis) => wall(axis, line, cell))),
  );
  return [...rooms, ...walls];
}

/** A white line of needles, along X. */
export function wire(count, [x, y, z], length, thickness) {
  return Array.from({ length: count }, (_, i) => ({
    position: [x + (length * i) / count, y, z],
    scale: [(0.7 * length) / count, thickness, thickness],
    color: [1, 1, 1],
  }));
}

/**
 * Floaters anywhere in the box of `positions` made half as large again, so some land on the scene itself. Half are
 * alone, and half are in clumps of ten. They are one to five times `size`.
 */
export function floaters(count, positions, size, seed = 7) {
  const random = seededRandom(seed);
  const sides = [0, 1, 2].map((axis) => positions.filter((_, i) => i % 3 === axis).sort());
  const ends = sides.map((side) => [side[Math.floor(0.005 * side.length)], side[Math.floor(0.995 * side.length)]]);
  const margin = Math.max(...ends.map(([low, high]) => high - low)) / 4;
  let centre;
  return Array.from({ length: count }, (_, i) => {
    if (i < count / 2 || i % 10 === 0)
      centre = ends.map(([low, high]) => low - margin + (high - low + 2 * margin) * random());
    const scale = size * (1 + 4 * random());
    return { position: centre.map((value) => value + 6 * size * (random() - 0.5)), scale: [scale, scale, scale] };
  });
}
