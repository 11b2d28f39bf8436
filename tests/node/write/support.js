import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { convertSplats, writeSplats } from 'splatpack';
import { angleBetween, assertClose, randomGaussians, splatAt } from '../../support/gaussians.js';
import { seededRandom } from '../../support/random.js';

/** A folder that is removed after the file's tests. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'splatpack-'));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const SIDE = 16;

/** Splats that every type can hold, in shuffled cells of a lattice, so that a position tells which splat it is. */
export function latticeScene(count, shDegree, axes = 'RDF') {
  const random = seededRandom(count);
  const between = (low, high) => low + (high - low) * random();
  const scene = { ...randomGaussians(count, shDegree), axes };
  for (let i = 0; i < count; i++) {
    const cell = (i * 1237) % SIDE ** 3;
    const corner = [cell % SIDE, Math.floor(cell / SIDE) % SIDE, Math.floor(cell / SIDE ** 2)];
    scene.positions.set(
      corner.map((at) => at - SIDE / 2 + between(0.25, 0.75)),
      3 * i,
    );
  }
  scene.scales = scene.scales.map(() => Math.exp(between(-6, -1)));
  scene.colors = scene.colors.map(() => random());
  scene.sh = scene.sh?.map(() => between(-0.9, 0.9)) ?? null;
  return scene;
}

/** In degrees. Half a turn about one of its own axes leaves a Gaussian as it was, and a flip of axes may add one. */
function tiltBetween([x, y, z, w], other) {
  const equivalents = [
    [x, y, z, w],
    [w, z, -y, -x],
    [-z, w, x, -y],
    [y, -x, w, -z],
  ];
  return Math.min(...equivalents.map((rotation) => angleBetween(rotation, other)));
}

/** Every splat of a lattice scene is in `actual`, in any order, within the given errors. */
export function assertSameLattice(actual, expected, { position, rotation, scale, color, opacity, sh }) {
  assert.equal(actual.count, expected.count);
  const cellOf = (splat) => splat.position.map(Math.floor).join();
  const splats = (scene) => Array.from({ length: scene.count }, (_, i) => splatAt(scene, i));
  const byCell = new Map(splats(actual).map((splat) => [cellOf(splat), splat]));
  for (const wanted of splats(expected)) {
    const found = byCell.get(cellOf(wanted));
    assert.ok(found, `no splat at ${wanted.position}`);
    assertClose(found.position, wanted.position, { absolute: position }, 'position');
    assertClose([tiltBetween(found.rotation, wanted.rotation)], [0], { absolute: rotation }, 'rotation');
    assertClose(found.scale, wanted.scale, { relative: scale }, 'scale');
    assertClose(found.color, wanted.color, { absolute: color }, 'color');
    assertClose([found.opacity], [wanted.opacity], { absolute: opacity }, 'opacity');
    assertClose(found.sh, wanted.sh.slice(0, found.sh.length), { absolute: sh }, 'sh');
  }
}

export async function convert(sources, options) {
  return new Uint8Array(await new Response(convertSplats(sources, options)).arrayBuffer());
}

export async function writeWithWarnings(gaussians, options) {
  const warnings = [];
  const bytes = await writeSplats(gaussians, { ...options, onWarning: (warning) => warnings.push(warning) });
  return { bytes, warnings };
}
