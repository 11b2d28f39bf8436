import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { voxelizeSplats } from 'splatpack';
import { sceneOf } from '../../support/places.js';
import { splatpack } from '../cli/support.js';
import { scratchFolder } from '../write/support.js';
import { furnishedRoom, hut, street, unmarked } from './scenes.js';

const folder = scratchFolder();
const SOLID_LEAF = 0xff000000;
const countBits = (bits) => bits.toString(2).replaceAll('0', '').length;

/** A reader that follows PlayCanvas's specification. It checks the tree, and says which upright points are solid. */
function openVoxels({ json, bin }) {
  const header = JSON.parse(new TextDecoder().decode(json));
  const { gridBounds, voxelResolution: size, treeDepth, nodeCount, leafDataCount } = header;
  const words = new Uint32Array(new Uint8Array(bin).buffer);
  assert.deepEqual([header.version, header.leafSize, words.length], ['1.1', 4, nodeCount + leafDataCount]);
  for (const [axis, min] of gridBounds.min.entries()) {
    const blocks = (gridBounds.max[axis] - min) / size / 4;
    assert.ok(Math.abs(blocks - Math.round(blocks)) < 1e-6 && blocks < 2 ** treeDepth + 0.5);
  }
  let [nextChild, interior, mixed] = [1, 0, 0];
  for (const word of words.subarray(0, nodeCount).filter((each) => each !== SOLID_LEAF)) {
    const children = countBits(word >>> 24);
    assert.equal(word & 0xffffff, children > 0 ? nextChild : mixed, 'the nodes are not breadth first');
    nextChild += children;
    if (children > 0) interior++;
    else
      assert.ok(
        ![0, 64].includes(countBits(words[nodeCount + 2 * mixed]) + countBits(words[nodeCount + 2 * mixed++ + 1])),
      );
  }
  assert.deepEqual([interior, mixed, 2 * mixed], [header.numInteriorNodes, header.numMixedLeaves, leafDataCount]);

  const isSolid = (x, y, z) => {
    // The engine's frame is a PLY's after half a turn about Z, and ours is that after half a turn about X.
    const point = [-x, y, -z];
    if (point.some((value, i) => value < gridBounds.min[i] || value >= gridBounds.max[i])) return 'outside';
    const voxel = point.map((value, i) => Math.floor((value - gridBounds.min[i]) / size));
    let word = words[0];
    for (let shift = treeDepth + 1; word !== SOLID_LEAF && word >>> 24; shift--) {
      const octant = voxel.reduce((sum, value, i) => sum | (((value >> shift) & 1) << i), 0);
      if (!((word >>> 24) & (1 << octant))) return false;
      word = words[(word & 0xffffff) + countBits((word >>> 24) & ((1 << octant) - 1))];
    }
    const bit = voxel.reduce((sum, value, i) => sum | ((value & 3) << (2 * i)), 0);
    return word === SOLID_LEAF || Boolean((words[nodeCount + 2 * word + (bit >> 5)] >>> (bit & 31)) & 1);
  };
  const groundAt = (x, z) => {
    let y = 1.5;
    while (!isSolid(x, y, z)) y -= 0.005;
    return y;
  };
  return { header, isSolid, groundAt };
}

test('in a room, all is solid but the space that a visitor can reach, and a hole in the floor is filled', async () => {
  const holed = furnishedRoom().filter(({ position: [x, y, z] }) => y > 0.01 || Math.hypot(x - 1.5, z - 2) > 0.5);
  const { isSolid, groundAt } = openVoxels(await voxelizeSplats(sceneOf(holed)));
  for (const free of ['2,1,3', '-2.8,2.5,0', '1.6,0.4,-3.3', '-1.6,1.5,-3.3'])
    assert.equal(isSolid(...free.split(',').map(Number)), false, free);
  // In the sofa, in the pillar, beyond a wall, over the ceiling and under the floor.
  for (const solid of ['-1.6,0.4,-3.3', '0,1,0', '3.1,1,0', '1,2.8,1', '1,-0.1,1'])
    assert.ok(isSolid(...solid.split(',').map(Number)), solid);
  for (let x = -2.5; x < 2.5; x += 0.1) assert.ok(Math.abs(groundAt(x, 2)) < 0.05, `${groundAt(x, 2)} at ${x}`);
  assert.ok(Math.abs(groundAt(-1.6, -3.3) - 0.8) < 0.05);
});

test('of an object, only its surfaces are solid', async () => {
  const { header, isSolid } = openVoxels(await voxelizeSplats(sceneOf(hut()), { voxelSize: 0.1 }));
  const solidAlong = (from, to, at) =>
    [0, 0.25, 0.5, 0.75, 1].some((t) => isSolid(...at(from + t * (to - from))) === true);
  assert.equal(header.voxelResolution, 0.1);
  assert.ok(solidAlong(0.5, 0.7, (x) => [x, 0.6, 0]) && solidAlong(-0.1, 0.1, (y) => [1.5, y, 1.5]));
  assert.deepEqual([isSolid(0, 0.6, 0), isSolid(1.5, 1, 1.5)], [false, false]);
});

test('a street that is a kilometre long stays small, and can be walked from end to end', async () => {
  const files = await voxelizeSplats(sceneOf(street(1000, 1)));
  const { groundAt } = openVoxels(files);
  assert.ok(files.bin.length < 3e6, String(files.bin.length));
  for (const z of [20, 500, 980]) assert.ok(Math.abs(groundAt(0, z)) < 0.4, `${groundAt(0, z)} at ${z}`);
});

test('a scene with no splats has no nodes', async () => {
  const files = await voxelizeSplats(sceneOf([]));
  assert.deepEqual([openVoxels(files).header.nodeCount, files.bin.length], [0, 0]);
});

test('convert writes both files after its edits, and info gives the bounds in both conventions', async () => {
  writeFileSync(join(folder, 'room.ply'), await unmarked(furnishedRoom(), 'ply', 'RFU'));
  const [plain, straight, misused, info] = await Promise.all(
    [
      ['convert', 'room.ply', 'plain.voxel.json', '--voxel-size', '0.2'],
      ['convert', 'room.ply', 'room.voxel.json', '--height', '2.7'],
      ['convert', 'room.ply', 'room.sog', '--voxel-size', '0.2'],
      ['info', 'room.ply', '--no-loss'],
    ].map((line) => splatpack(folder, ...line)),
  );
  assert.match(plain.stderr, /was left as it is. If it looks wrong, try --source-axes RFU/);
  assert.equal(straight.code, 0, straight.stderr);
  const [json, bin] = ['json', 'bin'].map((ending) => readFileSync(join(folder, `room.voxel.${ending}`)));
  assert.ok(Math.abs(openVoxels({ json, bin }).groundAt(2, 2)) < 0.05);
  assert.deepEqual([misused.code, /--voxel-size does not apply/.test(misused.stderr)], [2, true]);
  assert.match(info.stdout, /^Axes +RDF by its type, but it stands upright as RFU$/m);
  assert.match(info.stdout, /^Bounds +\(-3, -4, 0\) to \(3, 4, 2.7\) in the file's coordinates$/m);
  assert.match(info.stdout, /^Upright bounds +\(-3, 0, -4\) to \(3, 2.7, 4\) with Y up/m);
});
