// Scenes that are hard on a grid. A writer keeps each splat in its place, or says how far it has moved them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { editGaussians, encodeSplats, loadSplats, readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import {
  codesOf,
  distancesMoved,
  latticeScene,
  numbered,
  onSphere,
  placedScene,
  saveFiles,
  scratchFolder,
  withWarnings,
  writeWithWarnings,
} from './support.js';

const folder = scratchFolder();
const inCube = (random, side, [x, y, z] = [0, 0, 0]) => [x, y, z].map((at) => at + side * (random() - 0.5));
const onDome = (random, radius) => onSphere(random).map((at, axis) => radius * (axis === 1 ? -Math.abs(at) : at));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function moves(scene, options) {
  const { bytes, warnings } = await writeWithWarnings(numbered(scene), { ...options, allowLoss: true });
  return {
    warnings,
    distances: distancesMoved(scene, await readGaussians(bytes, { type: options.type, axes: 'RDF' })),
  };
}

test('a SOG of a 10 m scene is as precise far from zero as its floats are', async () => {
  for (const x of [1e4, 1e5, 4e6]) {
    const random = seededRandom(1);
    const { distances, warnings } = await moves(
      placedScene(2000, () => inCube(random, 10, [x, 0, 0])),
      { type: 'sog' },
    );
    assert.ok(median(distances) < 2e-4, `${median(distances)} at ${x}`);
    assert.deepEqual(warnings, []);
  }
});

test('a compressed PLY keeps near splats out of the chunks of far ones', async () => {
  const random = seededRandom(2);
  for (const [farCount, placeFar] of [
    [3000, () => onDome(random, 240)],
    [20000, () => onDome(random, 240)],
    [1, () => [9000, 50, -7000]],
    [5000, () => inCube(random, 0.4, [4000, 3000, 0])],
  ]) {
    const scene = placedScene(
      8192 + farCount,
      (i) => (i < farCount ? placeFar() : inCube(random, 0.4)),
      (i) => (i < farCount ? 5 : 0.001),
    );
    const { distances, warnings } = await moves(scene, { type: 'compressed-ply' });
    const worst = Math.max(...distances.slice(farCount));
    assert.ok(worst < 3e-4, `${worst} beside ${farCount} far splats`);
    assert.deepEqual(warnings, []);
  }
});

test('where one chunk must be shared, only its splats move, and the warning counts them', async () => {
  const random = seededRandom(3);
  const scene = placedScene(
    8192,
    (i) => (i === 77 ? [9000, 50, -7000] : inCube(random, 0.4)),
    () => 0.001,
  );
  const { distances, warnings } = await moves(scene, { type: 'compressed-ply' });
  assert.ok(distances.filter((distance) => distance > 3e-4).length <= 256);
  assert.match(
    warnings[0].message,
    /by up to 0\.\d+, and 25\d of 8192 by more than their size\. .* Crop distant splats/,
  );
});

test('a wild SH value in a level-2 .ksplat is refused, and a wild colour in a compressed PLY is warned of', async () => {
  const scene = latticeScene(300, 1);
  scene.sh[5] = 500;
  const levelTwo = { type: 'ksplat', compressionLevel: 2 };
  await assert.rejects(writeSplats(scene, levelTwo), { code: 'visible-loss', message: /compressionLevel to 1/ });
  const { warnings } = await writeWithWarnings(scene, { ...levelTwo, allowLoss: true });
  assert.deepEqual(codesOf(warnings), ['precision-lost']);
  assert.match(warnings[0].message, /off by up to 2\. Set compressionLevel to 1/);
  assert.deepEqual((await writeWithWarnings(scene, { type: 'ksplat' })).warnings, []);
  scene.colors[5] = 500;
  assert.match(
    (await writeWithWarnings(scene, { type: 'compressed-ply', maxShDegree: 0 })).warnings[0].message,
    /off by up to 0\.98\./,
  );
});

test('tight warns far from its origin, and names an origin at which it does not', async () => {
  const random = seededRandom(4);
  for (const [x, distance] of [
    [4e6, 1900000],
    [1e5, 0.25],
  ]) {
    const scene = placedScene(500, () => inCube(random, 10, [x, 0, 0]));
    const file = await writeSplats(scene, { type: 'ply' });
    for (const pack of [
      (options) => encodeSplats(scene, options),
      (options) => loadSplats(file, { ...options, worker: true }),
    ]) {
      const warningsOf = async (options) =>
        (await withWarnings((onWarning) => pack({ ...options, onWarning }))).warnings;
      const [{ code, message }] = await warningsOf({ format: 'tight' });
      assert.deepEqual([code, Number(/by up to (\S+)/.exec(message)[1])], ['precision-lost', distance]);
      assert.deepEqual(await warningsOf({ format: 'tight', origin: JSON.parse(/\[.*\]/.exec(message)) }), []);
      assert.deepEqual(await warningsOf({}), []);
    }
  }
});

test('a move far from zero is refused, unless a later one comes back', async () => {
  const scene = latticeScene(500, 0);
  const far = { translate: [4e6, 0, 0] };
  await assert.rejects(editGaussians(scene, far), { code: 'visible-loss', message: /place it when it is drawn/ });
  await assert.rejects(writeSplats(scene, { type: 'ply', ...far }), { code: 'visible-loss' });
  const there = await withWarnings((onWarning) => editGaussians(scene, { ...far, allowLoss: true, onWarning }));
  assert.match(there.warnings[0].message, /^Rounding to 32-bit floats moves splats by up to 0\.12, and \d+ of 499/);
  const edits = [far, { dropInvisible: 0, translate: [-4e6, 0, 0] }];
  const back = await withWarnings((onWarning) => editGaussians(scene, { edits, onWarning }));
  assert.deepEqual([back.result.positions, back.warnings], [scene.positions, []]);
});

/** Each gives where splat `i` lies, in a scene about `side` across. */
const SHAPES = {
  'far from zero'(random, side) {
    const centre = onSphere(random).map((at) => at * side * 10 ** (6 * random()));
    return () => inCube(random, side, centre);
  },
  outliers(random, side) {
    const count = Math.ceil(20 * random());
    return (i) => inCube(random, side * (i < count ? 10 ** (1 + 6 * random()) : 1));
  },
  clusters(random, side) {
    const spread = side * 10 ** (4 * random());
    const centres = Array.from({ length: 2 + Math.floor(5 * random()) }, () => inCube(random, spread));
    return () => inCube(random, side, centres[Math.floor(random() ** 2 * centres.length)]);
  },
  dome(random, side) {
    const [share, radius] = [0.8 * random(), side * 10 ** (1 + 2 * random())];
    return () => (random() < share ? onDome(random, radius) : inCube(random, side));
  },
  'heavy tail'(random, side) {
    const power = 0.3 + random();
    return () => {
      const radius = side * (1 / (1 - random()) ** power - 1);
      return onSphere(random).map((at) => at * radius);
    };
  },
};

const WRITERS = [
  ...['ply', 'compressed-ply', 'spz', 'splat', 'sog', 'glb'].map((type) => ({ type })),
  ...[0, 1, 2].map((compressionLevel) => ({ type: 'ksplat', compressionLevel })),
  { type: 'spz', version: 3 },
  { type: 'sog', version: 3 },
  { type: 'streamed' },
];
const SEEDS = Number(process.env.SPLATPACK_SEEDS ?? 4);

async function streamedMoves(scene, name) {
  const save = (onWarning) =>
    saveFiles(
      join(folder, name),
      writeStreamedSog([numbered(scene)], { allowLoss: true, leafSplats: 400, fileSplats: 1200, onWarning }),
    );
  const { result, warnings } = await withWarnings(save);
  return { warnings, distances: distancesMoved(scene, await readGaussians(result)) };
}

/** What docs/writing.md promises of a write that warns, and of one that does not. */
function assertAsStated(scene, { distances, warnings }) {
  const sizes = distances.map((_, i) => scene.scales[3 * i]);
  // A reader's own rounding to f32 comes on top of the file's.
  const slack = (i) => 2 ** -21 * Math.hypot(...scene.positions.subarray(3 * i, 3 * i + 3));
  const beyond = (limit) => distances.filter((distance, i) => distance > limit(i) + slack(i)).length;
  const stated = Number(/moves splats by up to ([\d.e+-]*\d)/.exec(warnings.map(({ message }) => message).join())?.[1]);
  if (Number.isNaN(stated)) {
    const typical = Math.exp(sizes.reduce((sum, size) => sum + Math.log(size), 0) / scene.count);
    assert.ok(beyond((i) => sizes[i]) <= scene.count / 100, 'many splats moved by more than their size');
    assert.equal(
      beyond((i) => Math.max(sizes[i], typical)),
      0,
      'splats moved by more than the typical size',
    );
    return 'kept';
  }
  // The figure has two digits.
  assert.equal(
    beyond(() => 1.06 * stated),
    0,
    `splats moved by more than the stated ${stated}`,
  );
  assert.ok(
    distances.some((distance, i) => distance + slack(i) >= 0.94 * stated),
    `no splat moved by ${stated}`,
  );
  return 'warned';
}

for (const [shapeIndex, [name, shape]] of Object.entries(SHAPES).entries()) {
  test(`${name}: every writer is within its stated error, or warns with the true one`, async () => {
    const outcomes = new Set();
    for (let seed = 0; seed < SEEDS; seed++) {
      const random = seededRandom(1000 * seed + shapeIndex);
      const side = 10 ** (3 * random() - 1.5);
      const size = side * 10 ** (-2 - 2 * random());
      const scene = placedScene(
        600 + Math.floor(1800 * random()),
        shape(random, side),
        () => size * 4 ** (2 * random() - 1),
      );
      for (const options of WRITERS) {
        const result = await (options.type === 'streamed'
          ? streamedMoves(scene, `${name} ${seed}`)
          : moves(scene, options));
        try {
          outcomes.add(assertAsStated(scene, result));
        } catch (cause) {
          throw new Error(`seed ${seed}, ${JSON.stringify(options)}: ${cause.message}`, { cause });
        }
      }
    }
    assert.deepEqual([...outcomes].sort(), ['kept', 'warned']);
  });
}
