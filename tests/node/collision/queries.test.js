// Reading collision voxels, and rays, ground and capsules on them.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadVoxels } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import { inMemory, writeVoxels } from '../../support/voxels.js';

const BOUNDS = { min: [-1, -2, 3], max: [4, 1, 5] };
const SIZE = 0.25;
/** A solid slab, and scattered voxels. */
const speckled = (x, y, z) => y < -1 || Math.sin(37 * x + 91 * y * z) > 0.93;
const FILE = writeVoxels(speckled, BOUNDS, SIZE);

const load = (file, options) => loadVoxels(...inMemory(file, options));
const near = (actual, expected, tolerance) =>
  assert.ok(
    [actual].flat().every((value, i) => Math.abs(value - [expected].flat()[i]) <= tolerance),
    `${actual} is not ${expected}`,
  );

const centres = Array.from({ length: 20 * 12 * 8 }, (_, i) =>
  [i % 20, Math.floor(i / 20) % 12, Math.floor(i / 240)].map((voxel, axis) => BOUNDS.min[axis] + SIZE * (voxel + 0.5)),
);
const solids = centres.filter((centre) => speckled(...centre));
const randomPoint = (random, margin) =>
  BOUNDS.min.map((low, i) => low - margin + (BOUNDS.max[i] - low + 2 * margin) * random());

test("the specification's numbering gives the voxel, and it lies where the PLY's point is drawn", async () => {
  // Octant 1 is the upper half in X, and bit 57 is the voxel (1, 2, 3) of its block: (5, 2, 3) in all.
  const gridBounds = { min: [0, 0, 0], max: [8, 8, 8] };
  const header = { ...FILE.header, gridBounds, voxelResolution: 1, treeDepth: 1, nodeCount: 2, leafDataCount: 2 };
  const voxels = await load({ header, binary: Uint32Array.of(0x02000001, 0, 0, 1 << (57 - 32)) }, { outside: 'empty' });
  // That is at (-5.5, -2.5, 3.5) in the PLY, which has Y down and Z forward.
  assert.deepEqual(voxels.raycast([-5.5, 9, -3.5], [0, -1, 0]).point, [-5.5, 3, -3.5]);
});

test('each voxel reads as it was written, in either version', async () => {
  const [voxels, old] = await Promise.all([load(FILE), load(writeVoxels(speckled, BOUNDS, SIZE, '1.0'))]);
  for (const each of [voxels, old]) {
    assert.deepEqual([each.bounds, each.voxelSize], [BOUNDS, SIZE]);
    assert.deepEqual(
      centres.filter((centre) => each.isSolid(centre)),
      solids,
    );
  }
  assert.equal(voxels.isSolid([9, 0, 4]), true);
  voxels.outside = 'empty';
  assert.equal(voxels.isSolid([9, 0, 4]), false);
});

test('a ray stops where the nearest solid voxel does, when each is tested by itself', async () => {
  const voxels = await load(FILE, { outside: 'empty' });
  const random = seededRandom(1);
  let hits = 0;
  for (let i = 0; i < 300; i++) {
    const [origin, aim] = [randomPoint(random, 2), randomPoint(random, 0)];
    // Some rays run along a plane or an axis.
    for (let axis = 0; axis < i % 3; axis++) origin[axis] = aim[axis];
    const way = aim.map((value, axis) => value - origin[axis]);
    const entries = solids.map((centre) => {
      const ends = centre.map((value, axis) =>
        [-1, 1].map((side) => (value + (side * SIZE) / 2 - origin[axis]) / way[axis]),
      );
      const entry = Math.max(0, ...ends.map((both) => Math.min(...both)));
      return entry < Math.min(...ends.map((both) => Math.max(...both))) ? entry * Math.hypot(...way) : Infinity;
    });
    const [hit, expected] = [voxels.raycast(origin, way), Math.min(...entries)];
    assert.equal(hit !== null, expected < Infinity);
    if (!hit) continue;
    hits++;
    near(hit.distance, expected, 1e-9);
    assert.ok(hit.normal.reduce((sum, value, axis) => sum + value * way[axis], 0) < 0);
    if (expected > 0) assert.equal(voxels.raycast(origin, way, 0.99 * expected), null);
  }
  assert.ok(hits > 100 && hits < 300, `${hits} hits`);
});

test('a capsule collides if it is within its radius of a voxel, and its contact frees it', async () => {
  const voxels = await load(FILE, { outside: 'empty' });
  const random = seededRandom(2);
  const counts = { free: 0, freed: 0, colliding: 0 };
  for (let i = 0; i < 150; i++) {
    const start = randomPoint(random, 0.3).with(1, -1 + 2 * random());
    const end = start.map((value, axis) => (i % 2 && axis !== 1 ? value : value + 0.5 * (random() - 0.5)));
    let gap = Infinity;
    for (let t = 0; t <= 1; t += 1 / 32) {
      const outside = (centre, axis) =>
        Math.max(0, Math.abs(start[axis] + t * (end[axis] - start[axis]) - centre[axis]) - SIZE / 2);
      for (const centre of solids)
        gap = Math.min(gap, outside(centre, 0) ** 2 + outside(centre, 1) ** 2 + outside(centre, 2) ** 2);
    }
    const contact = voxels.collideCapsule(start, end, 0.15);
    if (Math.abs(Math.sqrt(gap) - 0.15) > 0.01) assert.equal(contact !== null, Math.sqrt(gap) < 0.15);
    counts[contact ? 'colliding' : 'free']++;
    const moved = (point) => point.map((value, axis) => value + contact.normal[axis] * contact.depth);
    if (contact && !voxels.collideCapsule(moved(start), moved(end), 0.15)) counts.freed++;
  }
  assert.ok(counts.free > 30 && counts.colliding > 30, JSON.stringify(counts));
  assert.equal(counts.freed, counts.colliding);
});

test('a thin ramp gives its height and its slope, and a small hole or a bump does not change the ground', async () => {
  const isHole = (x, z) => Math.hypot(x - 1, z - 1) < 0.08;
  const isBump = (x, y, z) => Math.hypot(x - 2, y - 0.8, z - 1) < 0.08;
  const ramp = (x, y, z) => (y < 0.3 * x && y > 0.3 * x - 0.07 && !isHole(x, z)) || isBump(x, y, z);
  const voxels = await load(writeVoxels(ramp, { min: [0, -0.2, 0], max: [3, 2, 2] }, 0.05));
  const slope = [-0.3, 1, 0].map((value) => value / Math.hypot(0.3, 1));
  for (let x = 0.5; x < 2.5; x += 0.05) {
    near(voxels.groundBelow([x, 1.9, 1]).point, [x, 0.3 * x, 1], 0.025);
    near(voxels.groundBelow([x, 1.9, 0.5]).normal, slope, 0.1);
    near(voxels.raycast([x, 1.9, 1.5], [0, -1, 0]).normal, slope, 0.1);
  }
  assert.equal(voxels.groundBelow([1, 5, 1]), null);
});

test('a sphere slides along a thin wall and cannot leave the grid, however far it is sent', async () => {
  const voxels = await load(writeVoxels((x) => x > 1 && x < 1.05, { min: [0, 0, 0], max: [2, 2, 2] }, 0.05));
  near(voxels.slideSphere([0.5, 1, 0.5], [9, 1, 1.5], 0.1), [0.9, 1, 1.5], 0.001);
  near(voxels.slideSphere([0.999, 1, 1], [1.5, 1, 1], 0.2), [0.8, 1, 1], 0.001);
  near(voxels.slideSphere([0.5, 1, 1], [-20, 30, 1], 0.1), [0.1, 1.9, 1], 0.001);
});

test('the .voxel.bin is found beside a file, and beside a URL with its query', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'voxels-'));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, '50% #1.voxel.json'), JSON.stringify(FILE.header));
  writeFileSync(join(folder, '50% #1.voxel.bin'), FILE.binary);
  assert.deepEqual((await loadVoxels(join(folder, '50% #1.voxel.json'))).bounds, BOUNDS);

  const asked = [];
  const fetch = async (url) => new Response(asked.push(url) === 1 ? JSON.stringify(FILE.header) : FILE.binary);
  await loadVoxels('https://example.com/a%20b.voxel.json?key=1/2#top', { fetch });
  assert.equal(asked[1], 'https://example.com/a%20b.voxel.bin?key=1/2');
});

test('a grid without solid voxels has an empty binary file', async () => {
  const voxels = await load(writeVoxels(() => false, BOUNDS, SIZE));
  const { point, normal, distance } = voxels.raycast([0, 0, 4], [1, 0, 0]);
  near([...point, ...normal, distance], [4, 0, 4, -1, 0, 0, 4], 0);
});

test('a bad file is refused, with the place of its fault', async () => {
  const header = (change) => ({ ...FILE, header: { ...FILE.header, ...change } });
  const tree = (treeDepth, ...words) => ({
    header: {
      ...FILE.header,
      gridBounds: { min: [0, 0, 0], max: [1, 1, 1] },
      treeDepth,
      nodeCount: words.length,
      leafDataCount: 0,
    },
    binary: Uint32Array.from(words),
  });
  const cases = [
    [header({ version: '2.0' }), 'unsupported-version', '/version'],
    [header({ version: 1.1 }), 'invalid-property', '/version'],
    [header({ gridBounds: undefined }), 'missing-property', '/gridBounds/min'],
    [header({ gridBounds: { min: BOUNDS.max, max: BOUNDS.min } }), 'invalid-property', '/gridBounds'],
    [header({ leafSize: 8 }), 'invalid-property', '/leafSize'],
    [header({ voxelResolution: 0 }), 'invalid-property', '/voxelResolution'],
    [header({ treeDepth: 2 }), 'invalid-property', '/treeDepth'],
    [header({ treeDepth: 40 }), 'invalid-property', '/treeDepth'],
    [header({ nodeCount: -1 }), 'invalid-property', '/nodeCount'],
    [{ ...FILE, binary: FILE.binary.subarray(0, 8) }, 'truncated', 'byte 8'],
    [{ ...FILE, binary: Buffer.concat([FILE.binary, FILE.binary]) }, 'invalid-data', `byte ${FILE.binary.length}`],
    [{ ...FILE, binary: null }, 'companion-unavailable', ''],
    // Its own child; a child past the end; a missing leaf; a leaf too high; a node too deep; no parent; a shared child.
    [tree(1, 0x01000000), 'invalid-data', 'byte 0'],
    [tree(1, 0x03000001, 0xff000000), 'invalid-data', 'byte 0'],
    [tree(1, 0x01000001, 0), 'invalid-data', 'byte 4'],
    [tree(2, 0x01000001, 0), 'invalid-data', 'byte 4'],
    [tree(1, 0x01000001, 0x01000002, 0xff000000), 'invalid-data', 'byte 4'],
    [tree(1, 0xff000000, 0xff000000), 'invalid-data', 'byte 4'],
    [tree(2, 0x03000001, 0x01000003, 0x01000003, 0xff000000), 'invalid-data', 'byte 8'],
  ];
  for (const [file, code, path] of cases) await assert.rejects(load(file), { name: 'AssetError', code, path });
  await assert.rejects(loadVoxels(Buffer.from('<!doctype html>')), { code: 'invalid-json' });
});

test('a wrong argument is a TypeError that names it', async () => {
  await assert.rejects(load(FILE, { outside: 'air' }), /outside must be one of/);
  const voxels = await load(FILE);
  assert.throws(() => voxels.raycast([0, 0], [0, 1, 0]), /origin must be 3 finite numbers/);
  assert.throws(() => voxels.raycast([0, 0, 4], [0, 0, 0]), /direction must not be zero/);
  assert.throws(() => voxels.walk([0, 0, 4], [1, 0, 0], 0), /eyeHeight must be a positive number/);
  voxels.dispose();
  assert.throws(() => voxels.isSolid([0, 0, 4]), /disposed/);
});
