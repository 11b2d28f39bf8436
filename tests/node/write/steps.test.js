// Edits in order, for one input, by region, column and number, and stated upright.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { editGaussians, mergeGaussians, readGaussians, writeSplats, writeStreamedSog } from 'splatpack';
import { assertClose, assertSameGaussians, splatAt } from '../../support/gaussians.js';
import { SH_C0 } from '../../support/ply.js';
import { codesOf, convert, latticeScene, withWarnings } from './support.js';

const scene = latticeScene(4000, 1);
const splatsOf = (some) => Array.from({ length: some.count }, (_, i) => splatAt(some, i));

async function assertKeeps(edits, holds, from = scene) {
  const expected = splatsOf(from).filter(holds);
  assert.ok(expected.length > 0 && expected.length < from.count);
  assert.deepEqual(splatsOf(await editGaussians(from, edits)), expected, JSON.stringify(edits));
}

test('a list of edits is the same as one call for each, in a file as in arrays', async () => {
  const edits = [
    { rotate: [0.1, 0.2, 0.3, 0.9], translate: [1, 0, 0] },
    { scale: 2, translate: [0, 3, 0] },
    { crop: { min: [-5, -5, -5], max: [5, 5, 5] }, rotate: [0, 1, 0, 1] },
    { erase: { center: [0, 0, 0], radius: 3 } },
  ];
  let expected = await editGaussians(scene, { dropInvisible: 0.2 });
  for (const edit of edits) expected = await editGaussians(expected, edit);
  assert.ok(expected.count > 50);
  const file = await convert(await writeSplats(scene, { type: 'ply' }), { type: 'ply', dropInvisible: 0.2, edits });
  for (const actual of [await editGaussians(scene, { dropInvisible: 0.2, edits }), await readGaussians(file)]) {
    for (const name of ['positions', 'scales', 'rotations', 'sh'])
      assertClose(actual[name], expected[name], { absolute: 5e-6 }, name);
  }
});

test('an input of a merge takes its own edits, in its own axes, before those of the whole', async () => {
  const other = latticeScene(300, 0, 'RUB');
  const own = { crop: { min: [-9, 0, -9], max: [9, 9, 9] }, translate: [0, 20, 0] };
  const expected = await mergeGaussians([scene, await editGaussians(other, own)], { scale: 2 });
  assertSameGaussians(await mergeGaussians([scene, { source: other, ...own }], { scale: 2 }), expected);
  const file = await writeSplats(other, { type: 'splat', axes: 'RUB' });
  const inputs = [scene, { source: file, sourceType: 'splat', sourceAxes: 'RUB', edits: [own] }];
  assertClose(
    (await readGaussians(await convert(inputs, { type: 'ply', scale: 2 }))).positions,
    expected.positions,
    {},
  );
});

test('crop keeps a box or a sphere, and erase keeps the rest', async () => {
  const box = { min: [-2, -Infinity, 0], max: [3, 1, 5] };
  const sphere = { center: [1, -2, 3], radius: 4 };
  const inBox = ({ position }) => position.every((at, i) => at >= box.min[i] && at <= box.max[i]);
  const inSphere = ({ position }) => Math.hypot(...position.map((at, i) => at - sphere.center[i])) <= sphere.radius;
  await assertKeeps({ crop: sphere }, inSphere);
  await assertKeeps({ erase: box }, (splat) => !inBox(splat));
  await assertKeeps({ crop: box, erase: sphere }, (splat) => inBox(splat) && !inSphere(splat));
});

test('a filter tests size, or any column as a PLY has it', async () => {
  for (const [filter, holds] of [
    [{ column: 'size', max: 0.1 }, ({ scale }) => Math.max(...scale) <= 0.1],
    [{ column: 'y', min: 1, max: 4, invert: true }, ({ position }) => position[1] < 1 || position[1] > 4],
    [{ column: 'green', min: 0.7 }, ({ color }) => color[1] >= 0.7],
    [{ column: 'f_dc_2', min: 1 }, ({ color }) => (color[2] - 0.5) / SH_C0 >= 1],
    [{ column: 'f_rest_4', max: 0 }, ({ sh }) => sh[3 * 1 + 1] <= 0],
    [{ column: 'f_rest_2', max: 0 }, ({ sh }) => sh[3 * 2] <= 0],
    [{ column: 'scale_1', max: -3 }, ({ scale }) => Math.log(scale[1]) <= -3],
    [{ column: 'rot_0', min: 0.5 }, ({ rotation }) => rotation[3] >= 0.5],
    [
      [
        { column: 'opacity', max: 0.5 },
        { column: 'x', min: 0 },
      ],
      ({ opacity, position }) => opacity <= 0.5 && position[0] >= 0,
    ],
  ]) {
    await assertKeeps({ filter }, holds);
  }
  await assert.rejects(editGaussians(scene, { filter: { column: 'Size' } }), {
    code: 'missing-property',
    message: /no column "Size".* size, opacity/,
  });
});

test('keep and drop count splats as they reach the edit, through every input', async () => {
  const indices = Uint32Array.of(3999, 7, 2048, 255, 256, 7);
  await assertKeeps({ keep: indices }, (_, i) => indices.includes(i));
  await assertKeeps({ drop: [...indices] }, (_, i) => !indices.includes(i));
  await assertKeeps({ keep: indices, drop: [7] }, (_, i) => indices.includes(i) && i !== 7);
  await assertKeeps({ drop: [0, 1], edits: [{ keep: [0] }] }, (_, i) => i === 2);
  assert.deepEqual(splatsOf(await mergeGaussians([scene, scene], { keep: [4005] })), [splatAt(scene, 5)]);
  assert.equal((await editGaussians(scene, { keep: [] })).count, 0);
  await assert.rejects(
    editGaussians(scene, { keep: [4000] }),
    /^TypeError: keep names splat 4000, and the scene has 4000/,
  );
});

test('an upright edit is stated as the scene is drawn, whatever its axes', async () => {
  // Each is where the manual's table of axes puts a splat that is drawn at (x, y, z).
  const stored = {
    RDF: ([x, y, z]) => [x, -y, -z],
    RFU: ([x, y, z]) => [x, -z, y],
    RUF: ([x, y, z]) => [x, y, -z],
    LUF: (drawn) => drawn,
  };
  const edits = [
    { crop: { min: [-6, 1, -5], max: [7, 7, 2] }, filter: { column: 'z', min: -4 } },
    { erase: { center: [1, 2, -3], radius: 2 }, rotate: [0.3, 0.1, -0.2, 0.9], translate: [1, 2, 3] },
  ];
  const expected = await editGaussians(scene, { edits });
  assert.ok(expected.count > 100);
  for (const [axes, place] of Object.entries(stored)) {
    const positionsOf = (some) => Float32Array.from(splatsOf(some).flatMap(({ position }) => place(position)));
    const edited = await editGaussians({ ...scene, axes, positions: positionsOf(scene) }, { edits, upright: true });
    assertClose(edited.positions, positionsOf(expected), { absolute: 1e-5 }, axes);
  }
});

test('a shift alone changes no bit but those of positions', async () => {
  const odd = { ...scene, rotations: scene.rotations.map((part) => 3 * part) };
  const { positions, ...moved } = await editGaussians(odd, { translate: [1, 0, 0] });
  for (const name of ['rotations', 'scales', 'colors', 'opacities', 'sh']) assert.deepEqual(moved[name], odd[name]);
});

test('wrong steps are TypeErrors', async () => {
  for (const edits of [
    { edits: {} },
    { edits: [null] },
    { edits: [{ scale: 0 }] },
    { erase: { center: [0, 0, 0], radius: -1 } },
    { crop: { center: [0, 0], radius: 1 } },
    { filter: { min: 1 } },
    { filter: { column: 'size', min: 2, max: 1 } },
    { keep: [1.5] },
    { drop: [-1] },
    { keep: 3 },
    { upright: 'yes' },
  ]) {
    await assert.rejects(editGaussians(scene, edits), TypeError, JSON.stringify(edits));
  }
});

test('an unknown key is named with the nearest real one, and changes nothing', async () => {
  const few = latticeScene(9, 0);
  const crop = { min: [-9, -9, -9], max: [9, 9, 9] };
  for (const [work, message] of [
    [(more) => editGaussians(few, { translation: [1, 0, 0], ...more }), /"translation".*"translate"/],
    [(more) => editGaussians(few, { crop: { ...crop, invert: true }, ...more }), /"crop.invert".*"erase"/],
    [(more) => editGaussians(few, { edits: [{ rotation: 1 }], ...more }), /"edits.rotation".*"edits.rotate"/],
    [(more) => mergeGaussians([{ source: few, scales: 2 }], more), /"scales".*"scale"/],
    [(more) => writeSplats(few, { type: 'ply', maxSHDegree: 0, ...more }), /"maxSHDegree".*"maxShDegree"/],
    [(more) => convert(few, { type: 'ply', limits: 100, ...more }), /"limits".*an object/],
    [(more) => writeStreamedSog([few], { leafSplat: 99, ...more }).next(), /"leafSplat".*"leafSplats"/],
  ]) {
    const { result, warnings } = await withWarnings((onWarning) => work({ onWarning, strict: true }));
    assert.deepEqual(codesOf(warnings), ['unknown-option']);
    assert.match(warnings[0].message, message);
    if (result.positions) assert.deepEqual(result.positions, few.positions);
  }
});

test('an empty result warns, and says what may have gone wrong', async () => {
  const { warnings } = await withWarnings((onWarning) => editGaussians(scene, { dropInvisible: 50, onWarning }));
  const message = 'The edits left none of the 4000 splats. Opacities run from 0 to 1.';
  assert.deepEqual(warnings, [{ code: 'empty-result', path: '', message, hint: 'Opacities run from 0 to 1.' }]);
});
