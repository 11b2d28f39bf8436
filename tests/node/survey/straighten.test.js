import assert from 'node:assert/strict';
import { test } from 'node:test';
import { convertSplats, editGaussians, readGaussians, writeStreamedSog } from 'splatpack';
import { sceneOf, sky } from '../../support/places.js';
import { furnishedRoom, hut, unmarked } from './scenes.js';

const heightsOf = ({ positions }) => positions.filter((_, i) => i % 3 === 1);
const converted = async (source, options) =>
  readGaussians(await new Response(convertSplats(source, { type: 'ply', ...options })).bytes(), { axes: 'RUB' });

/** Heights come back, and so do distances from the middle, whichever way the scene faces. */
function assertStands(actual, expected, scale = 1, tolerance = 0.02) {
  const measures = ({ positions }, i) => [positions[3 * i + 1], Math.hypot(positions[3 * i], positions[3 * i + 2])];
  assert.equal(actual.count, expected.count);
  for (let i = 0; i < expected.count; i += 37) {
    for (const [k, value] of measures(actual, i).entries()) {
      const wanted = scale * measures(expected, i)[k];
      assert.ok(Math.abs(value - wanted) < tolerance * scale, `splat ${i} has ${value} for ${wanted}`);
    }
  }
}

// About 20° from upright, and far from the origin.
const TILT = { rotate: [0.15, 0, 0.09, 1], translate: [30, -7, 12] };

test('a tilted scan is levelled, put on y = 0 and centred', async () => {
  for (const splats of [hut(), furnishedRoom()]) {
    const scene = sceneOf(splats);
    assertStands(await editGaussians(await editGaussians(scene, TILT), { straighten: true }), scene);
  }
});

test('a height scales the subject, whatever sky is round it', async () => {
  const splats = hut();
  const scene = await editGaussians(sceneOf([...splats, ...sky(1000, 60)]), { straighten: { height: 9 } });
  const top = Math.max(...heightsOf(scene).subarray(0, splats.length));
  assert.ok(Math.abs(top - 9) < 0.15, String(top));
});

test('an unmarked file is stood upright, also from a stream', async () => {
  const file = await unmarked(hut(), 'ply', 'RFU');
  for (const source of [file, new Blob([file]).stream()]) {
    const codes = [];
    assertStands(
      await converted(source, { straighten: true, onWarning: ({ code }) => codes.push(code) }),
      sceneOf(hut()),
    );
    assert.deepEqual(codes, ['axes-inferred']);
  }
});

test('the levels and the environment of a streamed SOG all get the same move', async () => {
  const scene = sceneOf(hut());
  const marker = sceneOf([{ position: [0, 50, 0], scale: [1, 1, 1] }]);
  const [fine, environment] = await Promise.all([scene, marker].map((each) => editGaussians(each, TILT)));
  const coarse = await editGaussians(fine, { keep: Array.from({ length: 500 }, (_, i) => i) });
  const files = new Map();
  for await (const { path, bytes } of writeStreamedSog([fine, coarse], { environment, straighten: true }))
    files.set(path, bytes);
  const options = { lod: 1, axes: 'RUB', resolve: (uri) => files.get(uri) };
  const heights = heightsOf(await readGaussians(files.get('lod-meta.json'), options));
  assert.ok(heights.subarray(0, 500).every((y) => Math.abs(y) < 0.02));
  assert.ok(Math.abs(heights[500] - 50) < 0.05);
});

test('a scene with nothing to stand on is only centred, and a wrong height is refused', async () => {
  const one = sceneOf([{ position: [5, 6, 7], scale: [1, 1, 1] }]);
  const { positions, scales } = await editGaussians(one, { straighten: { height: 2 } });
  assert.deepEqual([...positions, ...scales].map(Math.abs), [0, 0, 0, 1, 1, 1]);
  assert.equal((await editGaussians(sceneOf([]), { straighten: true })).count, 0);
  await assert.rejects(editGaussians(one, { straighten: { height: 0 } }), /straighten.height must be a positive/);
});
