// Scenes of any size at SH degree 3, made as they are read.
import { seededRandom } from '../support/random.js';

const SH_VALUES = 45;
const PROPERTIES = [
  ...['x', 'y', 'z', 'nx', 'ny', 'nz', 'f_dc_0', 'f_dc_1', 'f_dc_2'],
  ...Array.from({ length: SH_VALUES }, (_, i) => `f_rest_${i}`),
  ...['opacity', 'scale_0', 'scale_1', 'scale_2', 'rot_0', 'rot_1', 'rot_2', 'rot_3'],
];
const STRIDE = PROPERTIES.length;
/** Few enough that the noise stays in cache, enough that hardly two splats draw the same pair of places in it. */
const NOISE = 1 << 16;
const CHUNK_ROWS = 4096;

/** Fills rows with rolling ground, 100 units square, in no order. Sizes and SH spread about as those of a capture do. */
function rowMaker(seed) {
  const random = seededRandom(seed);
  const noise = Float32Array.from({ length: NOISE + STRIDE }, () => random() + random() - 1);
  const ground = Float32Array.from({ length: 1024 }, (_, i) => Math.sin(i / 40));
  return (rows) => {
    for (let row = 0; row < rows.length; row += STRIDE) {
      const x = random();
      const z = random();
      const a = (random() * NOISE) | 0;
      const b = (random() * NOISE) | 0;
      const height = ground[(x * 1024) | 0] * ground[(z * 1024) | 0];
      const gloss = 0.3 * noise[a + 1] * noise[b + 1];
      rows[row] = 100 * x - 50;
      rows[row + 1] = 3 * height + 0.1 * noise[a];
      rows[row + 2] = 100 * z - 50;
      for (let i = 6; i < 9; i++) rows[row + i] = height + 0.2 * (noise[a + i] + noise[b + i]);
      for (let i = 9; i < 54; i++) rows[row + i] = gloss * (noise[a + i] + noise[b + i]);
      rows[row + 54] = 3 * (noise[a + 54] + noise[b + 54]);
      for (let i = 55; i < 58; i++) rows[row + i] = noise[a + i] + noise[b + i] - 4;
      for (let i = 58; i < 62; i++) rows[row + i] = noise[a + i] + noise[b + i];
    }
  };
}

/** A PLY of `count` splats, no two alike. Each chunk overwrites the one before. */
export async function* generatedPly(count, seed = 1) {
  const properties = PROPERTIES.map((name) => `property float ${name}\n`).join('');
  yield new TextEncoder().encode(
    `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties}end_header\n`,
  );
  const fill = rowMaker(seed);
  const rows = new Float32Array(CHUNK_ROWS * STRIDE);
  for (let left = count; left > 0; left -= CHUNK_ROWS) {
    const chunk = rows.subarray(0, Math.min(left, CHUNK_ROWS) * STRIDE);
    fill(chunk);
    yield new Uint8Array(rows.buffer, 0, chunk.byteLength);
  }
}
