import assert from 'node:assert/strict';
import { test } from 'node:test';
import { editGaussians, mergeGaussians, readGaussians, writeSplats } from 'splatpack';
import {
  assertClose,
  assertSameGaussians,
  colorToward,
  covariance,
  randomGaussians,
  splatAt,
} from '../../support/gaussians.js';
import { convert, latticeScene } from './support.js';

const splatsOf = (scene) => Array.from({ length: scene.count }, (_, i) => splatAt(scene, i));
const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);

/** Rodrigues' formula. */
function rotateVector(vector, axis, angle) {
  const along = axis.reduce((sum, part, i) => sum + part * vector[i], 0) * (1 - Math.cos(angle));
  return vector.map((part, i) => part * Math.cos(angle) + cross(axis, vector)[i] * Math.sin(angle) + axis[i] * along);
}

test('a similarity moves centres, shapes and view-dependent colour together', async () => {
  const scene = randomGaussians(2311, 4);
  const [axis, angle, scale, translate] = [[2 / 7, -3 / 7, 6 / 7], 1.1, 2.5, [1, -2, 3]];
  const rotate = [...axis.map((part) => 3 * part * Math.sin(angle / 2)), 3 * Math.cos(angle / 2)];
  const moved = await editGaussians(scene, { rotate, scale, translate });
  const view = [0.6, 0.48, -0.64];
  const spread = (splat, d) =>
    covariance(splat).reduce((sum, value, i) => sum + value * d[i % 3] * d[Math.floor(i / 3)], 0);
  for (const [i, before] of splatsOf(scene).entries()) {
    const after = splatAt(moved, i);
    const position = rotateVector(before.position, axis, angle).map((part, c) => scale * part + translate[c]);
    assertClose(after.position, position, { absolute: 1e-5 + 1e-6 * Math.hypot(...position) });
    assertClose([spread(after, rotateVector(view, axis, angle))], [scale ** 2 * spread(before, view)], {
      absolute: 1e-5 * Math.hypot(...after.scale) ** 2,
    });
    assertClose(colorToward(after, 4, rotateVector(view, axis, angle)), colorToward(before, 4, view), {
      absolute: 1e-4,
    });
  }
});

test('crop, dropInvisible and maxShDegree keep the bits of what they keep, and leave the input alone', async () => {
  const scene = latticeScene(4000, 3);
  scene.opacities.set([0, 0.003, 0.004]);
  scene.sh[45 * 3 + 44] = Number.NaN;
  scene.positions.fill(0, 0, 12);
  const copy = structuredClone(scene);
  const crop = { min: [0, -Infinity, -3], max: [5, Infinity, 0] };
  const edited = await editGaussians(scene, { crop, dropInvisible: true, maxShDegree: 1 });
  const expected = splatsOf(scene)
    .filter(
      ({ position: [x, , z], opacity, sh }) =>
        x >= 0 && x <= 5 && z >= -3 && z <= 0 && opacity >= 1 / 255 && !sh.some(Number.isNaN),
    )
    .map((splat) => ({ ...splat, sh: splat.sh.slice(0, 9) }));
  assert.ok(expected.length > 100);
  assert.deepEqual(splatsOf(edited), expected);
  assert.deepEqual(scene, copy);
});

test('a flip of axes is exact', async () => {
  const scene = latticeScene(700, 3);
  const flipped = await editGaussians(scene, { axes: 'RUB' });
  assert.deepEqual([flipped.axes, flipped.positions[1]], ['RUB', -scene.positions[1]]);
  assert.deepEqual(splatsOf(await editGaussians(flipped, { axes: 'RDF' })), splatsOf(scene));
});

test('merging takes the first axes and the highest degree, and a crop is stated in those axes', async () => {
  const a = { ...latticeScene(300, 0), metadata: { comments: ['a', 'both'] } };
  const b = { ...latticeScene(2100, 2), metadata: { comments: ['both', 'b'] } };
  const crop = { min: [-9, 0, -9], max: [9, 9, 2] };
  const merged = await mergeGaussians([a, await editGaussians(b, { axes: 'RUB' })], { crop });
  const padded = splatsOf(a).map((splat) => ({ ...splat, sh: Array(24).fill(0) }));
  assert.deepEqual(
    splatsOf(merged),
    [...padded, ...splatsOf(b)].filter(({ position: [, y, z] }) => y >= 0 && z <= 2),
  );
  assert.deepEqual([merged.axes, merged.metadata.comments], ['RDF', ['a', 'both', 'b']]);
});

test('convertSplats merges and edits files as the functions do arrays', async () => {
  const scenes = [latticeScene(2100, 1), latticeScene(50, 2)];
  const edits = { dropInvisible: 0.5, scale: 2, rotate: [1, 0, 0, 1], translate: [0, 1, 0] };
  const files = await Promise.all(scenes.map((scene) => writeSplats(scene, { type: 'ply' })));
  assertSameGaussians(
    await readGaussians(await convert(files, { type: 'ply', ...edits })),
    await mergeGaussians(scenes, edits),
  );
});

test('wrong edits are TypeErrors', async () => {
  const wrong = [
    { scale: 0 },
    { scale: -1 },
    { rotate: [0, 0, 0, 0] },
    { rotate: [0, 90, 0] },
    { translate: [1, Number.NaN, 0] },
    { crop: { min: [1, 0, 0], max: [0, 1, 1] } },
    { crop: null },
    { dropInvisible: 'yes' },
  ];
  for (const edits of wrong) await assert.rejects(editGaussians(latticeScene(4, 0), edits), TypeError);
  await assert.rejects(mergeGaussians([]), TypeError);
});

test('a zero rotation is turned as the identity is', async () => {
  const scene = randomGaussians(1);
  scene.rotations.fill(0);
  const { rotations } = await editGaussians(scene, { rotate: [0, 0.6, 0, 0.8] });
  assertClose(rotations, [0, 0.6, 0, 0.8], { absolute: 1e-6 }, 'rotation');
});

test('dropInvisible: 0 drops an invalid splat from a file as it does from arrays', async () => {
  const scene = latticeScene(4, 0);
  scene.positions[0] = Number.NaN;
  const file = await writeSplats(latticeScene(4, 0), { type: 'ply' });
  Buffer.from(file.buffer).writeFloatLE(Number.NaN, Buffer.from(file).indexOf('end_header\n') + 11);
  for (const source of [scene, file]) {
    assert.equal((await readGaussians(await convert(source, { type: 'ply', dropInvisible: 0 }))).count, 3);
  }
});

test('a merge is marked as 2DGS only if every scene is', async () => {
  const mark = 'SplatRenderMode: 2dgs';
  const [solid, flat] = [[], [mark]].map((comments) => ({ ...randomGaussians(3), metadata: { comments } }));
  const comments = async (...scenes) => (await mergeGaussians(scenes)).metadata.comments;
  assert.deepEqual(
    [await comments(flat, solid), await comments(solid, flat), await comments(flat, flat)],
    [[], [], [mark]],
  );
});
