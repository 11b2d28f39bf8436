// What lies round the archipelago: a sea of cloud, stars and a moon.
import { mix, noise, plus, seededRandom } from './sculpt.js';

/** @typedef {import('./sculpt.js').Vector} Vector */

/**
 * Round, unlit splats. The cloud lies at the height `level`.
 * @param {number} level
 */
export function sky(level) {
  const { between, direction } = seededRandom(7);
  /** @type {{ at: Vector, size: Vector, color: Vector, opacity: number }[]} */
  const puffs = [];
  for (let n = 0; n < 9000; n++) {
    // Puffs grow with their distance, so the horizon costs no more than what lies below.
    const [angle, radius] = [between(0, 2 * Math.PI), 26 * Math.sinh(3 * Math.sqrt(between()))];
    const [x, z] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    const billow = noise(x / 11 + 50, z / 11 + 50);
    const size = (0.9 + radius / 32) * between(0.7, 1.3);
    const lit = mix([0.16, 0.17, 0.36], [0.95, 0.66, 0.74], billow * 2.2 - 0.65 + between(-0.06, 0.06));
    const color = mix(lit, [0.42, 0.33, 0.55], radius / 220);
    puffs.push({ at: [x, level + 6 * (billow - 0.5), z], size: [size, size * 0.4, size], color, opacity: 0.6 });
  }
  for (let n = 0; n < 1400; n++) {
    const [x, y, z] = direction();
    const size = 0.12 + 0.4 * between() ** 4;
    const color = mix([0.7, 0.8, 1], [1, 0.9, 0.75], between());
    puffs.push({
      at: plus([0, 0, 0], [x, Math.abs(y), z], 400),
      size: [size, size, size],
      color,
      opacity: Math.min(1, 3 * Math.abs(y)),
    });
  }
  const moon = [-45, 52, -360];
  puffs.push({ at: plus(moon, moon, 0.06), size: [34, 34, 34], color: [0.75, 0.62, 0.85], opacity: 0.4 });
  for (let n = 0; n < 2500; n++) {
    const way = direction();
    const color = mix([0.76, 0.72, 0.84], [1.05, 1, 0.94], noise(way[0] * 2 + 5, way[1] * 2 + 5) * 2.6 - 0.6);
    puffs.push({ at: plus(moon, way, 16), size: [0.7, 0.7, 0.7], color, opacity: 1 });
  }
  return {
    count: puffs.length,
    positions: new Float32Array(puffs.flatMap(({ at }) => at)),
    rotations: new Float32Array(puffs.flatMap(() => [0, 0, 0, 1])),
    scales: new Float32Array(puffs.flatMap(({ size }) => size)),
    colors: new Float32Array(puffs.flatMap(({ color }) => color)),
    opacities: new Float32Array(puffs.map(({ opacity }) => opacity)),
  };
}
