import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareSplats, editGaussians, inspect, renderSplats, surveySplats, writeSplats } from 'splatpack';
import { ball, building, sceneOf, sky } from '../../support/places.js';
import { seededRandom } from '../../support/random.js';
import { block, emptyRoom, furnishedRoom, hut, panel, street, unmarked } from './scenes.js';

const codesOf = ({ problems }) => problems.map(({ code }) => code);
const SMALL = { width: 48, height: 48 };

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

test('an unmarked scene gets the axes that it really has, and a right one keeps its own', async () => {
  const cases = [
    ['ply', 'RDF', []],
    ['ply', 'RFU', ['axes-inferred']],
    ['spz', 'RUB', []],
    ['spz', 'RDF', ['axes-inferred']],
  ];
  for (const scene of [hut(), furnishedRoom()]) {
    for (const [type, axes, codes] of cases) {
      const found = await surveySplats(await unmarked(scene, type, axes));
      assert.deepEqual([found.axes, codesOf(found)], [axes, codes], type);
    }
  }
});

test('a dark block with a lit top, and a statue with a lit and detailed front, are stood upright', async () => {
  const shaded = (splats, shade) => splats.map((splat) => ({ ...splat, color: Array(3).fill(shade(splat.position)) }));
  const plinth = shaded(
    [...panel([-2, 0, -2], [4, 0, 4], 0.1), ...block([-2, 0, -2], [4, 1.6, 4], 0.1)],
    ([, y]) => 0.02 + 0.05 * y,
  );
  assert.equal((await surveySplats(await unmarked(plinth, 'spz', 'RDF'))).axes, 'RDF');
  const statue = shaded(
    [
      ...block([-0.5, 0, -0.5], [1, 1.5, 1], 0.08),
      ...ball(3000, { centre: [0, 1.9, 0], radius: 0.4 }),
      ...panel([-0.5, 0, -0.52], [1, 1.5, 0], 0.03),
    ],
    ([, y, z]) => 0.4 + 0.15 * y - 0.3 * z,
  );
  for (const [type, axes] of [
    ['ply', 'RDF'],
    ['ply', 'RFU'],
    ['spz', 'RDF'],
  ]) {
    assert.equal((await surveySplats(await unmarked(statue, type, axes))).axes, axes, type);
  }
});

test('an object starts from the side that shows most detail, and from +Z if its sides are alike', async () => {
  const startOf = async (colorAt) => (await surveySplats(sceneOf(ball(6000, { colorAt })))).start.position;
  const pattern = ([x, y, z]) => Array(3).fill(0.5 + 0.4 * Math.sin(200 * (x + y + z)));
  const [x, , z] = await startOf((position) => (position[0] < -0.8 ? pattern(position) : [0.5, 0.5, 0.5]));
  assert.ok(x < -2 && Math.abs(z) < 0.1, `${x}, ${z}`);
  assert.ok((await startOf(pattern))[2] > 2);
});

test('a street that was captured from the air starts from above, unless the user asks for its inside', async () => {
  // The road and the roofs have coarse splats under them, where no camera saw.
  const under = street(60, 1.5).filter(({ scale }) => scale[1] < scale[0] && scale[1] < scale[2]);
  const fromAir = [
    ...street(60, 0.7),
    ...under.map(({ position: [x, y, z], ...splat }) => ({ ...splat, position: [x, y - 0.6, z] })),
  ];
  const { kind, start } = await surveySplats(sceneOf(fromAir));
  assert.equal(kind, 'object');
  assert.ok(start.position[1] > 20, String(start.position));
  assertNear((await surveySplats(sceneOf(fromAir), { inside: true })).start.position[1], 1.6, 0.4);
});

test('axes that files of its type do not come in are only suggested', async () => {
  const found = await surveySplats(await unmarked(hut(), 'ply', 'URF'));
  assert.deepEqual([found.axes, codesOf(found)], ['RDF', ['suspect-axes']]);
  assert.match(found.problems[0].hint, /sourceAxes URF/);
});

test("a mark in the file and the user's own axes win over the evidence", async () => {
  const zUp = await editGaussians(sceneOf(hut()), { axes: 'RFU' });
  const marked = await writeSplats({ ...zUp, axes: 'RUB' }, { type: 'ply', axes: 'RUB' });
  const plain = await unmarked(hut(), 'ply', 'RFU');
  const commented = Buffer.from(
    Buffer.from(plain).toString('latin1').replace('element vertex', 'comment Vertical axis: y\nelement vertex'),
    'latin1',
  );
  const cases = [
    [marked, {}, 'RUB'],
    [commented, {}, 'RDF'],
    [plain, { sourceAxes: 'RDF' }, 'RDF'],
  ];
  for (const [file, options, axes] of cases) {
    const found = await surveySplats(file, options);
    assert.deepEqual([found.axes, found.problems], [axes, []]);
    assert.equal((await inspect(file, { ...options, measureLoss: false })).splats.survey.axes, axes);
  }
});

test('a picture stands an unmarked scene upright, unless it is given a camera', async () => {
  const [upright, zUp] = await Promise.all(['RDF', 'RFU'].map((axes) => unmarked(hut(), 'ply', axes)));
  const meanDifference = async (a, b) => {
    const [one, other] = await Promise.all([a, b]);
    return one.data.reduce((sum, value, i) => sum + Math.abs(value - other.data[i]), 0) / one.data.length;
  };
  assert.ok((await meanDifference(renderSplats(zUp, SMALL), renderSplats(upright, SMALL))) < 1);
  const placed = { ...SMALL, camera: { position: [0, 2, 6] } };
  assert.equal(await meanDifference(renderSplats(zUp, placed), renderSplats(zUp, { ...placed, sourceAxes: 'RDF' })), 0);
});

test('a comparison turns both scenes alike, but leaves a second that has been stood upright', async () => {
  const [upright, zUp] = await Promise.all(['RDF', 'RFU'].map((axes) => unmarked(hut(), 'ply', axes)));
  assert.equal((await compareSplats(zUp, zUp, SMALL)).psnr, Infinity);
  assert.ok((await compareSplats(zUp, upright, SMALL)).psnr > 45);
});

test('a room starts in free space, at eye height, level, and facing its furniture, in any unit of length', async () => {
  for (const scale of [1, 0.001, 100]) {
    const { kind, start, eyeHeight } = await surveySplats(await editGaussians(sceneOf(furnishedRoom()), { scale }));
    const [[x, y, z], target] = [start.position, start.target].map((point) => point.map((value) => value / scale));
    assert.equal(kind, 'place');
    assertNear(eyeHeight / scale, 1.6, 0.1);
    assertNear(y, 1.6, 0.1);
    assertNear(target[1], y, 1e-6);
    assert.ok(Math.abs(x) < 2.7 && Math.abs(z) < 3.7 && Math.max(Math.abs(x), Math.abs(z)) > 0.7, `${x}, ${z}`);
  }
  const { data } = await renderSplats(sceneOf(furnishedRoom()), SMALL);
  assert.ok(data.filter((red, i) => i % 4 === 0 && red > 2 * data[i + 1] + 50).length > 20, 'the sofa is not in view');
});

test('a building of many rooms, an empty room and a street are places', async () => {
  for (const scene of [building(3, 40), emptyRoom()]) {
    const { kind, start } = await surveySplats(sceneOf(scene));
    assert.equal(kind, 'place');
    assertNear(start.position[1], 1.6, 0.15);
  }
  const { kind, start } = await surveySplats(sceneOf(street(60, 0.5)));
  assert.equal(kind, 'place');
  assertNear(start.position[1], 1.6, 0.3);
  assertNear(start.position[0], 0, 4.5);
});

test('a hut on a lawn and a long hollow box are objects, unless the user says otherwise', async () => {
  const box = [...panel([0, 0, 0], [10, 0, 2], 0.1), ...block([0, 0, 0], [10, 1, 2], 0.1)];
  for (const scene of [hut(), box]) assert.equal((await surveySplats(sceneOf(scene))).kind, 'object');
  const inside = await surveySplats(sceneOf(box), { inside: true, fov: 90 });
  assert.deepEqual([inside.kind, inside.start.fov], ['place', 90]);
  assertNear(inside.start.position[1], 0.5, 0.3);
  const outside = await surveySplats(sceneOf(furnishedRoom()), { inside: false });
  assert.ok(outside.start.position[2] > 4);
});

test('an object is framed without its sky or its strays', async () => {
  const strays = [1e3, -1e5, 1e8].map((far) => ({ position: [far, far, 0], scale: [0.01, 0.01, 0.01] }));
  const { kind, bounds, start } = await surveySplats(sceneOf([...hut(), ...sky(2000, 60), ...strays]));
  assert.equal(kind, 'object');
  for (const [i, side] of [-2, 0, -2, 2, 1.8, 2].entries()) assertNear([...bounds.min, ...bounds.max][i], side, 0.1);
  assertNear(Math.hypot(...start.position), 7, 2);
});

test('no splats, one splat, a sheet and a cloud are objects that keep their axes, and have a start', async () => {
  const random = seededRandom(3);
  const cloud = Array.from({ length: 3000 }, () => ({
    position: [random(), random(), random()],
    scale: [0.01, 0.01, 0.01],
    color: [random(), random(), random()],
  }));
  const one = { position: [5, 5, 5], scale: [1, 1, 1] };
  const sheets = [panel([0, 0, 0], [4, 0, 4], 0.1), panel([0, 0, 0], [4, 4, 0], 0.1)];
  for (const scene of [[], [one], Array(600).fill(one), ...sheets, cloud, ball(2000)]) {
    const found = await surveySplats(await unmarked(scene, 'ply', 'RDF'));
    const { position, target } = found.start;
    assert.deepEqual([found.axes, found.kind, found.eyeHeight, codesOf(found)], ['RDF', 'object', null, []]);
    assert.ok([...position, ...target].every(Number.isFinite));
    assert.notDeepEqual(position, target);
  }
});

test('inspect reports what the survey finds', async () => {
  const file = await unmarked(furnishedRoom(), 'ply', 'RFU');
  const { splats } = await inspect(file, { measureLoss: false });
  assert.deepEqual([splats.axes, splats.survey.axes, splats.survey.kind], ['RDF', 'RFU', 'place']);
  assertNear(splats.survey.start.position[1], 1.6, 0.1);
});
