import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after } from 'node:test';
import { convertSplats, writeSplats } from 'splatpack';
import { removeTemporaryFolder } from '../../../scripts/lib/shell.js';
import { angleBetween, assertClose, randomGaussians, splatAt } from '../../support/gaussians.js';
import { seededRandom } from '../../support/random.js';

/** A folder that is removed after the file's tests. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'splatpack-'));
  after(() => removeTemporaryFolder(folder));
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

/** What `work(onWarning)` gives, and its warnings. */
export async function withWarnings(work) {
  const warnings = [];
  return { result: await work((warning) => warnings.push(warning)), warnings };
}

export const codesOf = (warnings) => warnings.map(({ code }) => code);

/** Round, grey splats with centre `place(i)` and size `size(i)`. */
export function placedScene(count, place, size = () => 0.01) {
  const filled = (width, value) => new Float32Array(width * count).fill(value);
  const scene = { count, axes: 'RDF', positions: filled(3, 0), rotations: filled(4, 0.5), scales: filled(3, 0) };
  for (let i = 0; i < count; i++) {
    scene.positions.set(place(i), 3 * i);
    scene.scales.fill(size(i), 3 * i, 3 * i + 3);
  }
  return { ...scene, colors: filled(3, 0.5), opacities: filled(1, 0.8) };
}

const [NUMBER_BASE, COLOR_STEP] = [32, 1 / 31];

/** Writes each splat's number, under 32,768, in its colour, coarsely enough for every type to keep it. */
export function numbered(scene) {
  const digit = (i) => Math.floor(Math.floor(i / 3) / NUMBER_BASE ** (i % 3)) % NUMBER_BASE;
  return { ...scene, colors: scene.colors.map((_, i) => digit(i) * COLOR_STEP) };
}

/** How far each splat of a numbered scene lies from its place in `read`, whatever order that has. */
export function distancesMoved(scene, read) {
  const distances = new Array(scene.count).fill(Number.NaN);
  for (let at = 0; at < read.count; at++) {
    const digits = [0, 1, 2].map((c) => Math.round(read.colors[3 * at + c] / COLOR_STEP) * NUMBER_BASE ** c);
    const i = digits[0] + digits[1] + digits[2];
    distances[i] = Math.hypot(...[0, 1, 2].map((c) => read.positions[3 * at + c] - scene.positions[3 * i + c]));
  }
  assert.ok(read.count === scene.count && !distances.some(Number.isNaN), 'a splat is missing');
  return distances;
}

/** A random direction. */
export function onSphere(random) {
  const [height, angle] = [2 * random() - 1, 2 * Math.PI * random()];
  const radius = Math.sqrt(1 - height ** 2);
  return [radius * Math.cos(angle), height, radius * Math.sin(angle)];
}

/** Saves what `writeStreamedSog` yields, and gives the path of the last file. */
export async function saveFiles(folder, files) {
  let last;
  for await (const { path, bytes } of files) {
    last = join(folder, path);
    mkdirSync(dirname(last), { recursive: true });
    writeFileSync(last, bytes);
  }
  return last;
}
