// The streaming page's scene: an archipelago of floating islands, whose levels of detail the library makes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeStreamedSog } from 'splatpack';
import { island } from './island.js';
import { seededRandom } from './sculpt.js';
import { sky } from './sky.js';

const DETAIL = 0.4;
const KINDS = 4;
const ISLANDS = 22;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A sunflower's spiral keeps the islands apart, and in no rows. */
function sites() {
  const { between } = seededRandom(3);
  return Array.from({ length: ISLANDS }, (_, i) => {
    const radius = 4.7 * Math.sqrt(i + 0.2);
    return {
      kind: i % KINDS,
      at: [radius * Math.cos(i * GOLDEN_ANGLE), between(-1.8, 1.8), radius * Math.sin(i * GOLDEN_ANGLE)],
      size: i === 0 ? 1.6 : between(0.8, 1.35),
      rotation: between(-1.3, 1.3),
    };
  });
}

/** Every island. Their light is baked into their colours, so SH is left out. */
function archipelago() {
  const kinds = Array.from({ length: KINDS }, (_, seed) => island({ detail: DETAIL, seed }));
  const count = sites().reduce((sum, { kind }) => sum + kinds[kind].count, 0);
  const [positions, rotations, scales, colors, opacities] = [3, 4, 3, 3, 1].map(
    (width) => new Float32Array(width * count),
  );
  let to = 0;
  for (const { kind, at, size, rotation } of sites()) {
    const from = kinds[kind];
    const [cos, sin, c, s] = [Math.cos(rotation), Math.sin(rotation), Math.cos(rotation / 2), Math.sin(rotation / 2)];
    scales.set(
      from.scales.map((scale) => scale * size),
      3 * to,
    );
    colors.set(from.colors, 3 * to);
    opacities.set(from.opacities, to);
    for (let i = 0; i < from.count; i++, to++) {
      const [p, q] = [from.positions, from.rotations];
      positions[3 * to] = at[0] + size * (cos * p[3 * i] + sin * p[3 * i + 2]);
      positions[3 * to + 1] = at[1] + size * p[3 * i + 1];
      positions[3 * to + 2] = at[2] + size * (cos * p[3 * i + 2] - sin * p[3 * i]);
      rotations[4 * to] = c * q[4 * i] + s * q[4 * i + 2];
      rotations[4 * to + 1] = c * q[4 * i + 1] + s * q[4 * i + 3];
      rotations[4 * to + 2] = c * q[4 * i + 2] - s * q[4 * i];
      rotations[4 * to + 3] = c * q[4 * i + 3] - s * q[4 * i + 1];
    }
  }
  return { count, positions, rotations, scales, colors, opacities };
}

/** @param {string} folder */
export async function generate(folder) {
  // Small files, so that the page has something to stream wherever the camera goes.
  const options = { environment: sky(-10), leafSplats: 12_000, fileSplats: 80_000 };
  for await (const { path, bytes } of writeStreamedSog([archipelago()], { ...options, levels: 'auto' })) {
    const file = join(folder, 'world', path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, bytes);
  }
}
