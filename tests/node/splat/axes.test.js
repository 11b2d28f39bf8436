import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readGaussians } from 'splatpack';
import { uprightMatrix } from '../../../dist/splat/axes.js';
import { assertClose, colorToward, covariance, randomGaussians, splatAt } from '../../support/gaussians.js';
import { vertexElement, writePly } from '../../support/ply.js';

const DIRECTIONS = { R: [1, 0, 0], L: [-1, 0, 0], U: [0, 1, 0], D: [0, -1, 0], B: [0, 0, 1], F: [0, 0, -1] };
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const letters = Object.keys(DIRECTIONS);
const ALL_AXES = letters
  .flatMap((x) => letters.flatMap((y) => letters.map((z) => x + y + z)))
  .filter((axes) => [0, 1, 2].every((i) => dot(DIRECTIONS[axes[i]], DIRECTIONS[axes[(i + 1) % 3]]) === 0));

const file = writePly([vertexElement(randomGaussians(6, 4))]);

test('converting to any of the 48 axes keeps each centre, shape and view-dependent colour', async () => {
  assert.equal(ALL_AXES.length, 48);
  const original = await readGaussians(file);
  for (const axes of ALL_AXES) {
    const rows = [...axes].map((to) => [...'RDF'].map((from) => dot(DIRECTIONS[to], DIRECTIONS[from])));
    const rotate = (vector) => rows.map((row) => dot(row, vector));
    const converted = await readGaussians(file, { axes });
    assert.equal(converted.axes, axes);
    for (let i = 0; i < original.count; i++) {
      const [before, after] = [splatAt(original, i), splatAt(converted, i)];
      assertClose(after.position, rotate(before.position), {}, axes);
      const c = covariance(before);
      const rotated = rows.flatMap((a) =>
        rows.map((b) =>
          dot(
            a,
            [0, 3, 6].map((at) => dot(c.slice(at, at + 3), b)),
          ),
        ),
      );
      assertClose(covariance(after), rotated, { absolute: 2e-6 * Math.max(...before.scale) ** 2 }, axes);
      for (const direction of [
        [0.48, 0.6, 0.64],
        [-0.8, 0, 0.6],
      ]) {
        assertClose(
          colorToward(after, 4, rotate(direction)),
          colorToward(before, 4, direction),
          { absolute: 1e-5 },
          axes,
        );
      }
    }
  }
});

test('a half turn about X negates exactly the expected parts', async () => {
  const [before, after] = [
    splatAt(await readGaussians(file), 0),
    splatAt(await readGaussians(file, { axes: 'RUB' }), 0),
  ];
  const negated = [0, 1, 3, 6, 8, 10, 11, 13, 15, 17, 20, 22];
  assert.deepEqual(
    after.sh,
    before.sh.map((value, n) => (negated.includes(Math.floor(n / 3)) ? -value : value)),
  );
  assert.deepEqual(
    after.rotation,
    before.rotation.map((value, n) => (n === 1 || n === 2 ? -value : value)),
  );
  assert.deepEqual(after.scale, before.scale);
});

test('sourceAxes relabels a file without changing its numbers', async () => {
  const relabelled = await readGaussians(file, { sourceAxes: 'RUB', axes: 'RUB' });
  assert.deepEqual(relabelled, { ...(await readGaussians(file)), axes: 'RUB' });
});

test('standing a scene upright sends its up to +Y, and leaves glTF alone', () => {
  for (const axes of ALL_AXES) {
    const matrix = uprightMatrix(axes);
    assertClose(
      [matrix[1], matrix[5], matrix[9]],
      [...axes].map((letter) => DIRECTIONS[letter][1]),
      {},
      axes,
    );
  }
  assert.deepEqual(uprightMatrix('LUF'), [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
  assert.deepEqual(uprightMatrix('RDF'), [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1]);
});
