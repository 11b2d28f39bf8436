// Comparing what another program has read of a scene with the scene.
import assert from 'node:assert/strict';
import { readGaussians, writeSplats } from 'splatpack';
import { assertClose, covariance, splatAt } from '../../support/gaussians.js';
import { toy } from '../../support/toy.js';

/** The splats of 32-byte records, as a .splat has them. */
export function splatsOfRecords(buffer) {
  const [floats, bytes] = [new Float32Array(buffer), new Uint8Array(buffer)];
  return Array.from({ length: bytes.length / 32 }, (_, i) => {
    const [r, g, b, opacity] = Array.from(bytes.subarray(32 * i + 24, 32 * i + 28), (byte) => byte / 255);
    const [w, ...xyz] = Array.from(bytes.subarray(32 * i + 28, 32 * i + 32), (byte) => byte - 127.5);
    const rotation = [...xyz, w].map((part) => part / Math.hypot(w, ...xyz));
    const shape = covariance({ rotation, scale: [...floats.subarray(8 * i + 3, 8 * i + 6)] });
    return { position: [...floats.subarray(8 * i, 8 * i + 3)], covariance: shape, color: [r, g, b], opacity };
  });
}

/** The limits are those of the coarsest type, and then of an engine's own bytes. */
function assertSameSplat(found, wanted, what) {
  assertClose(found.position, wanted.position, { absolute: 0.01 }, `${what}: position`);
  assertClose(
    found.covariance,
    covariance(wanted),
    { absolute: 0.08 * Math.max(...wanted.scale) ** 2 },
    `${what}: covariance`,
  );
  assertClose(
    [...found.color, found.opacity],
    [...wanted.color, wanted.opacity],
    { absolute: 0.01 },
    `${what}: colour`,
  );
}

/** For a lattice scene, whose splats may have been read in any order. */
export function assertReadRight(splats, scene, what) {
  assert.equal(splats.length, scene.count, what);
  const cellOf = ({ position }) => position.map(Math.floor).join();
  const byCell = new Map(splats.map((splat) => [cellOf(splat), splat]));
  for (let i = 0; i < scene.count; i++) {
    const wanted = splatAt(scene, i);
    const found = byCell.get(cellOf(wanted));
    assert.ok(found, `${what}: no splat at ${wanted.position}`);
    assertSameSplat(found, wanted, what);
  }
}

/** For splats that were read in the file's order. */
export function assertReadInOrder(splats, scene, what) {
  assert.equal(splats.length, scene.count, what);
  for (const [i, found] of splats.entries()) assertSameSplat(found, splatAt(scene, i), what);
}

/** Returns a file whose size limit is well under its full size, and what we read from it. */
export async function compressedFile(options) {
  const bytes = await writeSplats(toy(1000, 1), { maxBytes: options.type === 'sog' ? 15_000 : 5000, ...options });
  const scene = await readGaussians(bytes);
  assert.ok(scene.count > 100, `${scene.count} splats`);
  return { bytes, scene };
}
