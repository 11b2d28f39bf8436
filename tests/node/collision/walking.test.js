// Walking and finding a way in a generated house. Positions are judged by the house's own function, not by its voxels.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadVoxels } from 'splatpack';
import { routeAlong } from '../../../dist/element/features/route.js';
import { seededRandom } from '../../support/random.js';
import { HOUSE, inMemory, storedBox, writeVoxels } from '../../support/voxels.js';

const EYE = 1.6;
const FILE = writeVoxels(HOUSE.isSolid, HOUSE.bounds, 0.05);
const house = await loadVoxels(...inMemory(FILE));

const rounded = (point) => point.map((value) => +value.toFixed(2) + 0);
const apart = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));
const AROUND = [
  [0, 0],
  [0.1, 0],
  [-0.1, 0],
  [0, 0.1],
  [0, -0.1],
];

/** Within the walls, with the body in free space and something under the feet. */
function assertStanding([x, y, z]) {
  const isFree = [0.5, 0.72, 1, EYE].every((up) => AROUND.every(([dx, dz]) => !HOUSE.isSolid(x + dx, y + up, z + dz)));
  const isHeld = AROUND.some(([dx, dz]) => HOUSE.isSolid(x + dx, y - 0.1, z + dz));
  if (!(x > 0 && x < 8 && z > 0 && z < 6 && isFree && isHeld)) assert.fail(`nobody can stand at ${[x, y, z]}`);
}

test('a walker stops at a wall and at a table, slides along a wall, and passes a door', () => {
  assert.deepEqual(rounded(house.walk([3, 0, 3], [50, 0, 0], EYE)), [3.84, 0, 3]);
  assert.deepEqual(rounded(house.walk([3.3, 0, 3], [-3, 0, 0], EYE)), [2.86, 0, 3]);
  assert.deepEqual(rounded(house.walk([3, 0, 3], [3, 0, 1], EYE)), [3.84, 0, 4]);
  assert.deepEqual(rounded(house.walk([3, 0, 1.4], [3, 9, 0], EYE)), [6, 0, 1.4]);
  const [, , z] = house.walk([1.2, 0, 0.3], [-3, 0, 0], EYE);
  assert.ok(z > 1, `it slid along the slanting wall only to z = ${z}`);
});

test('a walker goes up and down stairs, and does not fall from their side or from the landing', () => {
  assert.deepEqual(rounded(house.walk([2, 0, 5.5], [5, 0, 0], EYE)), [7, HOUSE.upstairs, 5.5]);
  assert.deepEqual(rounded(house.walk([7, HOUSE.upstairs, 5.5], [-5, 0, 0], EYE)), [2, 0, 5.5]);
  const halfway = house.walk([2, 0, 5.5], [1.4, 0, 0], EYE);
  assert.ok(house.walk(halfway, [0, 0, -2], EYE)[2] > 4.95);
  assert.equal(rounded(house.walk([4, HOUSE.upstairs, 4], [0, 0, 2], EYE))[1], HOUSE.upstairs);
});

test('a random walk of ten minutes never leaves the house or sticks', () => {
  const random = seededRandom(1);
  const home = [3, 0, 4];
  const visited = new Set();
  let feet = [2, 0, 5.5];
  for (let second = 0; second < 600; ) {
    // The stairs are too narrow to be found often by chance, so one leg in three goes along them.
    const angle = random() < 1 / 3 ? Math.PI * Math.round(random()) : 2 * Math.PI * random();
    const [speed, rate] = [random() < 0.3 ? 4 : EYE, [4, 30, 120][Math.floor(3 * random())]];
    const seconds = Math.ceil(3 * random());
    for (let frame = 0; frame < seconds * rate; frame++) {
      feet = house.walk(feet, [(speed / rate) * Math.cos(angle), 0, (speed / rate) * Math.sin(angle)], EYE);
      assertStanding(feet);
      visited.add(feet[1] > 2.7 ? 'upstairs' : feet[1] > 0.1 ? 'stairs' : feet[0] < 4 ? 'west' : 'east');
    }
    second += seconds;
    const ways = Array.from({ length: 8 }, (_, i) => [Math.cos((i * Math.PI) / 4), 0, Math.sin((i * Math.PI) / 4)]);
    assert.ok(
      ways.some((way) => apart(house.walk(feet, way, EYE), feet) > 0.5),
      `stuck at ${feet}`,
    );
    if (second % 30 === 0) assert.ok(house.findPath(feet, home, EYE).arrives, `no way home from ${feet}`);
  }
  assert.deepEqual([...visited].sort(), ['east', 'stairs', 'upstairs', 'west']);
});

test('a path goes through the door and up the stairs, and is not much longer than it must be', () => {
  const [from, to] = [
    [7, 0, 4],
    [6, HOUSE.upstairs, 1],
  ];
  const { points, arrives } = house.findPath(from, to, EYE);
  assert.ok(arrives);
  assert.deepEqual([points[0], rounded(points.at(-1))], [from, to]);
  points.forEach(assertStanding);
  const lengthOf = (line) => line.slice(1).reduce((sum, point, i) => sum + apart(point, line[i]), 0);
  assert.ok(points.slice(1).every((point, i) => apart(point, points[i]) < 0.35));
  const taut = lengthOf([from, [4, 0, 1.8], [2.5, 0, 5], [6.25, HOUSE.upstairs, 5], to]);
  assert.ok(lengthOf(points) > taut && lengthOf(points) < 1.2 * taut, `${lengthOf(points)} against ${taut}`);
});

test('a path to a place that is out of reach, or too far round, ends as near to it as can be', () => {
  for (const [to, maxLength, end] of [
    [[8.4, 0, 3], Infinity, [7.8, 0, 3]],
    [[4.5, 0, 4], 2, [3.8, 0, 4]],
  ]) {
    const { points, arrives } = house.findPath([3, 0, 4], to, EYE, maxLength);
    assert.deepEqual([arrives, rounded(points.at(-1))], [false, end]);
  }
});

test('the place to stand is on the storey of the eyes, and beside a wall or a table that is in the way', () => {
  assert.deepEqual(rounded(house.findStandingPlace([6, 2.4, 3], EYE)), [6, 0, 3]);
  assert.deepEqual(rounded(house.findStandingPlace([6, 3, 3], EYE)), [6, HOUSE.upstairs, 3]);
  for (const eye of [
    [3.99, EYE, 3],
    [2.1, 2.35, 2.9],
  ]) {
    const feet = house.findStandingPlace(eye, EYE);
    assertStanding(feet);
    assert.ok(apart(feet, eye.with(1, 0)) < 0.9, `${feet}`);
  }
  assert.equal(house.findStandingPlace([6, 1, 3], 20), null);
});

test('a house in millimetres, far from the origin, is walked in the same way', async () => {
  const inMillimetres = (point) => point.map((value) => 1000 * value + 5e9);
  const gridBounds = storedBox({ min: inMillimetres(HOUSE.bounds.min), max: inMillimetres(HOUSE.bounds.max) });
  const far = await loadVoxels(...inMemory({ ...FILE, header: { ...FILE.header, gridBounds, voxelResolution: 50 } }));
  const feet = far.walk(inMillimetres([2, 0, 5.5]), [5000, 0, 0], 1000 * EYE);
  assert.ok(apart(feet, inMillimetres([7, HOUSE.upstairs, 5.5])) < 1);
});

test('a route starts and ends at its poses, turns smoothly, and looks ahead through the door', () => {
  const from = { position: [3, EYE, 4.5], target: [3, 1, 6] };
  const to = { position: [7, EYE, 4.5], target: [9, EYE, 4.5] };
  const { points } = house.findPath([3, 0, 4.5], [7, 0, 4.5], EYE);
  const { poseAt } = routeAlong(points, from, to, EYE, true);
  const poses = Array.from({ length: 201 }, (_, i) => poseAt(i / 200));
  const numbersOf = ({ position, target }) => rounded([...position, ...target]);
  assert.deepEqual([poses[0], poses[200]].map(numbersOf), [from, to].map(numbersOf));
  const ways = poses.map(({ position, target }) =>
    target.map((value, i) => (value - position[i]) / apart(position, target)),
  );
  assert.ok(ways.slice(1).every((way, i) => apart(way, ways[i]) < 0.1));
  const atDoor = poses.findIndex(({ position }) => position[0] > 4);
  assert.ok(poses[atDoor].position[2] < 1.8 && ways[atDoor][0] > 0.7, `${ways[atDoor]}`);
});
