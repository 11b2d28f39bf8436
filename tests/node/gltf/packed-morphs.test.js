import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { loadGltf } from 'splatpack';
import { seededRandom } from '../../support/random.js';
import { Builder } from './builder.js';

/** More than pass through the heap at once. */
const VERTICES = 20_000;

const primitiveOf = async (file) => (await loadGltf(file.glb())).meshes[0].primitives[0];

/** Each vertex's deltas for one attribute, read as docs/gltf.md says. */
const runsOf = ({ data, vertexCount }, which) =>
  Array.from({ length: vertexCount }, (_, v) => [
    ...data.subarray(4 * data[4 * v + which], 4 * data[4 * v + which + 1]),
  ]);

/** The same from dense floats, by target. */
const expectedRuns = (targets) =>
  Array.from({ length: VERTICES }, (_, v) =>
    targets.flatMap((deltas, t) => {
      const delta = [...(deltas?.subarray(3 * v, 3 * v + 3) ?? [])];
      return delta.some((value) => value !== 0) ? [...delta, t] : [];
    }),
  );

function someDeltas(random, share, make = () => random() - 0.5, Type = Float32Array) {
  const deltas = new Type(3 * VERTICES);
  for (let v = 0; v < VERTICES; v++) if (random() < share) deltas.set([make(), make(), make()], 3 * v);
  return deltas;
}

describe('packMorphs', () => {
  test('gives each vertex the deltas that move it, however the targets are stored', async () => {
    const random = seededRandom(1);
    const file = new Builder();
    const [sparse, dense, patched, base, tangents] = [0.6, 0.1, 0.02, 0.02, 0.01].map((share) =>
      someDeltas(random, share),
    );
    const shorts = someDeltas(random, 0.05, () => 65535 * random() - 32768, Int16Array);
    const nothing = file.json.accessors.push({ type: 'VEC3', componentType: 5126, count: VERTICES }) - 1;
    const targets = [
      { POSITION: file.sparse('VEC3', sparse), TANGENT: file.sparse('VEC3', tangents) },
      {
        POSITION: file.dense(
          'VEC3',
          dense.map((value) => value || -0),
        ),
        NORMAL: file.sparse('VEC3', shorts, { normalized: true }),
      },
      { POSITION: nothing },
      { NORMAL: file.sparse('VEC3', patched, { base }) },
    ];
    const POSITION = file.dense('VEC3', new Float32Array(3 * VERTICES), { bounds: true });
    const packed = await (await primitiveOf(file.show({ mode: 0, attributes: { POSITION }, targets }))).packMorphs();

    const fromShorts = Float32Array.from(shorts, (value) => Math.max(-1, value / 32767));
    const expected = [[sparse, dense], [null, fromShorts, null, patched], [tangents]].map(expectedRuns);
    assert.deepEqual(
      [0, 1, 2].map((which) => runsOf(packed, which)),
      expected,
    );
    const { attributes, targetCount, deltaCount, data, width, height } = packed;
    assert.deepEqual([attributes, targetCount], [['POSITION', 'NORMAL', 'TANGENT'], 4]);
    assert.equal(deltaCount, expected.flat(2).length / 4);
    assert.deepEqual(
      [width, height, data.length],
      [2048, Math.ceil((VERTICES + deltaCount) / 2048), 4 * width * height],
    );
  });

  function small(target) {
    const file = new Builder();
    const POSITION = file.dense('VEC3', new Float32Array(12), { bounds: true });
    return primitiveOf(file.show({ mode: 0, attributes: { POSITION }, targets: target && [target(file)] }));
  }

  test('takes other attributes, and gives null for none or for too many deltas', async () => {
    const primitive = await small((file) => ({
      TEXCOORD_0: file.dense('VEC2', Float32Array.of(0, 0, 1, 2, 0, 0, 3, 0)),
    }));
    const pack = (maxDensity) => primitive.packMorphs({ attributes: ['POSITION', 'TEXCOORD_0'], maxDensity });
    assert.deepEqual(runsOf(await pack(0.5), 1), [[], [1, 2, 0, 0], [], [3, 0, 0, 0]]);
    assert.deepEqual(
      [await pack(0.49), await primitive.packMorphs(), await (await small()).packMorphs()],
      [null, null, null],
    );
  });

  test('refuses wrong options, and a target that is too short', async () => {
    const primitive = await small((file) => ({ POSITION: file.dense('VEC3', new Float32Array(9)) }));
    await assert.rejects(primitive.packMorphs({ attributes: 'POSITION' }), /at most three names/);
    await assert.rejects(primitive.packMorphs({ maxDensity: -1 }), /maxDensity/);
    await assert.rejects(primitive.packMorphs(), {
      code: 'invalid-property',
      path: '/meshes/0/primitives/0/targets/0',
    });
  });
});
